/* Writes JPEG through libjpeg-turbo, on any number of threads. Each slice of rows is compressed as
 * a small file with the same tables, and restart markers join their scans into one. */
#include "base/bytes.h"
#include "base/numbers.h"
#include "base/pool.h"
#include "io/codecs/jpeg.h"

#include <jpeglib.h>

#include <jerror.h>
#include <math.h>
#include <setjmp.h>

/* The widest slice has under 65536 blocks, which is the limit of a restart interval. */
enum { SLICE_HEIGHT = 32, SLICES_AT_ONCE = 64, PIXELS_WORTH_A_THREAD = 100000 };

enum { FRAME = 0xC0, SCAN = 0xDA, QUANTISERS = 0xDB, MARKER_SIZE = 2, RESTART_MARKERS = 8 };

typedef struct writer {
    encoding *job;
    pool *threads;
    srcnn_image rows; /* those in hand */
    buffer segments, gathered, slices[SLICES_AT_ONCE];
} writer;

/* What libjpeg's callbacks need while it compresses one slice. */
typedef struct session {
    struct jpeg_error_mgr manager;
    struct jpeg_destination_mgr destination;
    jmp_buf escape;
    buffer *slice;
    srcnn_error *error;
} session;

static void give_up(j_common_ptr encoder)
{
    session *self = (session *)encoder->err;
    char message[JMSG_LENGTH_MAX];
    self->manager.format_message(encoder, message);
    if (self->manager.msg_code == JERR_OUT_OF_MEMORY)
        FAIL_MEMORY(self->error);
    else
        error_set(self->error, SRCNN_ERROR_SYSTEM, "libjpeg failed: %s", message);
    longjmp(self->escape, 1);
}

static boolean grow_slice(j_compress_ptr encoder)
{
    enum { STEP = 1 << 16 };
    session *self = (session *)encoder->err;
    self->destination.next_output_byte = buffer_extend(self->slice, STEP, self->error);
    self->destination.free_in_buffer = STEP;
    if (!self->destination.next_output_byte)
        longjmp(self->escape, 1);
    return TRUE;
}

static void begin_slice(j_compress_ptr encoder)
{
    ((session *)encoder->err)->slice->size = 0;
    grow_slice(encoder);
}

static void end_slice(j_compress_ptr encoder)
{
    ((session *)encoder->err)->slice->size -= encoder->dest->free_in_buffer;
}

/* JFIF holds whole numbers, in inches or in centimetres. */
static void set_density(j_compress_ptr encoder, resolution dpi)
{
    if (dpi.x == 0)
        return;
    bool metric = dpi.per_inch && fabs(remainder(dpi.x, 2.54)) + 1e-3 < fabs(remainder(dpi.x, 1));
    double unit = metric ? 2.54 : fmax(1, fmax(dpi.x, dpi.y) / 65535);
    encoder->density_unit = metric ? 2 : dpi.per_inch;
    encoder->X_density = (UINT16)fmax(1, fmin(round(dpi.x / unit), 65535));
    encoder->Y_density = (UINT16)fmax(1, fmin(round(dpi.y / unit), 65535));
}

static bool compress(session *self, j_compress_ptr encoder, const encoding *job,
                     const srcnn_image *rows)
{
    if (setjmp(self->escape))
        return false;
    jpeg_create_compress(encoder);
    encoder->dest = &self->destination;
    encoder->image_width = (JDIMENSION)rows->width;
    encoder->image_height = (JDIMENSION)rows->height;
    encoder->input_components = rows->channels;
    encoder->in_color_space = rows->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(encoder);
    jpeg_set_quality(encoder, job->quality, TRUE);
    jpeg_component_info *luma = encoder->comp_info;
    if (job->quality > 90) /* full chroma, by the same rule as stb's */
        luma->h_samp_factor = luma->v_samp_factor = 1;
    encoder->restart_in_rows = SLICE_HEIGHT / (DCTSIZE * luma->v_samp_factor);
    set_density(encoder, job->meta->dpi);
    jpeg_start_compress(encoder, TRUE);
    for (int y = 0; y < rows->height; y++)
        jpeg_write_scanlines(encoder, &(JSAMPROW){pixel_at(rows, 0, y)}, 1);
    jpeg_finish_compress(encoder);
    return true;
}

