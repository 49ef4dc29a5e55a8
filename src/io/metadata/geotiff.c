#include "io/metadata/geotiff.h"

#include "io/metadata/ifd.h"

enum { PIXEL_SIZE = 33550, TIE_POINTS = 33922, MATRIX = 34264, KEYS = 34735 };
enum { TIE_POINT_NUMBERS = 6, MATRIX_SIDE = 4, MATRIX_NUMBERS = 16 };

/* How far inside the picture its coordinates start: at the first pixel's centre, or its corner. */
static double inset_of(const ifd *tags)
{
    enum { KEY_NUMBERS = 4, KEY_VALUE = 3, RASTER_TYPE = 1025, PIXEL_IS_POINT = 2 };
    ifd_field keys = ifd_find(tags, KEYS);
    for (size_t at = KEY_NUMBERS; at + KEY_NUMBERS <= keys.count; at += KEY_NUMBERS)
        if (ifd_value(&keys, at) == RASTER_TYPE &&
            ifd_value(&keys, at + KEY_VALUE) == PIXEL_IS_POINT)
            return 0.5;
    return 0;
}

static void reshape_axis(const ifd *tags, size_t axis, double scale)
{
    double inset = inset_of(tags);
    ifd_field size = ifd_find(tags, PIXEL_SIZE), ties = ifd_find(tags, TIE_POINTS),
              matrix = ifd_find(tags, MATRIX);
    if (axis < size.count)
        ifd_set_value(&size, axis, ifd_value(&size, axis) / scale);
    for (size_t at = axis; at < ties.count; at += TIE_POINT_NUMBERS)
        ifd_set_value(&ties, at, (ifd_value(&ties, at) + inset) * scale - inset);
    for (size_t row = 0; matrix.count == MATRIX_NUMBERS && row < matrix.count; row += MATRIX_SIDE) {
        size_t origin = row + MATRIX_SIDE - 1;
        double step = ifd_value(&matrix, row + axis);
        ifd_set_value(&matrix, row + axis, step / scale);
        ifd_set_value(&matrix, origin, ifd_value(&matrix, origin) + inset * (step / scale - step));
    }
}

void geotiff_reshape(buffer *tags, const reshaping *how)
{
    ifd first = ifd_first(tags);
    point scale = reshaping_scale(how);
    reshape_axis(&first, 0, scale.x);
    reshape_axis(&first, 1, scale.y);
}
