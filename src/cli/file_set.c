#include "cli/file_set.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct identity {
    uint64_t device, inode;
} identity;

static bool identify(const char *path, int standard_stream, identity *found)
{
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(standard_stream, &status) : stat(path, &status)) != 0)
        return false;
    *found = (identity){status.st_dev, status.st_ino};
    return S_ISREG(status.st_mode);
}

static int compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(identity));
}

bool file_set_add(file_set *self, const char *path, srcnn_error *error)
{
    identity file;
    return !identify(path, STDIN_FILENO, &file) ||
           buffer_append(&self->identities, &file, sizeof file, error);
}

void file_set_sort(file_set *self)
{
    const buffer *all = &self->identities;
    if (all->size > 0)
        qsort(all->data, all->size / sizeof(identity), sizeof(identity), compare);
}

bool file_set_spares(const file_set *self, const char *output, srcnn_error *error)
{
    const buffer *all = &self->identities;
    identity file;
    bool harms = all->size > 0 && identify(output, STDOUT_FILENO, &file) &&
                 bsearch(&file, all->data, all->size / sizeof file, sizeof file, compare);
    return !harms ||
           FAIL(error, SRCNN_ERROR_SYSTEM, "it is an input, and those are never overwritten");
}

void file_set_free(file_set *self)
{
    buffer_free(&self->identities);
}
