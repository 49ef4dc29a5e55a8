#include "engine/backends.h"

#include "base/numbers.h"

#include <assert.h>

/* clang-format off */
static const backend_row rows[] = {
    [SRCNN_BACKEND_AUTO]      = {"auto",      gl_engine_open, .on_gpu = true},
    [SRCNN_BACKEND_GPU]       = {"gpu",       gl_engine_open, .on_gpu = true},
    [SRCNN_BACKEND_COMPUTE]   = {"compute",   gl_engine_open, .on_gpu = true,
                                 .successor = SRCNN_BACKEND_FRAGMENT},
    [SRCNN_BACKEND_FRAGMENT]  = {"fragment",  gl_engine_open, .on_gpu = true,
                                 .successor = SRCNN_BACKEND_CPU},
    [SRCNN_BACKEND_CPU]       = {"cpu",       cpu_engine_open},
    [SRCNN_BACKEND_REFERENCE] = {"reference", reference_engine_open},
};
/* clang-format on */

const backend_row *backend_row_of(srcnn_backend backend)
{
    assert((unsigned)backend < COUNT_OF(rows));
    return &rows[backend];
}

const char *srcnn_backend_name(srcnn_backend backend)
{
    return (unsigned)backend < COUNT_OF(rows) ? rows[backend].name : NULL;
}
