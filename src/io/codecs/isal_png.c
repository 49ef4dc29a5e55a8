/* Writes PNG band by band. Runs of rows are filtered and deflated apart from each other, on any
 * number of threads, and join into one stream because each ends on a whole byte. */
#include "base/bytes.h"
#include "base/numbers.h"
#include "base/pool.h"
#include "io/changes.h"
#include "io/codecs/png_file.h"
#include "io/colour/space.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUN_BYTES = 1 << 19,
    FEWEST_RUNS_AT_ONCE = 8,
    RUNS_AT_ONCE = 32,
    PAETH = 4,
    ADLER_MODULUS = 65521
};

#define ZLIB_HEADER "\x78\x01"
enum { ZLIB_HEADER_SIZE = 2, ZLIB_ENDING_SIZE = 6 };

typedef struct run {
    buffer filtered, packed, workspace;
    uint32_t adler;
} run;

typedef struct writer {
    encoding *job;
    pool *threads;
    srcnn_image rows; /* those in hand, big-endian */
    int run_height;
    uint8_t *row_above;
    uint32_t adler;
    run runs[RUNS_AT_ONCE];

    changes frames;
    uint32_t sequence; /* the number of an animation's next chunk */
    double behind;
} writer;

static bool write_chunk(FILE *file, const char *type, const void *prefix, size_t prefix_size,
                        const void *bytes, size_t size, srcnn_error *error)
{
    uint8_t length[4], checksum[4];
    store_uint(length, 4, BIG_END, prefix_size + size);
    uint32_t sum =
        png_checksum(png_checksum(png_checksum(0, type, 4), prefix, prefix_size), bytes, size);
    store_uint(checksum, 4, BIG_END, sum);
    return write_exactly(file, length, 4, error) && write_exactly(file, type, 4, error) &&
           write_exactly(file, prefix, prefix_size, error) &&
           write_exactly(file, bytes, size, error) && write_exactly(file, checksum, 4, error);
}

static bool write_numbered(writer *self, const char *type, const void *bytes, size_t size,
                           srcnn_error *error)
{
    uint8_t number[PNG_SEQUENCE_SIZE];
    store_uint(number, sizeof number, BIG_END, self->sequence++);
    return write_chunk(self->job->file, type, number, sizeof number, bytes, size, error);
}

static bool write_packed(writer *self, const void *bytes, size_t size, srcnn_error *error)
{
    if (self->job->frames_written > 0)
        return write_numbered(self, "fdAT", bytes, size, error);
    return write_chunk(self->job->file, "IDAT", NULL, 0, bytes, size, error);
}

/* Makes raw deflate blocks that others may follow.
 *
 * A stream with no history makes ISA-L 2.30 hash that stream's address, and reruns then differ. So
 * the first byte is a stored block, and the history of the rest. */
static bool deflate_into(run *self, const buffer *plain, srcnn_error *error)
{
    const uint8_t first_block[] = {0, 1, 0, 0xFE, 0xFF, plain->data[0]};
    struct isal_zstream *stream =
        buffer_scratch(&self->workspace, sizeof *stream + ISAL_DEF_LVL1_DEFAULT, error);
    size_t room = plain->size + plain->size / 8 + 1024;
    if (!stream || !buffer_scratch(&self->packed, sizeof first_block + room, error))
        return false;
    memcpy(self->packed.data, first_block, sizeof first_block);

    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = (uint8_t *)(stream + 1);
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->flush = SYNC_FLUSH;
    stream->next_in = plain->data + 1;
    stream->avail_in = (uint32_t)plain->size - 1;
    stream->next_out = self->packed.data + sizeof first_block;
    stream->avail_out = (uint32_t)room;
    int code = isal_deflate_set_dict(stream, plain->data, 1);
    if (code == COMP_OK)
        code = isal_deflate(stream);
    self->packed.size = sizeof first_block + stream->total_out;
    self->adler = isal_adler32(1, plain->data, plain->size);
    return (code == COMP_OK && stream->avail_out > 0) ||
           FAIL(error, SRCNN_ERROR_SYSTEM, "ISA-L failed with code %d", code);
}

/* An empty last block, and the checksum. */
static void end_zlib(uint8_t ending[ZLIB_ENDING_SIZE], uint32_t adler)
{
    ending[0] = 0x03;
    ending[1] = 0x00;
    store_uint(ending + 2, 4, BIG_END, adler);
}

/* In 16-bit arithmetic and without branches, so that it vectorises. */
static void filter_row(const uint8_t *row, const uint8_t *above, size_t size, size_t pixel_size,
                       uint8_t *restrict filtered)
{
    for (size_t i = 0; i < pixel_size; i++)
        filtered[i] = (uint8_t)(row[i] - above[i]);
    for (size_t i = pixel_size; i < size; i++) {
        int16_t left = row[i - pixel_size], up = above[i], corner = above[i - pixel_size];
        int16_t down = (int16_t)(up - corner), across = (int16_t)(left - corner),
                both = (int16_t)(down + across);
        int16_t off_left = (int16_t)abs(down), off_up = (int16_t)abs(across),
                off_corner = (int16_t)abs(both);
        int16_t other = off_up <= off_corner ? up : corner;
        int16_t off_other = off_up <= off_corner ? off_up : off_corner;
        filtered[i] = (uint8_t)(row[i] - (off_left <= off_other ? left : other));
    }
}

