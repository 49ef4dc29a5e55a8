/* Puts metadata into a JPEG's segments. libjpeg's own calls do not serve, since the file is joined
 * from slices that it compresses apart. */
#include "base/bytes.h"
#include "io/codecs/jpeg.h"
#include "io/metadata/exif.h"

#include <assert.h>

bool jpeg_append_segment(buffer *segments, int marker, const void *prefix, size_t prefix_size,
                         const void *bytes, size_t size, srcnn_error *error)
{
    assert(prefix_size + size <= JPEG_MAX_PAYLOAD);
    uint8_t head[4] = {0xFF, (uint8_t)marker};
    store_uint(head + 2, 2, BIG_END, 2 + prefix_size + size);
    return buffer_append(segments, head, sizeof head, error) &&
           buffer_append(segments, prefix, prefix_size, error) &&
           buffer_append(segments, bytes, size, error);
}

static bool fits(const encoding *job, const buffer *block, size_t room, const char *name)
{
    if (block->size > room)
        note_loss(job->lost, "%s is lost: it has %zu bytes, and JPEG has room for %zu", name,
                  block->size, room);
    return block->size > 0 && block->size <= room;
}

static bool pack_block(const encoding *job, const buffer *block, const char *name,
                       const char *prefix, size_t prefix_size, buffer *segments, srcnn_error *error)
{
    return !fits(job, block, JPEG_MAX_PAYLOAD - prefix_size, name) ||
           jpeg_append_segment(segments, JPEG_APP1, prefix, prefix_size, block->data, block->size,
                               error);
}

static bool pack_profile(const encoding *job, buffer *segments, srcnn_error *error)
{
    uint8_t prefix[sizeof JPEG_ICC_PREFIX + 2] = JPEG_ICC_PREFIX; /* then: this part, of how many */
    const size_t room = JPEG_MAX_PAYLOAD - sizeof prefix;
    const buffer *icc = &job->meta->icc;
    if (!fits(job, icc, 255 * room, "the colour profile"))
        return true;
    prefix[sizeof prefix - 1] = (uint8_t)((icc->size + room - 1) / room);
    for (size_t at = 0; at < icc->size; at += room) {
        prefix[sizeof prefix - 2]++;
        size_t size = icc->size - at < room ? icc->size - at : room;
        if (!jpeg_append_segment(segments, JPEG_APP2, prefix, sizeof prefix, icc->data + at, size,
                                 error))
            return false;
    }
    return true;
}

bool jpeg_pack_segments(const encoding *job, buffer *segments, srcnn_error *error)
{
    const metadata *meta = job->meta;
    return pack_block(job, &meta->exif, "EXIF", EXIF_PREFIX, sizeof EXIF_PREFIX, segments, error) &&
           pack_block(job, &meta->xmp, "XMP", JPEG_XMP_PREFIX, sizeof JPEG_XMP_PREFIX, segments,
                      error) &&
           pack_profile(job, segments, error) &&
           buffer_append(segments, meta->extras.data, meta->extras.size, error);
}
