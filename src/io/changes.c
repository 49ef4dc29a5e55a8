#include "io/changes.h"

#include "base/numbers.h"

#include <math.h>

rect rect_around(rect one, rect other)
{
    if (one.width == 0 || other.width == 0)
        return one.width ? one : other;
    int x = min_int(one.x, other.x), y = min_int(one.y, other.y);
    return (rect){x, y, max_int(one.x + one.width, other.x + other.width) - x,
                  max_int(one.y + one.height, other.y + other.height) - y};
}

static rect changed_area(const changes *self)
{
    const srcnn_image *now = &self->now;
    if (!self->before.pixels)
        return (rect){0, 0, now->width, now->height};
    rect area = {0};
    for (int y = 0; y < now->height; y++) {
        if (memcmp(pixel_at(now, 0, y), pixel_at(&self->before, 0, y), row_bytes(now)) == 0)
            continue;
        int left = 0, right = now->width - 1;
        while (!is_changed(self, left, y))
            left++;
        while (!is_changed(self, right, y))
            right--;
        area = rect_around(area, (rect){left, y, right + 1 - left, 1});
    }
    return area.width ? area : (rect){0, 0, 1, 1};
}

bool changes_gather(changes *self, encoding *job, srcnn_error *error)
{
    self->before = self->now;
    self->now = job->shape;
    if (!encoding_gather(job, &self->now, &self->storages[job->frames_written % 2], error))
        return false;
    self->area = changed_area(self);
    return true;
}

void changes_free(changes *self)
{
    buffer_free(&self->storages[0]);
    buffer_free(&self->storages[1]);
}

uint32_t delay_in_ticks(rational delay, int ticks_a_second, uint32_t most, double *behind)
{
    if (delay.numerator == 0)
        return 0;
    double due = *behind + (double)delay.numerator * ticks_a_second / delay.denominator;
    *behind = due - round(due);
    return (uint32_t)fmin(fmax(round(due), 1), most);
}

uint32_t delay_in_fine_ticks(rational delay, double *behind)
{
    return delay_in_ticks(delay.numerator ? delay : (rational){1, 10}, FINE_TICKS_A_SECOND,
                          INT32_MAX, behind);
}