static bool pack_run(void *context, int index, int thread, srcnn_error *error)
{
    (void)thread;
    writer *self = context;
    run *part = &self->runs[index];
    size_t size = row_bytes(&self->rows);
    int first = index * self->run_height,
        end = min_int(first + self->run_height, self->rows.height);
    part->filtered.size = 0;
    uint8_t *next = buffer_extend(&part->filtered, (1 + size) * (end - first), error);
    if (!next)
        return false;
    for (int y = first; y < end; y++, next += size) {
        *next++ = PAETH;
        filter_row(pixel_at(&self->rows, 0, y),
                   y > 0 ? pixel_at(&self->rows, 0, y - 1) : self->row_above, size,
                   pixel_bytes(&self->rows), next);
    }
    return deflate_into(part, &part->filtered, error);
}

/* The checksum of two texts in a row, from that of each. */
static uint32_t join_adler(uint32_t first, uint32_t second, uint64_t second_size)
{
    uint64_t carried = (first & 0xFFFF) + ADLER_MODULUS - 1;
    uint64_t low = carried + (second & 0xFFFF);
    uint64_t high = (first >> 16) + (second >> 16) + second_size * carried;
    return (uint32_t)(high % ADLER_MODULUS << 16 | low % ADLER_MODULUS);
}

static void swap_rows(const srcnn_image *rows)
{
    for (int y = 0; rows->sample == SRCNN_U16 && y < rows->height; y++)
        swap_with_big_endian(pixel_at(rows, 0, y), row_bytes(rows) / 2);
}

static bool write_rows(writer *self, srcnn_error *error)
{
    const srcnn_image *rows = &self->rows;
    swap_rows(rows);
    int count = divide_up(rows->height, self->run_height);
    if (!pool_run(self->threads, count, pack_run, self, error))
        return false;
    memcpy(self->row_above, pixel_at(rows, 0, rows->height - 1), row_bytes(rows));
    for (const run *part = self->runs; part < self->runs + count; part++) {
        self->adler = join_adler(self->adler, part->adler, part->filtered.size);
        if (!write_packed(self, part->packed.data, part->packed.size, error))
            return false;
    }
    return true;
}

static bool write_pixels(writer *self, encoding *from, srcnn_error *error)
{
    memset(self->row_above, 0, row_bytes(&from->shape));
    self->adler = 1;
    if (!write_packed(self, ZLIB_HEADER, ZLIB_HEADER_SIZE, error))
        return false;
    int runs = clamp_int(self->job->threads, FEWEST_RUNS_AT_ONCE, RUNS_AT_ONCE);
    for (int y = 0; y < from->shape.height; y += self->rows.height)
        if (!encoding_next_rows(from, runs * self->run_height, &self->rows, error) ||
            !write_rows(self, error))
            return false;
    uint8_t ending[ZLIB_ENDING_SIZE];
    end_zlib(ending, self->adler);
    return write_packed(self, ending, sizeof ending, error);
}

/* Each of a delay's two numbers has 16 bits. */
static rational short_delay(writer *self, rational delay)
{
    if (delay.numerator <= UINT16_MAX && delay.denominator <= UINT16_MAX)
        return delay;
    int ticks = (double)delay.numerator / delay.denominator < 65 ? 1000 : 1;
    return (rational){(int)delay_in_ticks(delay, ticks, UINT16_MAX, &self->behind), ticks};
}

static bool write_frame_control(writer *self, rect area, srcnn_error *error)
{
    uint8_t data[PNG_CONTROL_SIZE] = {0};
    rational delay = short_delay(self, self->job->delay);
    store_uint(data + FCTL_WIDTH, 4, BIG_END, area.width);
    store_uint(data + FCTL_HEIGHT, 4, BIG_END, area.height);
    store_uint(data + FCTL_X, 4, BIG_END, area.x);
    store_uint(data + FCTL_Y, 4, BIG_END, area.y);
    store_uint(data + FCTL_DELAY, 2, BIG_END, delay.numerator);
    store_uint(data + FCTL_DELAY + 2, 2, BIG_END, delay.denominator);
    return write_numbered(self, "fcTL", data + PNG_SEQUENCE_SIZE, sizeof data - PNG_SEQUENCE_SIZE,
                          error);
}

static bool write_changes(writer *self, srcnn_error *error)
{
    changes *frames = &self->frames;
    if (!changes_gather(frames, self->job, error))
        return false;
    srcnn_image part = image_crop(&frames->now, frames->area);
    if (!write_frame_control(self, frames->area, error) ||
        !write_pixels(self, &(encoding){.shape = part, .unread = part}, error))
        return false;
    swap_rows(&part); /* back again, to be compared with the next frame */
    return true;
}

