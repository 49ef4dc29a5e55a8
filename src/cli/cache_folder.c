#include "cli/cache_folder.h"

#include "io/files/paths.h"

#include <stdlib.h>

char *cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const char *on_windows = getenv("LOCALAPPDATA");
    char *folder = NULL;
    if (cache && *cache == '/')
        folder = path_join(cache, "srcnn", NULL);
    else if (on_windows && is_folder(on_windows))
        folder = path_join(on_windows, "srcnn", NULL);
    else if (home && is_folder(home))
        folder = path_join(home, ".cache/srcnn", NULL);
    if (folder && make_folders(folder, NULL))
        return folder;
    free(folder);
    return NULL;
}
