/* What the unit tests share. Each file runs its own group. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "image/image.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* From a generator with a fixed seed. */
int random_below(int limit);
float random_unit(void);

/* Noise, with padding after each row. Free its pixels. */
srcnn_image random_image(int width, int height, int channels, srcnn_sample sample);

float largest_difference(const srcnn_image *a, const srcnn_image *b);

srcnn_upscaler *open_backend(srcnn_backend backend);

/* Unlike open_backend(), this asserts nothing, and so serves a child or another thread. */
srcnn_upscaler *try_backend(srcnn_backend backend, int threads, srcnn_error *error);

int test_base(void);
int test_formats(void);
int test_library(void);
int test_video(void);
