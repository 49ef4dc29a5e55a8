/* EXIF is edited where it stands, so that all that we do not know of survives. */
#pragma once

#include "io/metadata/metadata.h"
#include "io/metadata/reshaping.h"

#include <stdio.h>

enum { EXIF_DETAILS = 0x8769, EXIF_GPS = 0x8825, EXIF_INTEROPERABILITY = 0xA005 };

/* What JPEG puts before EXIF, and some programs do in other formats too. */
#define EXIF_PREFIX "Exif\0"

/* Takes a file's EXIF, with or without the prefix, unless it has already had one. */
bool exif_adopt(metadata *meta, const uint8_t *bytes, size_t size, srcnn_error *error);

/* The same from HEIF or JPEG XL, where it starts with a count of the bytes to skip. */
enum { EXIF_BOX_PREFIX = 4 };
bool exif_adopt_boxed(metadata *meta, const uint8_t *bytes, size_t size, srcnn_error *error);

/* Fills in the orientation and resolution where the file itself gave none. Drops a block that has
 * no directory. */
void exif_complete(metadata *meta);

/* sRGB, unless it says otherwise. */
colour_space exif_colour_space(buffer *exif);
void exif_declare_srgb(buffer *exif);

/* Describes the new picture, without the thumbnail of the old one. */
void exif_reshape(buffer *exif, const reshaping *how, losses *lost);

/* Makes a block if there is none. */
bool exif_set_resolution(buffer *exif, resolution dpi, srcnn_error *error);

/* A copy that states the resolution, for a format that has no other place for that. */
bool exif_with_resolution(const metadata *meta, buffer *copy, srcnn_error *error);

/* Gathers the fields that are scattered over a TIFF file, from the directory at `page`: the
 * descriptive ones as EXIF, and the geographic ones as extras of the same form. Notes the others as
 * unread. */
bool exif_from_tiff(FILE *file, uint64_t page, metadata *meta, srcnn_error *error);
