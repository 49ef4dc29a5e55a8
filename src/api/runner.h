/* An open engine, and the networks that it has prepared. */
#pragma once

#include "engine/engine.h"

enum { KEPT_PROGRAMS = 8 };

typedef struct kept_program {
    uint64_t network_id;
    program *loaded;
    bool trusted;         /* a result of it has been held against the CPU's */
    bool vetted, spoiled; /* by half precision: see test_card.h */
} kept_program;

/* All zeros is a runner whose engine is not open. */
typedef struct runner {
    engine *engine;
    kept_program programs[KEPT_PROGRAMS];
    int next_program;
} runner;

/* Has the engine load the network, unless it has lately. */
kept_program *runner_program(runner *self, const network *net, srcnn_error *error);

void runner_close(runner *self);
