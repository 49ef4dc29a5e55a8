/* Samples that a picture holds as floats: those that were, and signed or 32-bit integers. */
#pragma once

#include "io/picture.h"

/* Takes floats that hold the file's integers as they were, finds the levels that stand for black
 * and white, and maps those to 0 and 1. Returns whether every sample could be had back exactly. */
bool spread_integers(const srcnn_image *image, level_coding *coding);

/* The network expects light from 0 to 1. Floats that mostly lie elsewhere are measurements, and are
 * mapped there. So are any that reach well below 0, if they are `to_be_restored`. */
void spread_floats(const srcnn_image *image, bool to_be_restored, level_coding *coding);

/* The way back from either, in place. Integers lie packed at the start of the pixels. */
void restore_levels(const srcnn_image *image, const level_coding *coding);

/* Zeroes what is no number, or is so large as to mark missing data. Returns whether any was. */
bool zero_non_numbers(const srcnn_image *image);

/* Confines the samples to 0 to 1. Returns whether any lay outside by enough to show. */
bool clip_levels(const srcnn_image *image);
