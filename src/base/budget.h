/* Keeps the memory of all jobs in flight within a limit, by making them wait. A job books twice:
 * for its source before decoding it, and for the work, whose size is known only after that. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* First come, first served, so that small pictures cannot starve a large one. */
typedef struct ticket_queue {
    unsigned given, called;
} ticket_queue;

typedef struct budget {
    size_t limit;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t preparing, working; /* the bytes of jobs that have booked once, and twice */
    ticket_queue to_prepare, to_work;
} budget;

budget budget_make(size_t limit);

/* One job's share. Starts as all zeros but for `from`. */
typedef struct booking {
    budget *from;
    size_t bytes;
    bool is_working;
} booking;

/* Each waits until there is room for `bytes` more. A job that has no other to wait for goes on,
 * however large. */
void booking_prepare(booking *self, size_t bytes);
void booking_work(booking *self, size_t bytes);

/* Fails where booking_prepare() would wait. */
bool booking_try_prepare(booking *self, size_t bytes);

void booking_release(booking *self);
