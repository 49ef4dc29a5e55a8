/* A worker's supply of bands: the engine fills the next while the encoder takes the last. */
#pragma once

#include "cli/upscale/pipeline.h"

/* Starts as all zeros but for `line`, and keeps its memory from picture to picture. */
typedef struct feed {
    pipeline *line;
    order coming; /* its band has no rows when nothing is on order */
    int rows_unordered, band_height;
    band_memory memories[2];
    int latest; /* of those two, the one last ordered into */
} feed;

/* Stop the feed even if this fails. */
bool feed_start(feed *self, srcnn_upscaler *upscaler, const srcnn_request *request,
                srcnn_sample sample, int64_t rank, srcnn_error *error);

/* Of one band, once the feed has started. */
size_t feed_band_bytes(const feed *self);

/* The memory that it has kept from earlier pictures, and what this one will add to that. */
size_t feed_kept_bytes(const feed *self);
size_t feed_added_bytes(const feed *self);

/* Its band lasts until the next call. */
bool feed_next(feed *self, order *served, srcnn_error *error);

void feed_stop(feed *self);

/* The feed may be started again. */
void feed_free(feed *self);
