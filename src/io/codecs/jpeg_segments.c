/* Reads what a JPEG's segments say about its picture. */
#include "base/numbers.h"
#include "io/codecs/jpeg.h"
#include "io/metadata/exif.h"
#include "io/metadata/ifd.h"

#include <math.h>
#include <string.h>

enum { QUANTISATION = 0xDB, SCAN = 0xDA, END = 0xD9, MAX_ICC_PARTS = 256 };

typedef struct reader {
    decoding *job;
    metadata *meta;
    jpeg_frame *frame;
    buffer payload;
    buffer icc_parts[MAX_ICC_PARTS]; /* they may come in any order */
    int table_sums[4];
} reader;

/* The part of a payload that is still to be read. */
typedef struct rest {
    const uint8_t *bytes;
    size_t size;
} rest;

static void skip(rest *self, size_t size)
{
    size = size < self->size ? size : self->size;
    self->bytes += size;
    self->size -= size;
}

/* Takes `prefix` and its NUL, if the payload starts with them. */
static bool take(rest *self, const char *prefix)
{
    size_t size = strlen(prefix) + 1;
    bool found = self->size >= size && memcmp(self->bytes, prefix, size) == 0;
    skip(self, found ? size : 0);
    return found;
}

static void read_tables(reader *self, rest tables)
{
    while (tables.size > 0) {
        int size = tables.bytes[0] >> 4 ? 2 : 1, *sum = &self->table_sums[tables.bytes[0] & 3];
        skip(&tables, 1);
        *sum = 0;
        for (int i = 0; i < 64 && tables.size >= (size_t)size; i++, skip(&tables, size))
            *sum += (int)load_be(tables.bytes, size);
    }
}

/* libjpeg's quality scales the standard's example table. Any other table gets the quality at which
 * that one would be as coarse on average. */
static int quality_of(int table_sum)
{
    const double example_sum = 3688;
    double percent = 100 * table_sum / example_sum;
    return clamp_int((int)lround(percent > 100 ? 5000 / percent : 100 - percent / 2), 1, 100);
}

/* Of Photoshop's resources only the IPTC record still holds; the others describe the old pixels. */
static bool keep_iptc(metadata *meta, rest resources, srcnn_error *error)
{
    static const char prefix[] = "Photoshop 3.0";
    enum { ID = 4, NAME = 6, IPTC = 0x404 };
    while (resources.size > NAME && memcmp(resources.bytes, "8BIM", 4) == 0) {
        size_t head = NAME + (size_t)round_up(1 + resources.bytes[NAME], 2) + 4;
        size_t size =
            head <= resources.size ? head + load_be(resources.bytes + head - 4, 4) : SIZE_MAX;
        if (size > resources.size)
            break;
        if (load_be(resources.bytes + ID, 2) == IPTC) {
            meta->extras_name = "IPTC record is";
            return jpeg_append_segment(&meta->extras, JPEG_APP13, prefix, sizeof prefix,
                                       resources.bytes, size + (size % 2 && size < resources.size),
                                       error);
        }
        skip(&resources, size + size % 2);
    }
    return true;
}

/* Cameras list previews here too, which are no loss. */
static bool has_further_pictures(rest index)
{
    enum { LIST = 0xB002, ENTRY_SIZE = 16, PREVIEW_CLASS = 1 };
    buffer block = {.data = (uint8_t *)index.bytes, .size = index.size};
    ifd first = ifd_first(&block);
    ifd_field list = ifd_find(&first, LIST);
    for (size_t at = ENTRY_SIZE; at + ENTRY_SIZE <= list.size; at += ENTRY_SIZE)
        if ((load_uint(list.bytes + at, 4, first.order) >> 16 & 0xFF) != PREVIEW_CLASS)
            return true;
    return false;
}

static bool is_frame(int marker)
{
    return marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
}

