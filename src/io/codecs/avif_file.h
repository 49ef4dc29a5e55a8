#pragma once

#include "io/codec.h"

bool libavif_open_reading(decoding *job, srcnn_error *error);
bool libavif_read(decoding *job, srcnn_error *error);
void libavif_close_reading(decoding *job);

bool libavif_open_writing(encoding *job, srcnn_error *error);
bool libavif_write(encoding *job, srcnn_error *error);
bool libavif_finish_writing(encoding *job, srcnn_error *error);
void libavif_close_writing(encoding *job);
