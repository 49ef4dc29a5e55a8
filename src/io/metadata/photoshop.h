/* The list of resources that Photoshop keeps in JPEG and TIFF files. */
#pragma once

#include "base/memory.h"
#include "io/losses.h"

/* Appends to `credits` the resources that hold for any pixels: the IPTC record, the copyright flag
 * and its address. Notes the others, unless they describe the old pixels or the editor's state. */
bool photoshop_sift(const buffer *resources, buffer *credits, losses *lost, srcnn_error *error);
