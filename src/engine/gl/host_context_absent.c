/* For Windows and macOS, where every context is the caller's, and its provider restores its own. */
#include "engine/gl/host_context.h"

host_context host_context_set_aside(void)
{
    return (host_context){0};
}

void host_context_restore(const host_context *self)
{
    (void)self;
}
