#include "io/metadata/exif.h"

#include "io/metadata/ifd.h"

#include <string.h>

enum {
    WIDTH = 0x100,
    HEIGHT = 0x101,
    STRIP_AT = 0x111,
    ORIENTATION = 0x112,
    STRIP_SIZE = 0x117,
    X_RESOLUTION = 0x11A,
    Y_RESOLUTION = 0x11B,
    RESOLUTION_UNIT = 0x128,
    THUMBNAIL_AT = 0x201,
    THUMBNAIL_SIZE = 0x202,
    PIXELS_ACROSS = 0xA002,
    PIXELS_DOWN = 0xA003,
};

const int exif_text_tags[] = {0x10D, 0x10E, 0x10F, 0x110, 0x131, 0x132, 0x13B, 0x8298, 0};

bool exif_adopt(metadata *meta, const uint8_t *bytes, size_t size, srcnn_error *error)
{
    while (size >= sizeof EXIF_PREFIX && memcmp(bytes, EXIF_PREFIX, sizeof EXIF_PREFIX - 1) == 0) {
        bytes += sizeof EXIF_PREFIX;
        size -= sizeof EXIF_PREFIX;
    }
    return meta->exif.size > 0 || buffer_append(&meta->exif, bytes, size, error);
}

static resolution resolution_of(buffer *exif)
{
    ifd first = ifd_first(exif);
    double unit = ifd_number(&first, RESOLUTION_UNIT, TIFF_INCH);
    return resolution_in_unit(ifd_number(&first, X_RESOLUTION, 0),
                              ifd_number(&first, Y_RESOLUTION, 0),
                              unit <= TIFF_CENTIMETRE ? (int)unit : TIFF_INCH);
}

void exif_complete(metadata *meta)
{
    ifd first = ifd_first(&meta->exif);
    double orientation = ifd_number(&first, ORIENTATION, 0);
    if (meta->orientation == 0 && orientation <= 8)
        meta->orientation = (int)orientation;
    if (meta->dpi.x == 0)
        meta->dpi = resolution_of(&meta->exif);
}

static void erase(const ifd *thumbnail, int start_tag, int size_tag)
{
    buffer *block = thumbnail->block;
    size_t start = (size_t)ifd_number(thumbnail, start_tag, 0);
    size_t size = (size_t)ifd_number(thumbnail, size_tag, 0);
    if (start <= thumbnail->at || start >= block->size)
        return;
    if (size + 1 >= block->size - start)
        block->size = start;
    else
        memset(block->data + start, 0, size);
}

void exif_update(buffer *exif, int width, int height)
{
    ifd first = ifd_first(exif), details = ifd_child(&first, EXIF_DETAILS);
    ifd_update(&first, ORIENTATION, 1);
    ifd_update(&first, WIDTH, (uint32_t)width);
    ifd_update(&first, HEIGHT, (uint32_t)height);
    ifd_update(&details, PIXELS_ACROSS, (uint32_t)width);
    ifd_update(&details, PIXELS_DOWN, (uint32_t)height);
    ifd thumbnail = ifd_unlink_next(&first);
    erase(&thumbnail, THUMBNAIL_AT, THUMBNAIL_SIZE);
    erase(&thumbnail, STRIP_AT, STRIP_SIZE);
}

bool exif_set_resolution(buffer *exif, resolution dpi, srcnn_error *error)
{
    resolution stated = resolution_of(exif);
    if (stated.x == dpi.x && stated.y == dpi.y && stated.per_inch == dpi.per_inch)
        return true;
    return ifd_put(exif, X_RESOLUTION, IFD_RATIONAL, dpi.x, error) &&
           ifd_put(exif, Y_RESOLUTION, IFD_RATIONAL, dpi.y, error) &&
           ifd_put(exif, RESOLUTION_UNIT, IFD_SHORT, dpi.per_inch ? TIFF_INCH : TIFF_NO_UNIT,
                   error);
}
