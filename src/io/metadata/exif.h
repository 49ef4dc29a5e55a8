/* EXIF is edited where it stands, so that all that we do not know of survives. */
#pragma once

#include "io/metadata/metadata.h"

#include <stdio.h>

enum { EXIF_DETAILS = 0x8769, EXIF_GPS = 0x8825, EXIF_INTEROPERABILITY = 0xA005 };

/* What JPEG puts before EXIF, and some programs do in other formats too. */
#define EXIF_PREFIX "Exif\0"

/* The first directory's fields of text: description, make, model and so on. Ends with 0. */
extern const int exif_text_tags[];

/* Takes a file's EXIF, with or without the prefix, unless it has already had one. */
bool exif_adopt(metadata *meta, const uint8_t *bytes, size_t size, srcnn_error *error);

/* Fills in the orientation and resolution where the file itself gave none. */
void exif_complete(metadata *meta);

/* Describes an upright picture of this size, without the thumbnail of the old one. */
void exif_update(buffer *exif, int width, int height);

/* Makes a block if there is none. */
bool exif_set_resolution(buffer *exif, resolution dpi, srcnn_error *error);

/* Gathers the descriptive fields that are scattered over a TIFF file, if it has any. */
bool exif_from_tiff(FILE *file, buffer *exif, srcnn_error *error);
