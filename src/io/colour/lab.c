#include "io/colour/lab.h"

#include "io/colour/colour.h"

#include <math.h>

/* Bradford's cone responses, in which one white is scaled to another. */
static const double CONES_FROM_XYZ[3][3] = {
    {0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}};

/* From cone responses as fractions of white's, to linear sRGB. Each row adds up to 1. */
static const double SRGB_FROM_CONES[3][3] = {{2.3896421, -1.3457863, -0.0438557},
                                             {-0.1374417, 1.1617746, -0.0243329},
                                             {-0.0398094, -0.0744849, 1.1142943}};

typedef struct conversion {
    int colours;
    bool is_signed;
    double levels; /* 256 or 65536 */
    double white[3], white_cones[3];
    bool *clipped;
} conversion;

static void multiply(const double matrix[3][3], const double from[3], double to[3])
{
    for (int i = 0; i < 3; i++)
        to[i] = matrix[i][0] * from[0] + matrix[i][1] * from[1] + matrix[i][2] * from[2];
}

static double opponent_of(const conversion *self, float sample)
{
    double level = round(sample * (self->levels - 1)), half = self->levels / 2;
    if (self->is_signed)
        level = fmod(level + half, self->levels);
    return (level - half) * 256 / self->levels;
}

static double linear_from_lab(double value)
{
    const double knee = 6.0 / 29;
    return value > knee ? value * value * value : 3 * knee * knee * (value - 4.0 / 29);
}

static float srgb_from_linear(double light)
{
    return (float)(light > 0.0031308 ? 1.055 * pow(light, 1 / 2.4) - 0.055 : 12.92 * light);
}

static void convert_pixel(float *pixel, const void *context)
{
    const double leeway = 0.03; /* 8 bits of Lab round sRGB's own colours nearly so far outside */
    const conversion *self = context;
    /* With offset a* and b*, as in ICC's version 2, white is 0xFF00 of 16 bits. */
    double stretch = self->is_signed ? 1 : (self->levels - 1) / (self->levels * 255 / 256);
    double y = (100 * stretch * pixel[0] + 16) / 116;
    double a = self->colours == 3 ? opponent_of(self, pixel[1]) : 0,
           b = self->colours == 3 ? opponent_of(self, pixel[2]) : 0;
    double xyz[3] = {y + a / 500, y, y - b / 200}, cones[3], light[3];
    for (int c = 0; c < 3; c++)
        xyz[c] = linear_from_lab(xyz[c]) * self->white[c];
    multiply(CONES_FROM_XYZ, xyz, cones);
    for (int c = 0; c < 3; c++)
        cones[c] /= self->white_cones[c];
    multiply(SRGB_FROM_CONES, cones, light);
    for (int c = 0; c < (self->colours == 3 ? 3 : 1); c++) {
        *self->clipped |= light[c] < -leeway || light[c] > 1 + leeway;
        pixel[c] = srgb_from_linear(light[c]);
    }
}

bool convert_lab(picture *self, lab_coding coding, losses *lost, srcnn_error *error)
{
    bool clipped = false;
    double x = coding.white[0], y = coding.white[1];
    conversion job = {.colours = colour_channels(&self->image),
                      .is_signed = coding.is_signed,
                      .levels = self->image.sample == SRCNN_U8 ? 256 : 65536,
                      .white = {x / y, 1, (1 - x - y) / y},
                      .clipped = &clipped};
    multiply(CONES_FROM_XYZ, job.white, job.white_cones);
    if (!picture_edit(self, self->image.channels, convert_pixel, &job, error))
        return false;
    if (clipped)
        note_loss(lost, "the Lab colours that lie outside sRGB were clipped to it");
    declare_converted(&self->meta);
    return true;
}
