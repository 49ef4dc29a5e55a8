/* What a TIFF says about its first page. */
#include "io/codecs/tiff_file.h"
#include "io/metadata/exif.h"
#include "io/metadata/photoshop.h"
#include "io/metadata/tiff_tags.h"

#include <tiffio.h>

static bool read_block(TIFF *tiff, uint32_t tag, buffer *block, srcnn_error *error)
{
    uint32_t size = 0;
    const void *bytes = NULL;
    if (!TIFFGetField(tiff, tag, &size, &bytes) || size == 0)
        return true;
    return bytes ? buffer_append(block, bytes, size, error) : FAIL_MEMORY(error);
}

static void read_primaries(TIFF *tiff, colour_space *space)
{
    const float *white = NULL, *primaries = NULL;
    TIFFGetField(tiff, TIFFTAG_WHITEPOINT, &white);
    TIFFGetField(tiff, TIFFTAG_PRIMARYCHROMATICITIES, &primaries);
    for (int i = 0; white && primaries && i < 8; i++)
        space->chromaticities[i] = i < 2 ? white[i] : primaries[i - 2];
}

static bool note_resources(TIFF *tiff, losses *unread, srcnn_error *error)
{
    buffer resources = {0}, credits = {0};
    bool sound = read_block(tiff, TIFFTAG_PHOTOSHOP, &resources, error) &&
                 photoshop_sift(&resources, &credits, unread, error);
    if (credits.size > 0)
        note_lost_tag(unread, TIFFTAG_RICHTIFFIPTC);
    buffer_free(&resources);
    buffer_free(&credits);
    return sound;
}

static bool read_metadata(decoding *job, TIFF *tiff, srcnn_error *error)
{
    metadata *meta = &job->result->meta;
    float x = 0, y = 0;
    uint16_t unit = TIFF_INCH, orientation = 1;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    meta->dpi = resolution_in_unit(x, y, unit);
    meta->orientation = orientation;
    read_primaries(tiff, &meta->claims.tagged);
    return read_block(tiff, TIFFTAG_ICCPROFILE, &meta->icc, error) &&
           read_block(tiff, TIFFTAG_XMLPACKET, &meta->xmp, error) &&
           note_resources(tiff, &meta->unread, error) && exif_from_tiff(job->file, meta, error);
}

static bool is_preview(TIFF *tiff)
{
    uint32_t kind = 0;
    return TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind) && kind & FILETYPE_REDUCEDIMAGE;
}

/* Raw files are TIFFs whose first page is a preview, which must not pass for the photograph. */
static bool is_camera_raw(TIFF *tiff, bool canon)
{
    return canon || TIFFGetField(tiff, TIFFTAG_DNGVERSION, &(void *){NULL}) ||
           (is_preview(tiff) &&
            TIFFGetField(tiff, TIFFTAG_SUBIFD, &(uint16_t){0}, &(void *){NULL}));
}

static bool has_further_pages(TIFF *tiff)
{
    while (!TIFFLastDirectory(tiff))
        if (!TIFFReadDirectory(tiff) || !is_preview(tiff))
            return true;
    return false;
}

bool libtiff_read(decoding *job, srcnn_error *error)
{
    uint8_t head[11];
    if (!read_exactly(job->file, head, sizeof head, error))
        return false;
    rewind(job->file);
    bool canon = head[8] == 'C' && head[9] == 'R' && head[10] == 2;

    tiff_session session;
    bool decoded = tiff_open(&session, job->file, "rm", error) &&
                   (!is_camera_raw(session.tiff, canon) ||
                    FAIL_DATA(error, "camera raw files are not supported; develop it first")) &&
                   (session.trouble.status != SRCNN_ERROR_MEMORY || tiff_fail(&session, error)) &&
                   read_metadata(job, session.tiff, error) &&
                   libtiff_read_pixels(job, &session, error);
    if (decoded && has_further_pages(session.tiff))
        note_first_only(job, "pages");
    tiff_close(&session);
    return decoded;
}
