#pragma once

#include "io/codec.h"

typedef struct tiff TIFF;

/* A file that libtiff has open, and the first thing that went wrong with it. */
typedef struct tiff_session {
    TIFF *tiff;
    FILE *file;
    srcnn_error trouble;

    /* A fax of group 3 marks each line's end, so a line that the telephone garbled harms no other.
     */
    bool mends_lines, mended_a_line;
} tiff_session;

/* Close the session even if this fails. */
bool tiff_open(tiff_session *self, FILE *file, const char *mode, srcnn_error *error);
void tiff_close(tiff_session *self);

/* Has libtiff's messages on this thread go to this session, until another is opened or resumed. */
void tiff_resume(tiff_session *self);

/* Reports the trouble, and returns false. */
bool tiff_fail(const tiff_session *self, srcnn_error *error);

bool libtiff_read_pixels(decoding *job, tiff_session *from, srcnn_error *error);
bool libtiff_write_tags(encoding *job, tiff_session *to, srcnn_error *error);

bool libtiff_open_reading(decoding *job, srcnn_error *error);
bool libtiff_read(decoding *job, srcnn_error *error);
void libtiff_close_reading(decoding *job);

bool libtiff_open_writing(encoding *job, srcnn_error *error);
bool libtiff_write(encoding *job, srcnn_error *error);
bool libtiff_finish_writing(encoding *job, srcnn_error *error);
void libtiff_close_writing(encoding *job);
