#include "cli/models.h"

#include "io/input.h"

#include <errno.h>
#include <string.h>

static const size_t LARGEST_MODEL_FILE = 256000000;

static bool is_builtin(const char *name)
{
    for (int i = 0; srcnn_model_builtin_name(i); i++)
        if (strcmp(name, srcnn_model_builtin_name(i)) == 0)
            return true;
    return false;
}

static srcnn_model *read_model_file(const char *path, srcnn_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        if (errno == ENOENT && !strpbrk(path, "./"))
            error_set(error, SRCNN_ERROR_ARGUMENT, "neither a built-in model nor a file");
        else
            fail_errno(error, "cannot open");
        return NULL;
    }
    buffer contents = {0};
    srcnn_model *model = NULL;
    if (read_to_end(file, LARGEST_MODEL_FILE, &contents, error))
        model = srcnn_model_parse(contents.data, contents.size, error);
    buffer_free(&contents);
    fclose(file);
    return model;
}

srcnn_model *load_model(const char *name_or_path, srcnn_error *error)
{
    srcnn_model *model = is_builtin(name_or_path) ? srcnn_model_builtin(name_or_path, error)
                                                  : read_model_file(name_or_path, error);
    if (!model)
        error_set(error, error->status, "model %.200s: %s", name_or_path, error->message);
    return model;
}
