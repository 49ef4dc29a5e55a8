/* What the libFuzzer targets share. */
#pragma once

#include "io/files/files.h"

#include <stdlib.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition)
{
    if (!condition)
        abort();
}

/* For an error that started empty. */
static inline void require_reason(bool done, const srcnn_error *error)
{
    require(done || (error->status != SRCNN_OK && error->message[0]));
}

/* At its start, and with a descriptor. */
static inline FILE *file_with(const uint8_t *data, size_t size)
{
    FILE *file = fdopen(memfd_create("fuzz", 0), "w+b");
    require(file && write_exactly(file, data, size, NULL) && scratch_rewind(file, NULL));
    return file;
}
