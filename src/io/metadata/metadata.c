#include "io/metadata/metadata.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

const double srgb_chromaticities[8] = {0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06};

static const double METRES_PER_INCH = 0.0254;

bool metadata_adopt(metadata *self, buffer *block, const char *name, const uint8_t *bytes,
                    size_t size, srcnn_error *error)
{
    if (block->size == 0)
        return buffer_append(block, bytes, size, error);
    if (size > 0 && (size != block->size || memcmp(bytes, block->data, size) != 0))
        note_loss(&self->unread, "a second block of %s is lost", name);
    return true;
}

void metadata_drop_extras(metadata *self, const char *format, losses *lost)
{
    static const char *const names[] = {"text is", "comment is", "IPTC record is",
                                        "light levels for HDR are", "georeferencing is"};
    for (int bit = 0; bit < COUNT_OF(names); bit++)
        if (self->extra_kinds >> bit & 1)
            note_loss(lost, "the %s's %s lost", format, names[bit]);
    buffer_free(&self->extras);
    self->extra_kinds = 0;
}

void metadata_strip(metadata *self)
{
    metadata bare = {
        .levels = self->levels, .depth = self->depth, .alpha_is_data = self->alpha_is_data};
    metadata_free(self);
    *self = bare;
}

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
    return sensible ? (resolution){.x = x, .y = y, .per_inch = per_inch} : (resolution){0};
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
