#include "cli/upscale/pipeline.h"

#include "cli/hardware.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct pipeline {
    pthread_mutex_t lock;
    pthread_cond_t order_came, order_served;
    order *queue; /* by rising rank */
    int working;

    const pipeline_plan *plan;
    bool opened;
    srcnn_upscaler *upscaler;
};

srcnn_upscaler *pipeline_upscaler(pipeline *self)
{
    pthread_mutex_lock(&self->lock);
    while (!self->opened)
        pthread_cond_wait(&self->order_served, &self->lock);
    pthread_mutex_unlock(&self->lock);
    return self->upscaler;
}

void pipeline_place(pipeline *self, order *placed)
{
    pthread_mutex_lock(&self->lock);
    order **link = &self->queue;
    while (*link && (*link)->rank <= placed->rank)
        link = &(*link)->next;
    placed->pending = true;
    placed->next = *link;
    *link = placed;
    pthread_cond_signal(&self->order_came);
    pthread_mutex_unlock(&self->lock);
}

bool pipeline_await(pipeline *self, order *placed, srcnn_error *error)
{
    pthread_mutex_lock(&self->lock);
    while (placed->pending)
        pthread_cond_wait(&self->order_served, &self->lock);
    pthread_mutex_unlock(&self->lock);
    return placed->served || fail_with(error, &placed->error);
}

void pipeline_free_memory(pipeline *self, band_memory *memory)
{
    if (memory->is_pinned) {
        order unpinning = {.memory = memory};
        pipeline_place(self, &unpinning);
        (void)pipeline_await(self, &unpinning, NULL);
    }
    buffer_free(&memory->bytes);
    *memory = (band_memory){0};
}

static void *run_worker(void *context)
{
    pipeline *self = context;
    self->plan->work(self, self->plan->context);
    pthread_mutex_lock(&self->lock);
    self->working--;
    pthread_cond_signal(&self->order_came);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* Memory that is filled a second time will probably be filled many more. */
static void fill(const pipeline *self, order *placed)
{
    band_memory *memory = placed->memory;
    if (memory && ++memory->fillings == 2)
        memory->is_pinned = srcnn_pin(self->upscaler, memory->bytes.data, memory->bytes.capacity);
    double start = working_seconds(self->upscaler);
    placed->served = srcnn_read(placed->stream, &placed->band, &placed->error);
    placed->seconds = working_seconds(self->upscaler) - start;
    placed->backend = srcnn_get_info(self->upscaler)->backend;
    self->plan->after_order(self->plan->context);
}

/* Called, and returns, with the lock held. */
static void serve(pipeline *self)
{
    while (self->working > 0) {
        order *first = self->queue;
        if (!first) {
            pthread_cond_wait(&self->order_came, &self->lock);
            continue;
        }
        self->queue = first->next;
        pthread_mutex_unlock(&self->lock);
        if (first->stream)
            fill(self, first);
        else
            srcnn_unpin(self->upscaler, first->memory->bytes.data);
        pthread_mutex_lock(&self->lock);
        first->pending = false;
        pthread_cond_broadcast(&self->order_served);
    }
}

bool pipeline_run(const pipeline_plan *plan, srcnn_error *error)
{
    pthread_t *threads = allocate((size_t)plan->workers, sizeof *threads, error);
    if (!threads)
        return false;
    pipeline self = {.lock = PTHREAD_MUTEX_INITIALIZER,
                     .order_came = PTHREAD_COND_INITIALIZER,
                     .order_served = PTHREAD_COND_INITIALIZER,
                     .plan = plan};
    int started = 0, code = 0; /* fewer workers than we wanted will do */
    while (started < plan->workers &&
           !(code = pthread_create(&threads[started], NULL, run_worker, &self)))
        started++;
    self.upscaler = plan->open(plan->context, error);

    pthread_mutex_lock(&self.lock);
    self.opened = true;
    self.working += started;
    pthread_cond_broadcast(&self.order_served);
    serve(&self);
    pthread_mutex_unlock(&self.lock);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return self.upscaler &&
           (started > 0 || code == 0 ||
            FAIL(error, SRCNN_ERROR_MEMORY, "cannot start a thread: %s", strerror(code)));
}
