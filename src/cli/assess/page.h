/* --report: one HTML file. Lines and pictures go into it as data, which page.js then shows.
 * A page that was never opened ignores them. After a failure it does too, until page_finish(). */
#pragma once

#include "cli/assess/gallery.h"
#include "io/files/output.h"

#include <cJSON.h>

/* Starts as all zeros. An item is the lines and pictures that belong together. */
typedef struct page {
    output_file to;
    srcnn_error failure;
    size_t item;
    gallery pictures;
} page;

/* `run` is what page.js calls a Run. Here and below, NULL means that memory ran out. */
void page_start(page *self, const cJSON *run);

/* One of the command's JSON lines. */
void page_add_line(page *self, const cJSON *line);

/* `colours` is the metadata that says what the samples mean. */
void page_add_picture(page *self, const char *label, const srcnn_image *image,
                      const metadata *colours);

/* Follows an item's last picture. Without a rank, its pictures are dropped. */
void page_rank_item(page *self, ranking rank);

void page_next_item(page *self);

bool page_finish(page *self, srcnn_error *error);

/* Whether or not it was opened or finished. */
void page_close(page *self);
