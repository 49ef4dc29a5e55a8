#include "io/colour/lcms_memory.h"

#include <lcms2_plugin.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_BLOCK = 1 << 29 }; /* only a damaged profile asks for more */

/* Each thread lists what it has taken, so that a jump out of the library leaks nothing. */
typedef struct block {
    struct block *before, *after;
    size_t size;
    max_align_t bytes[];
} block;

static _Thread_local block *newest;
static _Thread_local jmp_buf escape;

static block *block_of(void *bytes)
{
    return (block *)((char *)bytes - offsetof(block, bytes));
}

static void *take(cmsContext context, cmsUInt32Number size)
{
    (void)context;
    if (size > LARGEST_BLOCK)
        return NULL;
    block *taken = malloc(sizeof *taken + size);
    if (!taken)
        longjmp(escape, 1);
    *taken = (block){.before = newest, .size = size};
    if (newest)
        newest->after = taken;
    newest = taken;
    return taken->bytes;
}

static void give_back(cmsContext context, void *bytes)
{
    (void)context;
    if (!bytes)
        return;
    block *given = block_of(bytes);
    if (given->after)
        given->after->before = given->before;
    else
        newest = given->before;
    if (given->before)
        given->before->after = given->after;
    free(given);
}

static void *resize(cmsContext context, void *bytes, cmsUInt32Number size)
{
    void *moved = take(context, size);
    if (!moved || !bytes)
        return moved;
    size_t old_size = block_of(bytes)->size;
    memcpy(moved, bytes, size < old_size ? size : old_size);
    give_back(context, bytes);
    return moved;
}

static void install(void)
{
    static cmsPluginMemHandler handler = {
        .base = {.Magic = cmsPluginMagicNumber,
                 .ExpectedVersion = 2000,
                 .Type = cmsPluginMemHandlerSig},
        .MallocPtr = take,
        .FreePtr = give_back,
        .ReallocPtr = resize,
    };
    cmsPlugin(&handler);
}

static bool attempt(void (*work)(void *context), void *context)
{
    if (setjmp(escape))
        return false;
    work(context);
    return true;
}

bool lcms_guarded(void (*work)(void *context), void *context, srcnn_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    bool finished = attempt(work, context);
    while (newest) {
        block *left = newest;
        newest = left->before;
        free(left);
    }
    return finished || FAIL_MEMORY(error);
}
