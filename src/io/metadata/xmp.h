/* XMP is edited as text, under the prefixes that its specification gives to its namespaces. */
#pragma once

#include "base/memory.h"

/* Describes a picture of this size, without the thumbnail of the old one. */
bool xmp_update(buffer *xmp, int width, int height, srcnn_error *error);

bool xmp_set_upright(buffer *xmp, srcnn_error *error);
