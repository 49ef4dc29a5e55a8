#include "io/metadata/exif.h"

#include "io/metadata/ifd.h"

#include <math.h>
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
    WHITE_POINT = 0x13E,
    PRIMARIES = 0x13F,
    THUMBNAIL_AT = 0x201,
    THUMBNAIL_SIZE = 0x202,
    SUBJECT_AREA = 0x9214,
    COLOUR_SPACE = 0xA001,
    PIXELS_ACROSS = 0xA002,
    PIXELS_DOWN = 0xA003,
    SENSOR_X_RESOLUTION = 0xA20E,
    SENSOR_Y_RESOLUTION = 0xA20F,
    SUBJECT_LOCATION = 0xA214,
    GAMMA = 0xA500,
};

/* In the directory for interoperability. */
enum { RULES = 1, RELATED_WIDTH = 0x1001, RELATED_HEIGHT = 0x1002 };

enum { SPACE_SRGB = 1, SPACE_ADOBE_RGB = 2 }; /* only the first is in the standard */

bool exif_adopt(metadata *meta, const uint8_t *bytes, size_t size, srcnn_error *error)
{
    while (size >= sizeof EXIF_PREFIX && memcmp(bytes, EXIF_PREFIX, sizeof EXIF_PREFIX - 1) == 0) {
        bytes += sizeof EXIF_PREFIX;
        size -= sizeof EXIF_PREFIX;
    }
    return metadata_adopt(meta, &meta->exif, "EXIF", bytes, size, error);
}

bool exif_adopt_boxed(metadata *meta, const uint8_t *bytes, size_t size, srcnn_error *error)
{
    if (size >= EXIF_BOX_PREFIX && load_be(bytes, EXIF_BOX_PREFIX) <= size - EXIF_BOX_PREFIX) {
        size_t skipped = EXIF_BOX_PREFIX + load_be(bytes, EXIF_BOX_PREFIX);
        bytes += skipped;
        size -= skipped;
    }
    return exif_adopt(meta, bytes, size, error);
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
    if (meta->exif.size > 0 && !first.at) {
        note_loss(&meta->unread, "EXIF is lost: it is damaged");
        buffer_free(&meta->exif);
    }
    double orientation = ifd_number(&first, ORIENTATION, 0);
    if (meta->orientation == 0 && orientation <= 8)
        meta->orientation = (int)orientation;
    if (meta->dpi.x == 0)
        meta->dpi = resolution_of(&meta->exif);
}

/* A camera marks Adobe RGB by naming the rules for "option files", and adds no profile. */
static ifd_field option_file_mark(const ifd *details)
{
    ifd interoperability = ifd_child(details, EXIF_INTEROPERABILITY);
    ifd_field rules = ifd_find(&interoperability, RULES);
    return rules.size >= 3 && memcmp(rules.bytes, "R03", 3) == 0 ? rules : (ifd_field){0};
}

colour_space exif_colour_space(buffer *exif)
{
    static const colour_space adobe_rgb = {
        .curve = CURVE_GAMMA,
        .gamma = 256.0 / 563,
        .chromaticities = {0.3127, 0.3290, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06}};
    ifd first = ifd_first(exif), details = ifd_child(&first, EXIF_DETAILS);
    double named = ifd_number(&details, COLOUR_SPACE, 0), gamma = ifd_number(&details, GAMMA, 0);
    if (named == SPACE_SRGB)
        return (colour_space){0};
    if (named == SPACE_ADOBE_RGB || option_file_mark(&details).entry)
        return adobe_rgb;
    ifd_field white = ifd_find(&first, WHITE_POINT), primaries = ifd_find(&first, PRIMARIES);
    colour_space stated = {.curve = gamma > 0 ? CURVE_GAMMA : CURVE_SRGB,
                           .gamma = gamma > 0 ? 1 / gamma : 0};
    for (size_t i = 0; i < 8; i++) {
        stated.chromaticities[i] = i < 2 ? ifd_value(&white, i) : ifd_value(&primaries, i - 2);
        if (isnan(stated.chromaticities[i]))
            return (colour_space){0};
    }
    return stated;
}

void exif_declare_srgb(buffer *exif)
{
    ifd first = ifd_first(exif), details = ifd_child(&first, EXIF_DETAILS);
    ifd_field mark = option_file_mark(&details);
    if (mark.entry)
        memcpy(mark.bytes, "R98", 3);
    ifd_update(&details, COLOUR_SPACE, SPACE_SRGB);
    ifd_remove(&details, GAMMA);
    ifd_remove(&first, WHITE_POINT);
    ifd_remove(&first, PRIMARIES);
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

static void update_size(const ifd *directory, int width_tag, int height_tag, point size)
{
    ifd_update(directory, width_tag, (uint32_t)size.x);
    ifd_update(directory, height_tag, (uint32_t)size.y);
}

static void update_subject(ifd *details, int tag, const reshaping *how, losses *lost)
{
    ifd_field field = ifd_find(details, tag);
    double numbers[MAX_SUBJECT_NUMBERS];
    for (size_t i = 0; i < MAX_SUBJECT_NUMBERS; i++)
        numbers[i] = ifd_value(&field, i);
    bool fits = field.count <= MAX_SUBJECT_NUMBERS;
    reshape_subject(how, numbers, (int)field.count);
    for (size_t i = 0; fits && i < field.count; i++)
        fits = ifd_set_value(&field, i, numbers[i]);
    if (!fits) {
        note_loss(lost, "the subject's place is lost: EXIF cannot hold the new one");
        ifd_remove(details, tag);
    }
}

/* With the size in pixels, these give the sensor's size, and so the angle of view. */
static void update_sensor(const ifd *details, const reshaping *how)
{
    ifd_field across = ifd_find(details, SENSOR_X_RESOLUTION),
              down = ifd_find(details, SENSOR_Y_RESOLUTION);
    if (!across.entry || !down.entry)
        return;
    point density =
        reshape_extent(how, (point){ifd_value(&across, 0), ifd_value(&down, 0)}, IN_PIXELS);
    ifd_set_value(&across, 0, density.x);
    ifd_set_value(&down, 0, density.y);
}

void exif_reshape(buffer *exif, const reshaping *how, losses *lost)
{
    ifd first = ifd_first(exif), details = ifd_child(&first, EXIF_DETAILS),
        interoperability = ifd_child(&details, EXIF_INTEROPERABILITY);
    ifd_update(&first, ORIENTATION, 1);
    update_size(&first, WIDTH, HEIGHT, how->result);
    update_size(&details, PIXELS_ACROSS, PIXELS_DOWN, how->result);
    update_size(&interoperability, RELATED_WIDTH, RELATED_HEIGHT, how->result);
    update_subject(&details, SUBJECT_AREA, how, lost);
    update_subject(&details, SUBJECT_LOCATION, how, lost);
    update_sensor(&details, how);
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

bool exif_with_resolution(const metadata *meta, buffer *copy, srcnn_error *error)
{
    return buffer_append(copy, meta->exif.data, meta->exif.size, error) &&
           (meta->dpi.x == 0 || exif_set_resolution(copy, meta->dpi, error));
}
