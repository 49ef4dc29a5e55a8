/* Keeps the engine busy. Worker threads decode and encode, and order bands of pixels from the main
 * thread, which alone may touch OpenGL. Orders are served by rank, so work ends roughly in turn. */
#pragma once

#include "base/memory.h"

typedef struct pipeline pipeline;

typedef struct pipeline_plan {
    int workers;
    void (*work)(pipeline *line, void *context);
    srcnn_upscaler *(*open)(void *context, srcnn_error *error); /* while the workers start */
    void (*after_order)(void *context);                         /* before its worker hears of it */
    void *context;
} pipeline_plan;

/* Runs `work` on new threads, and serves their orders until all have returned. */
bool pipeline_run(const pipeline_plan *plan, srcnn_error *error);

/* Waits for the upscaler. If it could not be opened, returns NULL, and pipeline_run() will fail. */
srcnn_upscaler *pipeline_upscaler(pipeline *self);

/* Memory that bands lie in, one after another. Starts as all zeros. */
typedef struct band_memory {
    buffer bytes;
    long fillings;
    bool is_pinned; /* see srcnn_pin() */
} band_memory;

typedef struct order {
    srcnn_stream *stream; /* NULL to have the memory unpinned */
    band_memory *memory;  /* that the band lies in; may be NULL */
    srcnn_image band;     /* to be filled with the stream's next rows */
    int64_t rank;         /* the lowest is served first */

    bool pending, served;
    srcnn_backend backend;
    double seconds; /* that the engine took */
    srcnn_error error;
    struct order *next;
} order;

/* A placed order must stay where it is until it has been awaited. */
void pipeline_place(pipeline *self, order *placed);
bool pipeline_await(pipeline *self, order *placed, srcnn_error *error);

/* No order may be using it. It may be used again. */
void pipeline_free_memory(pipeline *self, band_memory *memory);
