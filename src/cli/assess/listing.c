#include "cli/assess/listing.h"

#include "base/text.h"
#include "cli/walk.h"
#include "io/files/paths.h"

#include <stdlib.h>

typedef struct gathering {
    listing *to;
    int operand;
} gathering;

static bool add_file(void *context, const char *path, const char *relative, srcnn_error *error)
{
    const gathering *self = context;
    char *copy = text_format(error, "%s", path);
    if (!copy)
        return false;
    listed added = {.path = copy, .relative = copy + (relative - path), .operand = self->operand};
    if (!buffer_append(&self->to->storage, &added, sizeof added, error)) {
        free(copy);
        return false;
    }
    self->to->files = (listed *)self->to->storage.data;
    self->to->count++;
    return true;
}

bool listing_add(listing *self, int operand, const char *path, bool recursive, const char *avoided,
                 srcnn_error *error)
{
    gathering into = {self, operand};
    if (!names_folder(path))
        return add_file(&into, path, path_name(path), error);
    size_t before = self->count;
    walk search = {.recursive = recursive, .avoided = avoided, .found = add_file, .context = &into};
    return walk_folder(&search, path, error) &&
           (self->count > before || FAIL_DATA(error, "%s: no pictures here%s", path,
                                              recursive ? "" : "; -r looks in subfolders too"));
}

void listing_free(listing *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->files[i].path);
    buffer_free(&self->storage);
}
