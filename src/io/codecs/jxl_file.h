#pragma once

#include "io/codec.h"

bool libjxl_open_reading(decoding *job, srcnn_error *error);
bool libjxl_read(decoding *job, srcnn_error *error);
void libjxl_close_reading(decoding *job);

bool libjxl_open_writing(encoding *job, srcnn_error *error);
bool libjxl_write(encoding *job, srcnn_error *error);
void libjxl_close_writing(encoding *job);
