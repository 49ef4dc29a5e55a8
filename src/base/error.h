#pragma once

#include "srcnn.h"

#if defined __MINGW32__ && !defined __clang__ /* whose own printf knows C99 */
#define PRINTF_LIKE(format_index) \
    __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#elif defined __GNUC__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

/* Fills in `error`, which may be NULL. Its present message may be among the arguments. */
PRINTF_LIKE(3) void error_set(srcnn_error *error, srcnn_status status, const char *format, ...);

/* The same as an expression that is visibly false, for `return FAIL(...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), failed())
#define FAIL_MEMORY(error) FAIL(error, SRCNN_ERROR_MEMORY, "out of memory")
#define FAIL_DATA(error, ...) FAIL(error, SRCNN_ERROR_DATA, __VA_ARGS__)

static inline bool failed(void)
{
    return false;
}

/* Reports an error that was kept for later, and returns false. */
bool fail_with(srcnn_error *error, const srcnn_error *cause);

/* Reports errno as "`action`: cause", and returns false. */
bool fail_errno(srcnn_error *error, const char *action);

/* Puts "`subject`: " before the message of an error that is set, and returns false. */
bool fail_about(const char *subject, srcnn_error *error);
