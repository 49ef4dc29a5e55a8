#pragma once

#include "io/codec.h"

bool libwebp_read(decoding *job, srcnn_error *error);

/* Quality 100 is lossless. */
bool libwebp_write(encoding *job, srcnn_error *error);
