/* Heavy libraries are loaded when a run first needs them, so that no other run waits for them.
 *
 *     #define GIF_FUNCTIONS(F) F(DGifOpen) F(DGifCloseFile)
 *     DECLARE_LIBRARY(giflib, GIF_FUNCTIONS);
 *     DEFINE_LIBRARY(giflib, GIF_FUNCTIONS, GIFLIB_FILES)
 *
 * Once load_giflib(error) has succeeded, giflib.DGifOpen has the type that the library's header
 * gives it. Any thread may call that, at any time. The build defines GIFLIB_FILES. */
#pragma once

#include "base/error.h"

typedef struct library_file {
    const char *soname, *package;
} library_file;

/* Both lists end with NULL. A function may be in any of the files. */
typedef struct lazy_library {
    const library_file *files;
    const char *const *function_names;
    void *table; /* a pointer for each name */
    bool is_loaded;
} lazy_library;

bool library_load(lazy_library *self, srcnn_error *error);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FUNCTION_POINTER(function) __typeof__(function) *function;
#define FUNCTION_NAME(function) #function,

#define DECLARE_LIBRARY(name, FUNCTIONS)  \
    bool load_##name(srcnn_error *error); \
    extern struct name##_functions {      \
        FUNCTIONS(FUNCTION_POINTER)       \
    } name

#define DEFINE_LIBRARY(name, FUNCTIONS, FILES)                                                   \
    struct name##_functions name;                                                                \
    bool load_##name(srcnn_error *error)                                                         \
    {                                                                                            \
        static const library_file files[] = {FILES{NULL}};                                       \
        static const char *const names[] = {FUNCTIONS(FUNCTION_NAME) NULL};                      \
        static lazy_library library = {.files = files, .function_names = names, .table = &name}; \
        return library_load(&library, error);                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
