#include "base/pool.h"

#include "base/memory.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_came, work_ended;
    bool closing;

    pool_task *task;
    void *context;
    int count, next, running;
    srcnn_error first_error;

    int thread_count, numbered_threads;
    pthread_t threads[];
};

/* Called, and returns, with the lock held. */
static void run_tasks(pool *self, int worker)
{
    while (self->next < self->count) {
        int index = self->next++;
        self->running++;
        pthread_mutex_unlock(&self->lock);
        srcnn_error error;
        bool done = self->task(self->context, index, worker, &error);
        pthread_mutex_lock(&self->lock);
        self->running--;
        if (!done && self->first_error.status == SRCNN_OK) {
            self->first_error = error;
            self->next = self->count;
        }
    }
}

static void *serve(void *argument)
{
    pool *self = argument;
    pthread_mutex_lock(&self->lock);
    int worker = ++self->numbered_threads;
    while (!self->closing) {
        run_tasks(self, worker);
        if (self->running == 0)
            pthread_cond_signal(&self->work_ended);
        pthread_cond_wait(&self->work_came, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

pool *pool_create(int size, srcnn_error *error)
{
    assert(size >= 1);
    pool *self = allocate(1, sizeof *self + (size_t)size * sizeof(pthread_t), error);
    if (!self)
        return NULL;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->work_came, NULL);
    pthread_cond_init(&self->work_ended, NULL);
    for (; self->thread_count < size - 1; self->thread_count++) {
        int code = pthread_create(&self->threads[self->thread_count], NULL, serve, self);
        if (code != 0) {
            error_set(error, SRCNN_ERROR_MEMORY, "cannot start %d threads: %s", size,
                      strerror(code));
            pool_destroy(self);
            return NULL;
        }
    }
    return self;
}

void pool_destroy(pool *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_broadcast(&self->work_came);
    pthread_mutex_unlock(&self->lock);
    for (int i = 0; i < self->thread_count; i++)
        pthread_join(self->threads[i], NULL);
    pthread_cond_destroy(&self->work_ended);
    pthread_cond_destroy(&self->work_came);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

int pool_size(const pool *self)
{
    return self->thread_count + 1;
}

bool pool_run(pool *self, int count, pool_task *task, void *context, srcnn_error *error)
{
    pthread_mutex_lock(&self->lock);
    self->task = task;
    self->context = context;
    self->count = count;
    self->next = 0;
    self->first_error.status = SRCNN_OK;
    for (int woken = 0; woken < count - 1 && woken < self->thread_count; woken++)
        pthread_cond_signal(&self->work_came);
    run_tasks(self, 0);
    while (self->running > 0)
        pthread_cond_wait(&self->work_ended, &self->lock);
    bool done = self->first_error.status == SRCNN_OK;
    if (!done && error)
        *error = self->first_error;
    pthread_mutex_unlock(&self->lock);
    return done;
}
