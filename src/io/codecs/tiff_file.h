#pragma once

#include "io/codec.h"

bool libtiff_open_reading(decoding *job, srcnn_error *error);
bool libtiff_read(decoding *job, srcnn_error *error);
void libtiff_close_reading(decoding *job);

bool libtiff_open_writing(encoding *job, srcnn_error *error);
bool libtiff_write(encoding *job, srcnn_error *error);
bool libtiff_finish_writing(encoding *job, srcnn_error *error);
void libtiff_close_writing(encoding *job);
