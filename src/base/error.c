#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(srcnn_error *error, srcnn_status status, const char *format, ...)
{
    if (!error)
        return;
    srcnn_error fresh = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

bool fail_with(srcnn_error *error, const srcnn_error *cause)
{
    return FAIL(error, cause->status, "%s", cause->message);
}

bool fail_about(const char *subject, srcnn_error *error)
{
    return FAIL(error, error->status, "%.250s: %s", subject, error->message);
}

bool fail_errno(srcnn_error *error, const char *action)
{
    return FAIL(error, SRCNN_ERROR_SYSTEM, "%s: %s", action, strerror(errno));
}
