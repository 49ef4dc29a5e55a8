#include "base/budget.h"

#include <assert.h>

budget budget_make(size_t limit)
{
    return (budget){
        .limit = limit, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

static bool is_empty(ticket_queue queue)
{
    return queue.called == queue.given;
}

static bool fits(const budget *self, size_t bytes)
{
    return self->preparing + self->working + bytes <= self->limit;
}

/* Sources alone may take half, as they must leave room for the work that will free them. */
static bool may_prepare(const budget *self, size_t bytes)
{
    if (!is_empty(self->to_work))
        return false;
    if (self->preparing == 0)
        return self->working == 0 || fits(self, bytes);
    return self->preparing + bytes <= self->limit / 2 && fits(self, bytes);
}

static bool may_work(const budget *self, size_t bytes)
{
    return self->working == 0 || fits(self, bytes);
}

/* Returns with the lock held. */
static void await_room(budget *self, ticket_queue *queue, bool (*may)(const budget *, size_t),
                       size_t bytes)
{
    pthread_mutex_lock(&self->lock);
    unsigned ticket = queue->given++;
    while (ticket != queue->called || !may(self, bytes))
        pthread_cond_wait(&self->changed, &self->lock);
    queue->called++;
}

static void announce(budget *self)
{
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static void grant_preparing(booking *self, size_t bytes)
{
    assert(self->bytes == 0);
    self->bytes = bytes;
    self->from->preparing += bytes;
}

void booking_prepare(booking *self, size_t bytes)
{
    await_room(self->from, &self->from->to_prepare, may_prepare, bytes);
    grant_preparing(self, bytes);
    announce(self->from);
}

bool booking_try_prepare(booking *self, size_t bytes)
{
    budget *from = self->from;
    pthread_mutex_lock(&from->lock);
    bool granted = is_empty(from->to_prepare) && may_prepare(from, bytes);
    if (granted)
        grant_preparing(self, bytes);
    pthread_mutex_unlock(&from->lock);
    return granted;
}

void booking_work(booking *self, size_t bytes)
{
    assert(!self->is_working);
    await_room(self->from, &self->from->to_work, may_work, bytes);
    self->from->preparing -= self->bytes;
    self->bytes += bytes;
    self->is_working = true;
    self->from->working += self->bytes;
    announce(self->from);
}

void booking_release(booking *self)
{
    budget *from = self->from;
    pthread_mutex_lock(&from->lock);
    if (self->is_working)
        from->working -= self->bytes;
    else
        from->preparing -= self->bytes;
    *self = (booking){.from = from};
    announce(from);
}
