#include "io/metadata/metadata.h"

#include <math.h>

const double srgb_chromaticities[8] = {0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06};

static const double METRES_PER_INCH = 0.0254;

void metadata_free(metadata *self)
{
    buffer_free(&self->icc);
    buffer_free(&self->xmp);
    buffer_free(&self->exif);
    buffer_free(&self->extras);
    *self = (metadata){0};
}

resolution resolution_make(double x, double y, bool per_inch)
{
    bool sensible = x > 0 && y > 0 && x < 1e7 && y < 1e7 && (per_inch || x != y);
    return sensible ? (resolution){x, y, per_inch} : (resolution){0};
}

resolution resolution_in_unit(double x, double y, int tiff_unit)
{
    double factor = tiff_unit == TIFF_CENTIMETRE ? 100 * METRES_PER_INCH : 1;
    return resolution_make(x * factor, y * factor, tiff_unit != TIFF_NO_UNIT);
}

static double dpi_from_per_metre(uint32_t per_metre)
{
    double dpi = per_metre * METRES_PER_INCH;
    return fabs(dpi - round(dpi)) < METRES_PER_INCH ? round(dpi) : dpi;
}

resolution resolution_per_metre(uint32_t x, uint32_t y)
{
    return resolution_make(dpi_from_per_metre(x), dpi_from_per_metre(y), true);
}

uint32_t per_metre_from_dpi(double dpi)
{
    return (uint32_t)round(dpi / METRES_PER_INCH);
}
