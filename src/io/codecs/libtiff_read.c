/* What a TIFF says about its pages. */
#include "io/codecs/libtiff.h"
#include "io/metadata/exif.h"
#include "io/metadata/photoshop.h"
#include "io/metadata/tiff_tags.h"

#include <stdlib.h>

typedef struct reader {
    tiff_session session;
    buffer places; /* of the pages' directories */
} reader;

static bool read_block(TIFF *tiff, uint32_t tag, buffer *block, srcnn_error *error)
{
    uint32_t size = 0;
    const void *bytes = NULL;
    if (!libtiff.TIFFGetField(tiff, tag, &size, &bytes) || size == 0)
        return true;
    if (!bytes)
        return FAIL_MEMORY(error);
    return buffer_append(block, bytes, size, error);
}

static void read_primaries(TIFF *tiff, colour_space *space)
{
    const float *white = NULL, *primaries = NULL;
    libtiff.TIFFGetField(tiff, TIFFTAG_WHITEPOINT, &white);
    libtiff.TIFFGetField(tiff, TIFFTAG_PRIMARYCHROMATICITIES, &primaries);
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
    libtiff.TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    libtiff.TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    libtiff.TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    libtiff.TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    meta->dpi = resolution_in_unit(x, y, unit);
    meta->orientation = orientation;
    read_primaries(tiff, &meta->claims.tagged);
    return read_block(tiff, TIFFTAG_ICCPROFILE, &meta->icc, error) &&
           read_block(tiff, TIFFTAG_XMLPACKET, &meta->xmp, error) &&
           note_resources(tiff, &meta->unread, error) &&
           exif_from_tiff(job->file, libtiff.TIFFCurrentDirOffset(tiff), meta, error);
}

static bool is_kind(TIFF *tiff, uint32_t wanted)
{
    uint32_t kind = 0;
    return libtiff.TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind) && kind & wanted;
}

/* Raw files are TIFFs whose first page is a preview, which must not pass for the photograph. */
static bool is_camera_raw(TIFF *tiff, bool canon)
{
    return canon || libtiff.TIFFGetField(tiff, TIFFTAG_DNGVERSION, &(void *){NULL}) ||
           (is_kind(tiff, FILETYPE_REDUCEDIMAGE) &&
            libtiff.TIFFGetField(tiff, TIFFTAG_SUBIFD, &(uint16_t){0}, &(void *){NULL}));
}

static bool add_page(reader *self, sequence *found, srcnn_error *error)
{
    TIFF *tiff = self->session.tiff;
    uint32_t width = 0, height = 0;
    libtiff.TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    libtiff.TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    found->count++;
    found->pixels += (double)width * height;
    return buffer_append(&self->places, &(uint64_t){libtiff.TIFFCurrentDirOffset(tiff)},
                         sizeof(uint64_t), error);
}

static bool list_pages(reader *self, decoding *job, srcnn_error *error)
{
    TIFF *tiff = self->session.tiff;
    sequence found = {.kind = PAGES};
    bool sound = add_page(self, &found, error);
    while (sound && !job->only_size && !libtiff.TIFFLastDirectory(tiff) &&
           !has_counted_enough(job, &found)) {
        if (!libtiff.TIFFReadDirectory(tiff)) {
            if (!job->first_only)
                note_loss(job->lost, "what follows page %ld is lost: it is damaged", found.count);
            break;
        }
        if (is_kind(tiff, FILETYPE_REDUCEDIMAGE))
            continue;
        if (is_kind(tiff, FILETYPE_MASK))
            note_loss(job->lost, "the TIFF's mask is lost");
        else
            sound = add_page(self, &found, error);
    }
    return sound && decoding_announce(job, &found, error);
}

static bool has_memory(const tiff_session *session, srcnn_error *error)
{
    return session->trouble.status != SRCNN_ERROR_MEMORY || tiff_fail(session, error);
}

bool libtiff_open_reading(decoding *job, srcnn_error *error)
{
    uint8_t head[11];
    reader *self = job->state = allocate(1, sizeof *self, error);
    if (!self || !read_exactly(job->file, head, sizeof head, error))
        return false;
    rewind(job->file);
    bool canon = head[8] == 'C' && head[9] == 'R' && head[10] == 2;
    tiff_session *session = &self->session;
    return tiff_open(session, job->file, "rm", error) &&
           (!is_camera_raw(session->tiff, canon) ||
            FAIL_DATA(error, "camera raw files are not supported; develop it first")) &&
           list_pages(self, job, error) && has_memory(session, error);
}

bool libtiff_read(decoding *job, srcnn_error *error)
{
    reader *self = job->state;
    tiff_session *session = &self->session;
    uint64_t place = ((const uint64_t *)self->places.data)[job->frames_read];
    bool is_in_hand = job->frames_read == 0 && session->trouble.status == SRCNN_OK &&
                      libtiff.TIFFCurrentDirOffset(session->tiff) == place;
    tiff_resume(session);
    return (is_in_hand || libtiff.TIFFSetSubDirectory(session->tiff, place) ||
            tiff_fail(session, error)) &&
           has_memory(session, error) && read_metadata(job, session->tiff, error) &&
           libtiff_read_pixels(job, session, error);
}

void libtiff_close_reading(decoding *job)
{
    reader *self = job->state;
    if (!self)
        return;
    tiff_close(&self->session);
    buffer_free(&self->places);
    free(self);
}
