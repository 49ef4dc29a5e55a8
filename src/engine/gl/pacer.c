#include "engine/gl/pacer.h"

#include "base/system.h"
#include "engine/gl/context.h"

#include <math.h>

static const double FIRST_ALLOWANCE = 2.5e8, MOST_GROWTH = 8, SECONDS_A_SLICE = 0.1;

static void submit(pacer *self)
{
    if (self->timed_work == 0) {
        glFlush();
        return;
    }
    glFinish();
    double seconds = clock_seconds() - self->started;
    self->allowance = self->timed_work * fmin(MOST_GROWTH, SECONDS_A_SLICE / seconds);
    self->timed_work = 0;
}

/* Only a slice that was cut short is timed, so a fast GPU soon stops being waited for. */
bool pacer_next(pacer *self, span *slice, int rows, double multiply_adds)
{
    if (slice->count > 0)
        submit(self);
    slice->first += slice->count;
    int left = rows - slice->first;
    if (left == 0)
        return false;
    double allowance = self->allowance > 0 ? self->allowance : FIRST_ALLOWANCE;
    slice->count = (int)fmin(left, fmax(1, rows * allowance / multiply_adds));
    if (slice->count < left) {
        glFinish();
        self->timed_work = multiply_adds * slice->count / rows;
        self->started = clock_seconds();
    }
    return true;
}