static bool read_application(reader *self, int marker, rest data, srcnn_error *error)
{
    metadata *meta = self->meta;
    if (marker == JPEG_APP0 && take(&data, "JFIF") && data.size >= 7)
        meta->dpi = resolution_in_unit(load_be(data.bytes + 3, 2), load_be(data.bytes + 5, 2),
                                       data.bytes[2] + TIFF_NO_UNIT);
    else if (marker == JPEG_APP1 && take(&data, "Exif") && data.size > 0)
        return exif_adopt(meta, data.bytes + 1, data.size - 1, error);
    else if (marker == JPEG_APP1 && take(&data, JPEG_XMP_PREFIX) && meta->xmp.size == 0)
        return buffer_append(&meta->xmp, data.bytes, data.size, error);
    else if (marker == JPEG_APP1 && take(&data, "http://ns.adobe.com/xmp/extension/"))
        note_loss(self->job->lost, "the extension of the XMP is lost");
    else if (marker == JPEG_APP2 && take(&data, JPEG_ICC_PREFIX) && data.size > 2)
        return self->icc_parts[data.bytes[0]].size > 0 ||
               buffer_append(&self->icc_parts[data.bytes[0]], data.bytes + 2, data.size - 2, error);
    else if (marker == JPEG_APP2 && take(&data, "MPF") && has_further_pictures(data))
        note_loss(self->job->lost,
                  "only the first of several pictures was read; another may be a gain map for HDR");
    else if (marker == JPEG_APP13 && take(&data, "Photoshop 3.0"))
        return keep_iptc(meta, data, error);
    return true;
}

static bool read_segment(reader *self, int marker, int *luma_table, srcnn_error *error)
{
    rest data = {self->payload.data, self->payload.size};
    if (marker == QUANTISATION) {
        read_tables(self, data);
    } else if (is_frame(marker) && data.size >= 9 && !self->frame->marker) {
        *self->frame = (jpeg_frame){marker, data.bytes[0], (int)load_be(data.bytes + 3, 2),
                                    (int)load_be(data.bytes + 1, 2), data.bytes[5]};
        *luma_table = data.bytes[8] & 3;
    } else if (marker == JPEG_COMMENT) {
        return jpeg_append_segment(&self->meta->extras, marker, NULL, 0, data.bytes, data.size,
                                   error);
    }
    return read_application(self, marker, data, error);
}

/* Passes over padding, and over the markers that have no segment. */
static int next_marker(FILE *file)
{
    for (int last = 0, byte = getc(file); byte != EOF; last = byte, byte = getc(file))
        if (last == 0xFF && byte != 0xFF && byte > 1 && (byte < 0xD0 || byte >= END))
            return byte;
    return EOF;
}

static bool read_all(reader *self, srcnn_error *error)
{
    FILE *file = self->job->file;
    int luma_table = 0;
    for (int marker = next_marker(file); marker != SCAN && marker != END;
         marker = next_marker(file)) {
        uint8_t length[2];
        if (!read_exactly(file, length, sizeof length, error))
            return false;
        size_t size = (size_t)max_int((int)load_be(length, 2), 2) - 2;
        self->payload.size = 0;
        void *room = buffer_extend(&self->payload, size, error);
        if (!room || !read_exactly(file, room, size, error) ||
            !read_segment(self, marker, &luma_table, error))
            return false;
    }
    self->job->result->jpeg_quality = quality_of(self->table_sums[luma_table]);
    return self->frame->marker || FAIL_DATA(error, "the JPEG is damaged: it has no frame header");
}

bool jpeg_read_segments(decoding *job, jpeg_frame *frame, srcnn_error *error)
{
    reader self = {.job = job, .meta = &job->result->meta, .frame = frame};
    bool sound = read_all(&self, error);
    for (buffer *part = self.icc_parts; part < self.icc_parts + MAX_ICC_PARTS; part++) {
        sound = sound && buffer_append(&self.meta->icc, part->data, part->size, error);
        buffer_free(part);
    }
    buffer_free(&self.payload);
    return sound;
}
