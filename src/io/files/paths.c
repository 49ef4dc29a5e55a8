#include "io/files/paths.h"

#include "base/text.h"
#include "io/files/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *path_name(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, PATH_SEPARATORS));)
        path = separator + 1;
    return path;
}

const char *path_extension(const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot + 1 : "";
}

int path_trimmed_length(const char *path, int length)
{
    int root = (int)strspn(path, PATH_SEPARATORS) > 0;
    if (*path && path[1] == ':' && strchr(PATH_SEPARATORS, ':')) /* C: or C:\ */
        root = 3;
    while (length > root && strchr(PATH_SEPARATORS, path[length - 1]))
        length--;
    return length;
}

char *path_folder(const char *path, srcnn_error *error)
{
    int length = path_trimmed_length(path, (int)(path_name(path) - path));
    if (length <= 0)
        return text_format(error, ".");
    return text_format(error, "%.*s", length, path);
}

char *path_join(const char *folder, const char *name, srcnn_error *error)
{
    return text_format(error, "%s%s%s", folder, *path_name(folder) ? "/" : "", name);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the path
char *path_canonical(const char *path, srcnn_error *error)
{
    char *folder = path_folder(path, error);
    if (!folder)
        return NULL;
    char *real = os_real_path(folder);
    if (!real && errno == ENOMEM) /* a guess could hide a collision */
        FAIL_MEMORY(error);
    else if (!real && strcmp(folder, path) == 0)
        real = text_format(error, "%s", folder);
    else if (!real)
        real = path_canonical(folder, error);
    char *joined = real ? path_join(real, path_name(path), error) : NULL;
    free(real);
    free(folder);
    return joined;
}

bool is_folder(const char *path)
{
    return os_status(path).kind == FILE_FOLDER;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the path
bool make_folders(const char *folder, srcnn_error *error)
{
    if (is_folder(folder))
        return true;
    char *parent = path_folder(folder, error);
    bool made = parent && (strcmp(parent, folder) == 0 || make_folders(parent, error));
    free(parent);
    if (!made || os_make_folder(folder))
        return made;
    int cause = errno;
    return is_folder(folder) || /* another thread or process was faster */
           FAIL(error, SRCNN_ERROR_SYSTEM, "cannot create the folder %s: %s", folder,
                strerror(cause));
}

bool make_folders_for(const char *file, srcnn_error *error)
{
    char *folder = path_folder(file, error);
    bool made = folder && make_folders(folder, error);
    free(folder);
    return made;
}

bool names_folder(const char *path)
{
    return strcmp(path, "-") != 0 && is_folder(path);
}

bool is_standard_or_descriptor(const char *path)
{
    return strcmp(path, "-") == 0 || strncmp(path, "/dev/std", 8) == 0 ||
           strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/fd/", 14) == 0;
}
