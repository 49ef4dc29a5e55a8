#include "io/metadata/reshaping.h"

#include "io/metadata/orientation.h"

#include <math.h>

static point turned(const reshaping *self, point extent)
{
    return turns_sideways(self->orientation) ? (point){extent.y, extent.x} : extent;
}

point reshaping_scale(const reshaping *self)
{
    point upright = turned(self, self->stored);
    return (point){self->result.x / upright.x, self->result.y / upright.y};
}

point reshape_extent(const reshaping *self, point extent, measure unit)
{
    point scale = unit == IN_PIXELS ? reshaping_scale(self) : (point){1, 1};
    extent = turned(self, extent);
    return (point){extent.x * scale.x, extent.y * scale.y};
}

point reshape_place(const reshaping *self, point place, measure unit)
{
    point whole = unit == IN_PIXELS ? self->stored : (point){1, 1};
    if (mirrors_x(self->orientation))
        place.x = whole.x - place.x;
    if (mirrors_y(self->orientation))
        place.y = whole.y - place.y;
    return reshape_extent(self, place, unit);
}

point reshape_corner(const reshaping *self, point corner, point extent, measure unit)
{
    point first = reshape_place(self, corner, unit);
    point last = reshape_place(self, (point){corner.x + extent.x, corner.y + extent.y}, unit);
    return (point){fmin(first.x, last.x), fmin(first.y, last.y)};
}

void reshape_subject(const reshaping *self, double numbers[MAX_SUBJECT_NUMBERS], int count)
{
    point place = reshape_place(self, (point){numbers[0], numbers[1]}, IN_PIXELS);
    point extent =
        reshape_extent(self, (point){numbers[2], numbers[count == 3 ? 2 : 3]}, IN_PIXELS);
    numbers[0] = round(place.x);
    numbers[1] = round(place.y);
    numbers[2] = round(extent.x);
    numbers[3] = round(extent.y);
}
