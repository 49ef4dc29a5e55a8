#include "io/metadata.h"

#include <math.h>

static const double METRES_PER_INCH = 0.0254;

double dpi_from_per_metre(uint32_t per_metre)
{
    double dpi = per_metre * METRES_PER_INCH;
    return fabs(dpi - round(dpi)) < METRES_PER_INCH ? round(dpi) : dpi;
}

uint32_t per_metre_from_dpi(double dpi)
{
    return (uint32_t)fmin(round(dpi / METRES_PER_INCH), INT32_MAX);
}
