#include "cli/upscale/sizing.h"

#include <math.h>

/* Halves go up, even those like 25 x 1.1 that binary fractions put a hair below. */
double nearest_side(double side)
{
    return fmax(1, floor(side + 0.5 + 1e-7));
}

static double asked_scale(const settings *given, int width, int height)
{
    double across = (double)given->width / width, down = (double)given->height / height;
    if (!given->width && !given->height)
        return given->scale;
    return given->width && given->height && !given->cover ? fmin(across, down) : fmax(across, down);
}

bool target_size(const settings *given, int width, int height, srcnn_image *result,
                 srcnn_error *error)
{
    double scale = fmax(asked_scale(given, width, height), given->enlarge_only ? 1 : 0);
    double across = nearest_side(width * scale), down = nearest_side(height * scale);
    if (fmax(across, down) > SRCNN_MAX_SIDE)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "the result would be %.0fx%.0f, and the limit is %d pixels a side; "
                    "use a smaller scale",
                    across, down, SRCNN_MAX_SIDE);
    /* What the largest scale makes of the largest source. More is surely a slip of the finger. */
    double most_pixels = given->max_pixels * SRCNN_MAX_SCALE * SRCNN_MAX_SCALE;
    if (across * down > most_pixels)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "the result would be %.0fx%.0f, and the limit is %g Mpx; "
                    "raise it with --max-pixels",
                    across, down, most_pixels / 1e6);
    result->width = (int)across;
    result->height = (int)down;
    return true;
}

double target_dpi(const settings *given, int width, int height)
{
    if (given->dpi > 0 || !is_printed(given))
        return given->dpi;
    /* A source that keeps more pixels than the print needs is printed more finely, not larger. */
    double scale = asked_scale(given, width, height);
    return given->enlarge_only && scale < 1 ? DEFAULT_PRINT_DPI / scale : DEFAULT_PRINT_DPI;
}
