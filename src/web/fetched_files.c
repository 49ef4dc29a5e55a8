/* The built-in models' files, which are known by name alone until they have been fetched. C cannot
 * wait for that. So a call that needs one fails, and the package supplies it and calls again. */
#include "model/builtin_files.h"
#include "web/binding.h"

#include <assert.h>

static embedded_file files[] = {
#include <model_files.inc>
    {0},
};
static embedded_file *wanted;

const embedded_file *builtin_file_find(const char *name)
{
    return embedded_find(files, name);
}

bool builtin_file_is_at_hand(const embedded_file *file, srcnn_error *error)
{
    if (file->bytes)
        return true;
    wanted = &files[file - files];
    return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "%s has not been fetched", file->name);
}

const char *web_take_wanted_file(void)
{
    const char *name = wanted ? wanted->name : "";
    wanted = NULL;
    return name;
}

void web_supply_file(const char *name, const char *bytes, size_t size)
{
    embedded_file *file = (embedded_file *)builtin_file_find(name);
    assert(file && !file->bytes);
    file->bytes = bytes;
    file->size = size;
}
