#pragma once

#include "io/codec.h"

enum { JPEG_END = 0xD9, JPEG_SCAN, JPEG_QUANTISERS };
enum { JPEG_APP0 = 0xE0, JPEG_APP1, JPEG_APP2, JPEG_APP13 = 0xED, JPEG_COMMENT = 0xFE };

/* Whether this byte, after 0xFF, is the end or starts a segment. Others are padding or restarts. */
static inline bool jpeg_is_marker(int byte)
{
    return byte != 0xFF && byte > 1 && (byte < 0xD0 || byte >= JPEG_END);
}

/* What follows a segment's marker and length. */
enum { JPEG_MAX_PAYLOAD = 65533 };

#define JPEG_XMP_PREFIX "http://ns.adobe.com/xap/1.0/"
#define JPEG_ICC_PREFIX "ICC_PROFILE"

typedef struct jpeg_frame {
    int marker, precision, width, height, components;
    int64_t scan_at;    /* just past the first scan's marker */
    int64_t listed_end; /* of the further pictures that it lists, if any */
} jpeg_frame;

/* Reads the segments up to the first scan, with or without libjpeg, and keeps their metadata. */
bool jpeg_read_segments(decoding *job, jpeg_frame *frame, srcnn_error *error);

/* Notes whatever follows the first scan and is not pixels. */
void jpeg_note_trailer(decoding *job, const jpeg_frame *frame);

/* Appends the segments for the job's metadata, but for JFIF's, as a file stores them. */
bool jpeg_pack_segments(const encoding *job, buffer *segments, srcnn_error *error);

/* Appends one segment, whose payload is a prefix and then bytes. */
bool jpeg_append_segment(buffer *segments, int marker, const void *prefix, size_t prefix_size,
                         const void *bytes, size_t size, srcnn_error *error);

bool libjpeg_read(decoding *job, srcnn_error *error);
bool libjpeg_write(encoding *job, srcnn_error *error);
