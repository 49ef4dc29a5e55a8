/* YUV4MPEG2: a line of text, then frames of raw planes. */
#pragma once

#include "image/image.h"

#include <stdatomic.h>
#include <stdio.h>

#define Y4M_MAGIC "YUV4MPEG2 "

enum { Y4M_MAGIC_SIZE = sizeof Y4M_MAGIC - 1, Y4M_LONGEST_LINE = 1024 };

/* How chroma samples lie along one axis. */
typedef struct chroma_axis {
    int factor;    /* luma samples for each */
    double siting; /* where one is, from 0 to `factor`, among the luma samples that it serves */
} chroma_axis;

typedef struct y4m_format {
    int width, height, bits, plane_count;
    chroma_axis across, down;
    bool full_range;
    char other_fields[Y4M_LONGEST_LINE]; /* all but the size, as they came */
} y4m_format;

typedef struct y4m_reader {
    int descriptor;
    atomic_bool abandoned; /* set from any thread, to end a read that is waiting for data */
} y4m_reader;

/* The magic has been read already. */
bool y4m_read_header(y4m_reader *from, y4m_format *format, srcnn_error *error);

/* At the end of the stream, returns false with a status of SRCNN_OK. */
bool y4m_read_frame(y4m_reader *from, const y4m_format *format, uint8_t *frame, srcnn_error *error);

bool y4m_write_header(FILE *file, const y4m_format *format, srcnn_error *error);
bool y4m_write_frame(FILE *file, const y4m_format *format, const uint8_t *frame,
                     srcnn_error *error);

size_t y4m_frame_size(const y4m_format *format);

/* Samples of over 8 bits are in the low bits of 16. */
srcnn_image y4m_plane(const y4m_format *format, uint8_t *frame, int index);
