/* Threads that share out the iterations of a loop. */
#pragma once

#include "base/error.h"

typedef struct pool pool;

/* One iteration. `worker`, below pool_size(), is unique among those that run at once. */
typedef bool pool_task(void *context, int index, int worker, srcnn_error *error);

/* The caller of pool_run() is one of the `size` workers. */
pool *pool_create(int size, srcnn_error *error);
void pool_destroy(pool *self);
int pool_size(const pool *self);

/* Runs `task` for each index below `count`, or until one fails, and waits for them. */
bool pool_run(pool *self, int count, pool_task *task, void *context, srcnn_error *error);
