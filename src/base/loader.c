#include "base/loader.h"

#include <pthread.h>
#include <stdint.h>

#ifdef _WIN32
#include <windows.h>
#define open_file(name) (void *)LoadLibraryA(name)
#define find_function(file, name) (void *)(uintptr_t)GetProcAddress(file, name)
#define why_not_opened() "a library does not load"
#else
#include <dlfcn.h>
#define open_file(name) dlopen(name, RTLD_LAZY | RTLD_LOCAL)
#define find_function(file, name) dlsym(file, name)
#define why_not_opened() dlerror()
#endif

/* Files stay open for good: many libraries leave threads or exit handlers behind. */
static bool fill_table(const lazy_library *self, srcnn_error *error)
{
    void **table = self->table;
    for (const library_file *file = self->files; file->soname; file++) {
        void *opened = open_file(file->soname);
        if (!opened)
            return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "this needs the package %s (%s)",
                        file->package, why_not_opened());
        for (int i = 0; self->function_names[i]; i++)
            if (!table[i])
                table[i] = find_function(opened, self->function_names[i]);
    }
    for (int i = 0; self->function_names[i]; i++)
        if (!table[i])
            return FAIL(error, SRCNN_ERROR_UNAVAILABLE,
                        "this needs a newer version of the package %s, with %s",
                        self->files->package, self->function_names[i]);
    return true;
}

bool library_load(lazy_library *self, srcnn_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!self->is_loaded)
        self->is_loaded = fill_table(self, error);
    bool is_loaded = self->is_loaded;
    pthread_mutex_unlock(&lock);
    return is_loaded;
}
