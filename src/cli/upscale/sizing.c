#include "cli/upscale/sizing.h"

#include "image/frame.h"

#include <math.h>

/* Halves go up, even those like 25 x 1.1 that binary fractions put a hair below. */
double nearest_side(double side)
{
    return fmax(1, floor(side + 0.5 + 1e-7));
}

static double asked_scale(const settings *given, double width, double height)
{
    double across = given->width / width, down = given->height / height;
    if (!given->width && !given->height)
        return given->scale;
    if (given->width && given->height && !given->cover)
        return fmin(across, down);
    return fmax(across, down);
}

static double chosen_scale(const settings *given, double width, double height)
{
    return fmax(asked_scale(given, width, height), given->enlarge_only ? 1 : 0);
}

static bool set_size(const settings *given, double across, double down, srcnn_image *result,
                     srcnn_error *error)
{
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

bool target_size(const settings *given, int width, int height, srcnn_image *result,
                 srcnn_error *error)
{
    double scale = chosen_scale(given, width, height);
    return set_size(given, nearest_side(width * scale), nearest_side(height * scale), result,
                    error);
}

typedef struct video_side {
    double exact;
    int stored; /* the source's */
    int asked;  /* by --width or --height, or 0 */
    int factor; /* luma samples for each of chroma */
} video_side;

/* Halves go down, so that one pixel more never calls for a larger network. */
static double round_for_chroma(const settings *given, video_side side, bool always)
{
    double nearest = nearest_side(side.exact);
    bool is_exact = fabs(side.exact - nearest) < 1e-6 &&
                    (nearest == side.asked || fmod(nearest, side.stored) == 0);
    if (side.factor == 1 || (is_exact && !always))
        return nearest;
    double rounded = side.factor * ceil(side.exact / side.factor - 0.5 - 1e-7);
    if (given->cover && rounded < side.asked)
        rounded += side.factor;
    else if (!given->cover && side.asked && nearest <= side.asked && rounded > side.asked)
        rounded -= side.factor;
    return fmax(rounded, side.factor);
}

bool video_size(const settings *given, const video_format *source, bool always_round,
                srcnn_image *result, rational *pixel_aspect, srcnn_error *error)
{
    const srcnn_frame *shape = &source->shape;
    settings as_stored = *given;
    if (source->shown_sideways) {
        as_stored.width = given->height;
        as_stored.height = given->width;
    }
    *pixel_aspect = source->pixel_aspect;
    double width = shape->width, stretch = 1;
    if ((given->width || given->height) && pixel_aspect->numerator > 0)
        stretch = (double)pixel_aspect->numerator / pixel_aspect->denominator;
    double scale = chosen_scale(&as_stored, width * stretch, shape->height);
    if (stretch != 1 && !(given->enlarge_only && scale == 1)) {
        width *= stretch;
        *pixel_aspect = (rational){1, 1};
    }
    video_side across = {.exact = width * scale,
                         .stored = shape->width,
                         .asked = as_stored.width,
                         .factor = chroma_across(shape).factor};
    video_side down = {.exact = shape->height * scale,
                       .stored = shape->height,
                       .asked = as_stored.height,
                       .factor = chroma_down(shape).factor};
    return set_size(given, round_for_chroma(given, across, always_round),
                    round_for_chroma(given, down, always_round), result, error);
}

double target_dpi(const settings *given, int width, int height)
{
    if (given->dpi > 0 || !is_printed(given))
        return given->dpi;
    /* A source that keeps more pixels than the print needs is printed more finely, not larger. */
    double scale = asked_scale(given, width, height);
    return given->enlarge_only && scale < 1 ? DEFAULT_PRINT_DPI / scale : DEFAULT_PRINT_DPI;
}
