/* All that is changed in a picture's XMP. */
#include "base/numbers.h"
#include "io/metadata/exempi_regions.h"

#include <math.h>

typedef struct edits {
    const metadata *meta;
    const reshaping *how;
    losses *lost;
} edits;

static void set(xmp_packet *packet, xmp_space space, const char *name, double number)
{
    packet_set_number(packet, path_in(space, name), number);
}

static void update_size(xmp_packet *packet, const reshaping *how)
{
    set(packet, XMP_TIFF, "ImageWidth", how->result.x);
    set(packet, XMP_TIFF, "ImageLength", how->result.y);
    set(packet, XMP_EXIF, "PixelXDimension", how->result.x);
    set(packet, XMP_EXIF, "PixelYDimension", how->result.y);
    if (how->orientation > 1)
        set(packet, XMP_TIFF, "Orientation", 1);

    xmp_path across = path_in(XMP_EXIF, "FocalPlaneXResolution"),
             down = path_in(XMP_EXIF, "FocalPlaneYResolution");
    point density = {packet_number(packet, across), packet_number(packet, down)};
    density = reshape_extent(how, density, IN_PIXELS);
    packet_set_number(packet, across, density.x);
    packet_set_number(packet, down, density.y);
}

static void update_resolution(xmp_packet *packet, resolution dpi)
{
    set(packet, XMP_TIFF, "XResolution", dpi.x);
    set(packet, XMP_TIFF, "YResolution", dpi.y);
    set(packet, XMP_TIFF, "ResolutionUnit", dpi.per_inch ? TIFF_INCH : TIFF_NO_UNIT);
}

static void update_panorama(xmp_packet *packet, point scale)
{
    static const char *const names[][2] = {
        {"CroppedAreaImageWidthPixels", "CroppedAreaImageHeightPixels"},
        {"CroppedAreaLeftPixels", "CroppedAreaTopPixels"},
        {"FullPanoWidthPixels", "FullPanoHeightPixels"},
        {"LargestValidInteriorRectLeft", "LargestValidInteriorRectTop"},
        {"LargestValidInteriorRectWidth", "LargestValidInteriorRectHeight"},
    };
    for (int i = 0; i < COUNT_OF(names); i++) {
        for (int axis = 0; axis < 2; axis++) {
            xmp_path path = path_in(XMP_PANORAMA, names[i][axis]);
            packet_set_number(packet, path,
                              round(packet_number(packet, path) * (axis ? scale.y : scale.x)));
        }
    }
}

static void declare_srgb(xmp_packet *packet)
{
    packet_remove(packet, path_in(XMP_PHOTOSHOP, "ICCProfile"));
    packet_remove(packet, path_in(XMP_PHOTOSHOP, "ColorMode"));
    packet_remove(packet, path_in(XMP_TIFF, "WhitePoint"));
    packet_remove(packet, path_in(XMP_TIFF, "PrimaryChromaticities"));
    set(packet, XMP_EXIF, "ColorSpace", 1);
}

/* No result has anything after its pixels, nor the extension of a JPEG's XMP. */
static void remove_pointers(xmp_packet *packet)
{
    packet_remove(packet, (xmp_path){"http://ns.adobe.com/xap/1.0/", "Thumbnails"});
    packet_remove(packet, path_in(XMP_NOTE, "HasExtendedXMP"));
    packet_remove_all(packet, XMP_GAIN_MAP, "");
    packet_remove_all(packet, XMP_APPLE_GAIN_MAP, "");
    packet_remove_all(packet, XMP_CONTAINER, "");
    packet_remove_all(packet, XMP_DEVICE, "");
    packet_remove_all(packet, XMP_CAMERA, "MotionPhoto");
    packet_remove_all(packet, XMP_CAMERA, "MicroVideo");
}

/* These hold a file of their own. It is mostly in the extension, and cannot be turned. */
static void check_enclosures(xmp_packet *packet, const edits *job)
{
    static const xmp_space spaces[] = {XMP_DEPTH, XMP_SECOND_PICTURE, XMP_SOUND};
    for (int i = 0; i < COUNT_OF(spaces); i++) {
        bool present = packet_has(packet, path_in(spaces[i], "Data"));
        bool askew = present && spaces[i] != XMP_SOUND && job->how->orientation > 1;
        if (askew)
            note_loss(job->lost, "the picture in XMP's %s is lost: it cannot be turned",
                      xmp_names[spaces[i]].prefix);
        if (askew || !present)
            packet_remove_all(packet, spaces[i], "");
    }
}

static void edit(xmp_packet *packet, void *context)
{
    const edits *job = context;
    update_size(packet, job->how);
    update_panorama(packet, reshaping_scale(job->how));
    reshape_regions(packet, job->how);
    remove_pointers(packet);
    check_enclosures(packet, job);
    if (job->how->new_resolution)
        update_resolution(packet, job->meta->dpi);
    if (job->meta->colours_from == COLOURS_CONVERTED)
        declare_srgb(packet);
}

bool xmp_edit(metadata *meta, const reshaping *how, losses *lost, srcnn_error *error)
{
    const char *flaw = NULL;
    edits job = {.meta = meta, .how = how, .lost = lost};
    if (!packet_edit(&meta->xmp, edit, &job, &flaw, error))
        return false;
    if (flaw) {
        note_loss(lost, "XMP is lost: %s", flaw);
        buffer_free(&meta->xmp);
    }
    return true;
}
