/* --report: one HTML file. Lines and pictures go into it as data, which page.js then shows.
 * A page that was never opened ignores them. After a failure it does too, until page_finish(). */
#pragma once

#include "io/files/output.h"
#include "io/picture.h"

#include <cJSON.h>

/* Starts as all zeros. */
typedef struct page {
    output_file to;
    srcnn_error failure;
    size_t item; /* the caller sets this: what is added under one number belongs together */
    double picture_bytes;
    bool is_full;
} page;

/* `kind` is the command's name. */
void page_start(page *self, const char *kind, const char *title);

/* One of the command's JSON lines. */
void page_add_line(page *self, const cJSON *line);

/* `colours` is the metadata that says what the samples mean. */
void page_add_picture(page *self, const char *label, const srcnn_image *image,
                      const metadata *colours);

bool page_finish(page *self, srcnn_error *error);
