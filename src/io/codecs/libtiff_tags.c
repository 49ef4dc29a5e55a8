/* Puts metadata into a TIFF's tags. */
#include "io/codecs/libtiff.h"
#include "io/metadata/exif.h"
#include "io/metadata/ifd.h"
#include "io/metadata/tiff_tags.h"

/* libtiff writes only the tags that it has been told of. */
static const TIFFField *introduce(TIFF *tiff, int tag, int type)
{
    static char name[] = "Carried";
    const TIFFField *known = libtiff.TIFFFindField(tiff, (uint32_t)tag, TIFF_ANY);
    if (known)
        return known;
    TIFFFieldInfo form = {.field_tag = (ttag_t)tag,
                          .field_readcount = TIFF_VARIABLE2,
                          .field_writecount = TIFF_VARIABLE2,
                          .field_type = (TIFFDataType)type,
                          .field_bit = FIELD_CUSTOM,
                          .field_oktochange = true,
                          .field_passcount = true,
                          .field_name = name};
    libtiff.TIFFMergeFieldInfo(tiff, &form, 1);
    return libtiff.TIFFFindField(tiff, (uint32_t)tag, TIFF_ANY);
}

/* In this machine's byte order, and with a NUL after it. */
static bool copy_value(const ifd_field *field, buffer *value, srcnn_error *error)
{
    int size = ifd_type_size(field->type);
    uint8_t *bytes = buffer_scratch(value, field->size + 1, error);
    if (!bytes)
        return false;
    for (size_t at = 0; at < field->size; at += size)
        store_uint(bytes + at, size, LITTLE_END, load_uint(field->bytes + at, size, field->order));
    bytes[field->size] = 0;
    return true;
}

static bool set_value(TIFF *tiff, int tag, const ifd_field *field, const buffer *value)
{
    bool is_plain =
        field->type <= IFD_LONG || field->type == TIFF_UNDEFINED || field->type == IFD_DOUBLE;
    const TIFFField *form = is_plain ? introduce(tiff, tag, field->type) : NULL;
    if (!form || (int)libtiff.TIFFFieldDataType(form) != field->type)
        return false;
    if (libtiff.TIFFFieldPassCount(form))
        return libtiff.TIFFSetField(tiff, (uint32_t)tag, (uint32_t)field->count, value->data);
    return field->type == IFD_ASCII && libtiff.TIFFSetField(tiff, (uint32_t)tag, value->data);
}

static bool copy_tags(encoding *job, tiff_session *to, buffer block, tag_kind wanted,
                      srcnn_error *error)
{
    ifd first = ifd_first(&block);
    buffer value = {0};
    bool sound = true;
    for (int i = 0; sound && i < first.count; i++) {
        int tag = ifd_tag_at(&first, i);
        ifd_field field = ifd_find(&first, tag);
        if (kind_of_tag(tag) == TAG_SETTLED || !field.entry)
            continue;
        sound = copy_value(&field, &value, error);
        if (sound && !(kind_of_tag(tag) == wanted && set_value(to->tiff, tag, &field, &value)))
            note_lost_tag(job->lost, tag);
    }
    buffer_free(&value);
    return sound && (to->trouble.status != SRCNN_ERROR_MEMORY || tiff_fail(to, error));
}

/* EXIF is itself a TIFF file. Laid over the start of ours, all its offsets hold as they are. */
static bool lay_exif(encoding *job, const tiff_session *to, srcnn_error *error)
{
    buffer exif = job->meta->exif;
    ifd first = ifd_first(&exif), details = ifd_child(&first, EXIF_DETAILS),
        gps = ifd_child(&first, EXIF_GPS);
    if (!details.at && !gps.at)
        return true;
    if (job->frames_written > 0) {
        note_loss(job->lost, "EXIF's details are lost on pages after the first");
        return true;
    }
    if (libtiff.TIFFIsBigTIFF(to->tiff)) {
        note_loss(job->lost, "EXIF's details are lost in a TIFF of over 4 GB");
        return true;
    }
    if (details.at)
        libtiff.TIFFSetField(to->tiff, TIFFTAG_EXIFIFD, (uint64_t)details.at);
    if (gps.at)
        libtiff.TIFFSetField(to->tiff, TIFFTAG_GPSIFD, (uint64_t)gps.at);
    return write_exactly(to->file, exif.data + IFD_HEADER_SIZE, exif.size - IFD_HEADER_SIZE, error);
}

bool libtiff_write_tags(encoding *job, tiff_session *to, srcnn_error *error)
{
    const metadata *meta = job->meta;
    TIFF *tiff = to->tiff;
    if (meta->dpi.x > 0) {
        libtiff.TIFFSetField(tiff, TIFFTAG_XRESOLUTION, meta->dpi.x);
        libtiff.TIFFSetField(tiff, TIFFTAG_YRESOLUTION, meta->dpi.y);
        libtiff.TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT,
                             meta->dpi.per_inch ? TIFF_INCH : TIFF_NO_UNIT);
    }
    if (meta->icc.size > 0)
        libtiff.TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)meta->icc.size, meta->icc.data);
    if (meta->xmp.size > 0)
        libtiff.TIFFSetField(tiff, TIFFTAG_XMLPACKET, (uint32_t)meta->xmp.size, meta->xmp.data);
    return copy_tags(job, to, meta->exif, TAG_DESCRIPTIVE, error) &&
           copy_tags(job, to, meta->extras, TAG_GEOGRAPHIC, error) && lay_exif(job, to, error);
}
