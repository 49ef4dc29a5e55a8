/* --verify: makes each band a second time on another engine, and holds the first to it. */
#pragma once

#include "cli/upscale/pipeline.h"

typedef struct verification {
    srcnn_backend checker; /* AUTO until something has been checked */
    double largest;        /* in 8-bit levels */
    double engine_seconds, checker_seconds;
} verification;

/* Starts as all zeros. */
typedef struct verifier {
    srcnn_upscaler *upscaler;
    srcnn_stream *stream;
    srcnn_backend checked;
    buffer band;
    verification found;
} verifier;

/* The CPU checks every engine but itself, for which there is the reference. */
srcnn_backend checker_of(srcnn_backend checked);

/* Begins the next picture. Finish the verifier even if this fails. */
bool verifier_start(verifier *self, const srcnn_upscaler *checked, int threads,
                    const srcnn_request *request, srcnn_error *error);

/* Takes the picture's orders in turn. 16-bit samples may leave `spare_bits` high bits unused. */
bool verifier_check(verifier *self, const order *served, int spare_bits, srcnn_error *error);

/* Adds what it found to `total`. */
void verifier_finish(verifier *self, verification *total);