static bool compress_slice(void *context, int index, int thread, srcnn_error *error)
{
    (void)thread;
    writer *self = context;
    int first = index * SLICE_HEIGHT;
    srcnn_image rows =
        image_rows(&self->rows, first, min_int(SLICE_HEIGHT, self->rows.height - first));
    session calls = {.destination = {.init_destination = begin_slice,
                                     .empty_output_buffer = grow_slice,
                                     .term_destination = end_slice},
                     .slice = &self->slices[index],
                     .error = error};
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&calls.manager)};
    calls.manager.error_exit = give_up;
    bool done = compress(&calls, &encoder, self->job, &rows);
    jpeg_destroy_compress(&encoder);
    return done;
}

static uint8_t *after_segment(uint8_t *segment)
{
    return segment + MARKER_SIZE + load_be(segment + MARKER_SIZE, 2);
}

static uint8_t *find_segment(const buffer *slice, int marker)
{
    uint8_t *segment = slice->data + MARKER_SIZE;
    while (segment[1] != marker)
        segment = after_segment(segment);
    return segment;
}

static bool write_between(FILE *file, const uint8_t *start, const uint8_t *end, srcnn_error *error)
{
    return write_exactly(file, start, (size_t)(end - start), error);
}

static bool write_marker(FILE *file, int marker, srcnn_error *error)
{
    return write_exactly(file, (uint8_t[]){0xFF, (uint8_t)marker}, MARKER_SIZE, error);
}

/* The first slice's header serves the whole picture, once it has the height and the metadata. */
static bool write_header(const writer *self, const buffer *slice, srcnn_error *error)
{
    enum { HEIGHT_IN_FRAME = 5 };
    FILE *file = self->job->file;
    store_uint(find_segment(slice, FRAME) + HEIGHT_IN_FRAME, 2, BIG_END, self->job->shape.height);
    const uint8_t *tables = find_segment(slice, QUANTISERS);
    return write_between(file, slice->data, tables, error) &&
           write_exactly(file, self->segments.data, self->segments.size, error) &&
           write_between(file, tables, after_segment(find_segment(slice, SCAN)), error);
}

static bool write_slice(const writer *self, const buffer *slice, int number, srcnn_error *error)
{
    FILE *file = self->job->file;
    bool begun = number == 0
                     ? write_header(self, slice, error)
                     : write_marker(file, JPEG_RST0 + (number - 1) % RESTART_MARKERS, error);
    return begun && write_between(file, after_segment(find_segment(slice, SCAN)),
                                  slice->data + slice->size - MARKER_SIZE, error);
}

/* Takes whole slices where they lie, or copies one together where a band's edge divides it. */
static bool take_slices(writer *self, int rows_left, srcnn_error *error)
{
    encoding *job = self->job;
    if (!encoding_fetch(job, error))
        return false;
    int ready = min_int(job->unread.height, SLICES_AT_ONCE * SLICE_HEIGHT);
    if (ready < rows_left)
        ready -= ready % SLICE_HEIGHT;
    if (ready > 0)
        return encoding_next_rows(job, ready, &self->rows, error);
    self->rows = job->shape;
    self->rows.height = min_int(SLICE_HEIGHT, rows_left);
    return encoding_gather(job, &self->rows, &self->gathered, error);
}

static bool write_slices(writer *self, srcnn_error *error)
{
    for (int y = 0, height = self->job->shape.height; y < height; y += self->rows.height) {
        if (!take_slices(self, height - y, error))
            return false;
        int count = divide_up(self->rows.height, SLICE_HEIGHT);
        if (!pool_run(self->threads, count, compress_slice, self, error))
            return false;
        for (int i = 0; i < count; i++)
            if (!write_slice(self, &self->slices[i], y / SLICE_HEIGHT + i, error))
                return false;
    }
    return write_marker(self->job->file, JPEG_EOI, error);
}

bool libjpeg_write(encoding *job, srcnn_error *error)
{
    int useful = (int)((int64_t)job->shape.width * job->shape.height / PIXELS_WORTH_A_THREAD) + 1;
    writer self = {.job = job};
    self.threads = pool_create(min_int(job->threads, min_int(useful, SLICES_AT_ONCE)), error);
    bool written = self.threads && jpeg_pack_segments(job, &self.segments, error) &&
                   write_slices(&self, error);
    for (int i = 0; i < SLICES_AT_ONCE; i++)
        buffer_free(&self.slices[i]);
    buffer_free(&self.gathered);
    buffer_free(&self.segments);
    pool_destroy(self.threads);
    return written;
}
