/* A worker's supply of bands: the engine fills the next while the encoder takes the last. */
#pragma once

#include "cli/upscale/pipeline.h"

/* Starts as all zeros but for `line`, and keeps its memory from picture to picture. */
typedef struct feed {
    pipeline *line;
    order coming; /* its band has no rows when nothing is on order */
    int rows_unordered, band_height, turn;
    buffer bands[2];
} feed;

/* Stop the feed even if this fails. */
bool feed_start(feed *self, srcnn_upscaler *upscaler, const srcnn_request *request,
                srcnn_sample sample, int64_t rank, srcnn_error *error);

/* Its band lasts until the next call. */
bool feed_next(feed *self, order *served, srcnn_error *error);

void feed_stop(feed *self);
void feed_free(feed *self);
