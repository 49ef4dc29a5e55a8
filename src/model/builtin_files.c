#include "model/builtin_files.h"

const embedded_file *builtin_file_find(const char *name)
{
    return embedded_find(embedded_models, name);
}

bool builtin_file_is_at_hand(const embedded_file *file, srcnn_error *error)
{
    (void)file, (void)error;
    return true;
}
