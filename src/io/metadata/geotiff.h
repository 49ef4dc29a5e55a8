/* GeoTIFF's tags, which say where on Earth a picture's pixels lie. */
#pragma once

#include "base/memory.h"
#include "io/metadata/reshaping.h"

/* Edits a directory of them, for a picture that is scaled and not turned. */
void geotiff_reshape(buffer *tags, const reshaping *how);
