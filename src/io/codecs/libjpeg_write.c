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
#include <string.h>

/* Where the linker allows it, mozjpeg may also take libjpeg's place after srcnn was built. */
#if defined __ELF__ && !defined JPEG_C_PARAM_SUPPORTED
static const unsigned JINT_COMPRESS_PROFILE = 0xE9918625;
enum { JCP_FASTEST = 0x2AEA5CB4 };
__attribute__((weak)) void jpeg_c_set_int_param(j_compress_ptr encoder, unsigned name, int value);
#define IS_MOZJPEG (jpeg_c_set_int_param != NULL)
#elif defined JPEG_C_PARAM_SUPPORTED
#define IS_MOZJPEG true
#endif

/* The widest slice has under 65536 blocks, which is the limit of a restart interval. */
enum { SLICE_HEIGHT = 32, SLICES_AT_ONCE = 64, PIXELS_WORTH_A_THREAD = 100000 };

enum { FRAME = 0xC0, MARKER_SIZE = 2, RESTART_MARKERS = 8 };

typedef struct writer {
    encoding *job;
    pool *threads;
    srcnn_image rows; /* those in hand */
    buffer header;    /* the first slice's, up to its scan's data */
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
    bool metric =
        dpi.per_inch && (fabs(remainder(dpi.x, 2.54)) + 1e-3 < fabs(remainder(dpi.x, 1)) ||
                         fmax(dpi.x, dpi.y) > 65535);
    double unit = metric ? 2.54 : fmax(1, fmax(dpi.x, dpi.y) / 65535);
    encoder->density_unit = metric ? 2 : dpi.per_inch;
    encoder->X_density = (UINT16)fmax(1, fmin(round(dpi.x / unit), 65535));
    encoder->Y_density = (UINT16)fmax(1, fmin(round(dpi.y / unit), 65535));
}

/* mozjpeg, which some systems have as their libjpeg, is progressive by default and fits its tables
 * to each file. Only its own call turns all of that off. */
static void set_baseline_defaults(j_compress_ptr encoder)
{
#ifdef IS_MOZJPEG
    if (IS_MOZJPEG)
        jpeg_c_set_int_param(encoder, JINT_COMPRESS_PROFILE, JCP_FASTEST);
#endif
    jpeg_set_defaults(encoder);
    encoder->scan_info = NULL;
    encoder->num_scans = 0;
    encoder->optimize_coding = encoder->arith_code = FALSE;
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
    set_baseline_defaults(encoder);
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

/* Among those up to the first scan's, or NULL. */
static uint8_t *find_segment(const buffer *slice, int marker)
{
    enum { HEAD = MARKER_SIZE + 2 };
    for (size_t at = MARKER_SIZE, end; at + HEAD <= slice->size && slice->data[at] == 0xFF;
         at = end) {
        uint8_t *segment = slice->data + at;
        end = at + MARKER_SIZE + load_be(segment + MARKER_SIZE, 2);
        if (segment[1] == marker && end + MARKER_SIZE <= slice->size)
            return segment;
        if (segment[1] == JPEG_SCAN)
            break;
    }
    return NULL;
}

static bool write_between(FILE *file, const uint8_t *start, const uint8_t *end, srcnn_error *error)
{
    return write_exactly(file, start, (size_t)(end - start), error);
}

static bool write_marker(FILE *file, int marker, srcnn_error *error)
{
    return write_exactly(file, (uint8_t[]){0xFF, (uint8_t)marker}, MARKER_SIZE, error);
}

/* Gives a slice the whole picture's height, and returns where its scan's data starts. That is NULL
 * unless it is baseline, with the same header as the first: no other can be joined. */
static const uint8_t *prepare_slice(writer *self, const buffer *slice, srcnn_error *error)
{
    enum { HEIGHT_IN_FRAME = 5 };
    uint8_t *frame = find_segment(slice, FRAME), *scan = find_segment(slice, JPEG_SCAN);
    if (frame && scan && find_segment(slice, JPEG_QUANTISERS)) {
        store_uint(frame + HEIGHT_IN_FRAME, 2, BIG_END, self->job->shape.height);
        size_t size = (size_t)(after_segment(scan) - slice->data);
        if (self->header.size == 0 && !buffer_append(&self->header, slice->data, size, error))
            return NULL;
        if (size == self->header.size && memcmp(slice->data, self->header.data, size) == 0)
            return slice->data + size;
    }
    error_set(error, SRCNN_ERROR_SYSTEM,
              "this libjpeg does not write baseline JPEG with fixed tables; use libjpeg-turbo, or "
              "write PNG");
    return NULL;
}

/* The first slice's header serves the whole picture, once it has the metadata. */
static bool write_header(const writer *self, const buffer *slice, const uint8_t *end,
                         srcnn_error *error)
{
    FILE *file = self->job->file;
    const uint8_t *tables = find_segment(slice, JPEG_QUANTISERS);
    return write_between(file, slice->data, tables, error) &&
           write_exactly(file, self->segments.data, self->segments.size, error) &&
           write_between(file, tables, end, error);
}

static bool write_slice(writer *self, const buffer *slice, int number, srcnn_error *error)
{
    FILE *file = self->job->file;
    const uint8_t *data = prepare_slice(self, slice, error);
    if (!data)
        return false;
    bool begun;
    if (number == 0)
        begun = write_header(self, slice, data, error);
    else
        begun = write_marker(file, JPEG_RST0 + (number - 1) % RESTART_MARKERS, error);
    return begun && write_between(file, data, slice->data + slice->size - MARKER_SIZE, error);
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
    resolution dpi = job->meta->dpi;
    if (dpi.per_inch && (fmax(dpi.x, dpi.y) > 65535 * 2.54 || fmin(dpi.x, dpi.y) < 0.5))
        note_loss(job->lost, "the resolution is lost: JPEG cannot state %g dpi", dpi.x);
    self.threads = pool_create(min_int(job->threads, min_int(useful, SLICES_AT_ONCE)), error);
    bool written = self.threads && jpeg_pack_segments(job, &self.segments, error) &&
                   write_slices(&self, error);
    for (int i = 0; i < SLICES_AT_ONCE; i++)
        buffer_free(&self.slices[i]);
    buffer_free(&self.gathered);
    buffer_free(&self.segments);
    buffer_free(&self.header);
    pool_destroy(self.threads);
    return written;
}