static bool write_animation_control(const encoding *job, srcnn_error *error)
{
    uint8_t data[8];
    store_uint(data, 4, BIG_END, job->frames->count);
    store_uint(data + 4, 4, BIG_END, job->frames->plays);
    return job->frames->kind != ANIMATION ||
           write_chunk(job->file, "acTL", NULL, 0, data, sizeof data, error);
}

/* A PNG's own tags are among its extras. HDR from another format has none. */
static bool write_codes(FILE *file, const metadata *meta, srcnn_error *error)
{
    cicp codes;
    if (meta->extras.size > 0 || !codes_of_tags(meta, &codes))
        return true;
    uint8_t data[] = {codes.primaries, codes.transfer, 0, true};
    return write_chunk(file, "cICP", NULL, 0, data, sizeof data, error);
}

static bool write_resolution(FILE *file, resolution dpi, srcnn_error *error)
{
    uint8_t data[9] = {[8] = dpi.per_inch};
    store_uint(data, 4, BIG_END, dpi.per_inch ? per_metre_from_dpi(dpi.x) : (uint32_t)dpi.x);
    store_uint(data + 4, 4, BIG_END, dpi.per_inch ? per_metre_from_dpi(dpi.y) : (uint32_t)dpi.y);
    return dpi.x == 0 || write_chunk(file, "pHYs", NULL, 0, data, sizeof data, error);
}

/* A block of metadata, if there is one. */
static bool write_block(FILE *file, const char *type, const char *prefix, size_t prefix_size,
                        const buffer *block, srcnn_error *error)
{
    return block->size == 0 ||
           write_chunk(file, type, prefix, prefix_size, block->data, block->size, error);
}

static bool write_profile(FILE *file, const buffer *profile, run *part, srcnn_error *error)
{
    static const char prefix[] = "ICC profile\0\0" ZLIB_HEADER;
    if (profile->size == 0)
        return true;
    if (!deflate_into(part, profile, error))
        return false;
    uint8_t ending[ZLIB_ENDING_SIZE];
    end_zlib(ending, part->adler);
    return buffer_append(&part->packed, ending, sizeof ending, error) &&
           write_block(file, "iCCP", prefix, sizeof prefix - 1, &part->packed, error);
}

static bool write_header(writer *self, srcnn_error *error)
{
    static const char xmp_prefix[] = PNG_XMP_KEY "\0\0\0\0";
    const srcnn_image *shape = &self->job->shape;
    const metadata *meta = self->job->meta;
    FILE *file = self->job->file;
    uint8_t header[PNG_HEADER_SIZE] = {0};
    store_uint(header, 4, BIG_END, shape->width);
    store_uint(header + 4, 4, BIG_END, shape->height);
    header[8] = (uint8_t)(8 * sample_bytes(shape->sample));
    header[9] = (shape->channels >= 3 ? PNG_IS_COLOUR : 0) | (has_alpha(shape) ? PNG_IS_ALPHA : 0);
    return write_exactly(file, PNG_MAGIC, PNG_MAGIC_SIZE, error) &&
           write_chunk(file, "IHDR", NULL, 0, header, sizeof header, error) &&
           write_animation_control(self->job, error) && write_codes(file, meta, error) &&
           write_profile(file, &meta->icc, self->runs, error) &&
           write_resolution(file, meta->dpi, error) &&
           write_block(file, "eXIf", NULL, 0, &meta->exif, error) &&
           write_block(file, "iTXt", xmp_prefix, sizeof xmp_prefix, &meta->xmp, error) &&
           write_exactly(file, meta->extras.data, meta->extras.size, error);
}

bool isal_open_png(encoding *job, srcnn_error *error)
{
    size_t size = row_bytes(&job->shape);
    writer *self = job->state = allocate(1, sizeof *self, error);
    if (!self)
        return false;
    self->job = job;
    self->run_height = max_int(1, (int)(RUN_BYTES / size));
    self->row_above = allocate(size, 1, error);
    self->threads =
        pool_create(min_int(job->threads, divide_up(job->shape.height, self->run_height)), error);
    return self->row_above && self->threads;
}

bool isal_write_png(encoding *job, srcnn_error *error)
{
    writer *self = job->state;
    if (job->frames_written == 0 && !write_header(self, error))
        return false;
    if (job->frames->kind == ANIMATION)
        return write_changes(self, error);
    return write_pixels(self, job, error);
}

bool isal_finish_png(encoding *job, srcnn_error *error)
{
    return write_chunk(job->file, "IEND", NULL, 0, NULL, 0, error);
}

void isal_close_png(encoding *job)
{
    writer *self = job->state;
    if (!self)
        return;
    for (run *part = self->runs; part < self->runs + RUNS_AT_ONCE; part++) {
        buffer_free(&part->filtered);
        buffer_free(&part->packed);
        buffer_free(&part->workspace);
    }
    changes_free(&self->frames);
    pool_destroy(self->threads);
    free(self->row_above);
    free(self);
}
