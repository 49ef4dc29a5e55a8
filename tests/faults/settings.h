/* How the environment tells a stand-in driver what to get wrong. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline bool is_listed(const char *variable, const char *name)
{
    const char *list = getenv(variable);
    return list && strstr(list, name);
}

/* Counts a request. The one whose number the variable holds is due to fail, and is announced. */
static inline bool is_due(const char *variable)
{
    static long made;
    const char *due = getenv(variable);
    if (!due || ++made != strtol(due, NULL, 10))
        return false;
    fputs("[fault]\n", stderr);
    return true;
}
