#include "cli/file_set.h"

#include "io/files/files.h"

#include <stdlib.h>
#include <string.h>

static bool identify(const char *path, FILE *standard_stream, file_identity *found)
{
    file_status status = operand_status(path, standard_stream);
    *found = status.identity;
    return status.kind == FILE_REGULAR;
}

static int compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(file_identity));
}

bool file_set_add(file_set *self, const char *path, srcnn_error *error)
{
    file_identity file;
    return !identify(path, stdin, &file) ||
           buffer_append(&self->identities, &file, sizeof file, error);
}

void file_set_sort(file_set *self)
{
    const buffer *all = &self->identities;
    if (all->size > 0)
        qsort(all->data, all->size / sizeof(file_identity), sizeof(file_identity), compare);
}

bool file_set_has(const file_set *self, const char *output)
{
    const buffer *all = &self->identities;
    file_identity file;
    return all->size > 0 && identify(output, stdout, &file) &&
           bsearch(&file, all->data, all->size / sizeof file, sizeof file, compare);
}

bool file_set_spares(const file_set *self, const char *output, srcnn_error *error)
{
    return !file_set_has(self, output) ||
           FAIL(error, SRCNN_ERROR_SYSTEM, "it is an input, and those are never overwritten");
}

void file_set_free(file_set *self)
{
    buffer_free(&self->identities);
}
