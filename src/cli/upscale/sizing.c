#include "cli/upscale/sizing.h"

#include <math.h>

/* Halves go up, even those like 25 x 1.1 that binary fractions put a hair below. */
static double nearest_side(double side)
{
    return fmax(1, floor(side + 0.5 + 1e-7));
}

bool target_size(const settings *given, int width, int height, srcnn_image *result,
                 srcnn_error *error)
{
    double scale = given->scale;
    if (given->width || given->height)
        scale = fmin(given->width ? (double)given->width / width : INFINITY,
                     given->height ? (double)given->height / height : INFINITY);
    if (scale > SRCNN_MAX_SCALE)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "that size is %.4g times %dx%d, and the limit is %d; enlarge it in two runs",
                    scale, width, height, SRCNN_MAX_SCALE);
    double across = nearest_side(width * scale), down = nearest_side(height * scale);
    if (fmax(across, down) > SRCNN_MAX_SIDE)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "the result would be %.0fx%.0f, and the limit is %d pixels a side; "
                    "use a smaller scale",
                    across, down, SRCNN_MAX_SIDE);
    result->width = (int)across;
    result->height = (int)down;
    return true;
}
