#pragma once

#include "io/codec.h"

bool libheif_open(decoding *job, srcnn_error *error);
bool libheif_read(decoding *job, srcnn_error *error);
void libheif_close(decoding *job);
