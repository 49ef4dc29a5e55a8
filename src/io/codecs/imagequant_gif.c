/* Writes GIF. One palette serves every frame, so what each changes waits in a temporary file until
 * the last has been seen. */
#include "base/bytes.h"
#include "base/numbers.h"
#include "io/changes.h"
#include "io/codecs/libgif.h"
#include "io/colour/palette.h"

#include <stdlib.h>

typedef struct waiting_frame {
    rect changed;
    rect vanishing; /* by the next frame. Only clearing after a frame can take a pixel away */
    int hundredths;
} waiting_frame;

typedef struct writer {
    changes frames;
    palette colours;
    waiting_frame *waiting;
    FILE *spool;
    buffer pixels; /* RGBA, on their way to or from the spool */
    double behind;

    GifFileType *encoder;
    srcnn_error trouble;       /* with the file, which giflib does not always pass on */
    srcnn_image wanted, shown; /* indices: those of the frame, and those on a viewer's canvas */
    buffer wanted_storage, shown_storage;
    rect cleared; /* after the frame before */
    GifPixelType line[UINT16_MAX];
} writer;

bool gif_open_writing(encoding *job, srcnn_error *error)
{
    writer *self = job->state = allocate(1, sizeof *self, error);
    if (!self || !load_libgif(error) || !palette_open(&self->colours, error))
        return false;
    self->waiting = allocate((size_t)job->frames->count, sizeof *self->waiting, error);
    self->spool = self->waiting ? scratch_open(error) : NULL;
    return self->spool;
}

static bool is_visible(const srcnn_image *image, int x, int y)
{
    return !has_alpha(image) ||
           ((const uint8_t *)pixel_at(image, x, y))[image->channels - 1] >= 128;
}

/* Returns the area in which pixels have gone. */
static rect take_changes(const changes *frames, const srcnn_image *to)
{
    rect area = frames->area, gone = {0};
    int green = frames->now.channels < 3 ? 0 : 1, blue = 2 * green;
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            const uint8_t *from = pixel_at(&frames->now, x, y);
            bool visible = is_visible(&frames->now, x, y);
            uint8_t opaque[] = {from[0], from[green], from[blue], UINT8_MAX}, clear[4] = {0};
            memcpy(pixel_at(to, x - area.x, y - area.y), visible ? opaque : clear, 4);
            if (!visible && frames->before.pixels && is_visible(&frames->before, x, y))
                gone = rect_around(gone, (rect){x, y, 1, 1});
        }
    }
    return gone;
}

static int hundredths_of(writer *self, const encoding *job)
{
    enum { LEAST = 2 }; /* browsers take ten for anything up to one */
    int hundredths = (int)delay_in_ticks(job->delay, 100, UINT16_MAX, &self->behind);
    if (hundredths >= LEAST || 100.0 * job->delay.numerator <= job->delay.denominator)
        return hundredths;
    note_loss(job->lost, "the animation was slowed to 50 frames a second, the most for GIF");
    return LEAST;
}

static bool place_pixels(writer *self, rect area, srcnn_image *pixels, srcnn_error *error)
{
    *pixels = (srcnn_image){.width = area.width, .height = area.height, .channels = 4};
    return image_place(pixels, &self->pixels, error);
}

bool gif_write(encoding *job, srcnn_error *error)
{
    writer *self = job->state;
    waiting_frame *frame = &self->waiting[job->frames_written];
    srcnn_image pixels;
    if (!changes_gather(&self->frames, job, error) ||
        !place_pixels(self, self->frames.area, &pixels, error))
        return false;
    *frame = (waiting_frame){.changed = self->frames.area, .hundredths = hundredths_of(self, job)};
    rect gone = take_changes(&self->frames, &pixels);
    if (job->frames_written > 0)
        frame[-1].vanishing = gone;
    return palette_count(&self->colours, &pixels, error) &&
           (write_exactly(self->spool, pixels.pixels, image_bytes(&pixels), error) ||
            fail_about("a temporary file", error));
}

static int write_some(GifFileType *encoder, const GifByteType *bytes, int size)
{
    const encoding *job = encoder->UserData;
    writer *self = job->state;
    if (self->trouble.status == SRCNN_OK)
        write_exactly(job->file, bytes, (size_t)size, &self->trouble);
    return size;
}

/* With write_some() hiding the file's failures, only memory can fail giflib. */
static bool succeeded(const writer *self, bool done, srcnn_error *error)
{
    if (self->trouble.status != SRCNN_OK)
        return fail_with(error, &self->trouble);
    return done || FAIL_MEMORY(error);
}

/* GIF counts the repeats after the first run, and has no such extension for one run alone. */
static bool put_plays(GifFileType *encoder, int plays)
{
    uint8_t data[3] = {1};
    store_uint(data + 1, 2, LITTLE_END, (uint64_t)clamp_int(plays - 1, 0, UINT16_MAX));
    return plays == 1 ||
           (libgif.EGifPutExtensionLeader(encoder, APPLICATION_EXT_FUNC_CODE) &&
            libgif.EGifPutExtensionBlock(encoder, sizeof GIF_LOOP_NAME - 1, GIF_LOOP_NAME) &&
            libgif.EGifPutExtensionBlock(encoder, sizeof data, data) &&
            libgif.EGifPutExtensionTrailer(encoder));
}

static bool put_header(writer *self, const encoding *job)
{
    const palette *chosen = &self->colours;
    GifColorType colours[PALETTE_ROOM] = {0};
    memcpy(colours, chosen->colours, sizeof *colours * (size_t)chosen->size);
    int bits = libgif.GifBitSize(min_int(chosen->size + 1, PALETTE_ROOM));
    ColorMapObject table = {.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = colours};
    libgif.EGifSetGifVersion(self->encoder, true);
    return libgif.EGifPutScreenDesc(self->encoder, job->shape.width, job->shape.height, 8,
                                    max_int(chosen->key, 0), &table) &&
           (job->frames->kind != ANIMATION || put_plays(self->encoder, job->frames->plays));
}

static bool recall(writer *self, rect area, srcnn_error *error)
{
    srcnn_image pixels;
    if (!place_pixels(self, area, &pixels, error) ||
        !read_exactly(self->spool, pixels.pixels, image_bytes(&pixels), error))
        return false;
    for (int y = 0; y < area.height; y++) {
        uint8_t *indices = pixel_at(&self->wanted, area.x, area.y + y);
        for (int x = 0; x < area.width; x++)
            indices[x] =
                palette_index(&self->colours, pixel_at(&pixels, x, y), area.x + x, area.y + y);
    }
    return true;
}

/* What is shown already is left transparent, which compresses well. */
static bool put_row(writer *self, rect area, int y, int key, bool clears)
{
    const uint8_t *wanted = pixel_at(&self->wanted, area.x, y);
    uint8_t *shown = pixel_at(&self->shown, area.x, y);
    for (int x = 0; x < area.width; x++) {
        self->line[x] = key != NO_KEY && wanted[x] == shown[x] ? (uint8_t)key : wanted[x];
        shown[x] = clears ? (uint8_t)key : wanted[x];
    }
    return libgif.EGifPutLine(self->encoder, self->line, area.width);
}

static bool put_frame(writer *self, const waiting_frame *frame)
{
    bool clears = frame->vanishing.width > 0;
    rect area = rect_around(rect_around(frame->changed, self->cleared), frame->vanishing);
    self->cleared = clears ? area : (rect){0};
    int key = frame > self->waiting || self->colours.has_clear ? self->colours.key : NO_KEY;
    GraphicsControlBlock control = {.DisposalMode = clears ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT,
                                    .DelayTime = frame->hundredths,
                                    .TransparentColor = key};
    GifByteType bytes[4];
    libgif.EGifGCBToExtension(&control, bytes);
    bool sound =
        libgif.EGifPutExtension(self->encoder, GRAPHICS_EXT_FUNC_CODE, sizeof bytes, bytes) &&
        libgif.EGifPutImageDesc(self->encoder, area.x, area.y, area.width, area.height, false,
                                NULL);
    for (int y = area.y; sound && y < area.y + area.height; y++)
        sound = put_row(self, area, y, key, clears);
    return sound;
}

/* It writes the last byte too. */
static void close_encoder(writer *self)
{
    if (self->encoder)
        libgif.EGifCloseFile(self->encoder, NULL);
    self->encoder = NULL;
}

bool gif_finish_writing(encoding *job, srcnn_error *error)
{
    writer *self = job->state;
    self->wanted = self->shown =
        (srcnn_image){.width = job->shape.width, .height = job->shape.height, .channels = 1};
    if (!palette_choose(&self->colours, error) || !scratch_rewind(self->spool, error) ||
        !image_place(&self->wanted, &self->wanted_storage, error) ||
        !image_place(&self->shown, &self->shown_storage, error))
        return false;
    memset(self->shown.pixels, self->colours.key, image_bytes(&self->shown));
    self->encoder = libgif.EGifOpen(job, write_some, &(int){0});
    bool sound = succeeded(self, self->encoder && put_header(self, job), error);
    for (long i = 0; sound && i < job->frames_written; i++)
        sound = recall(self, self->waiting[i].changed, error) &&
                succeeded(self, put_frame(self, &self->waiting[i]), error);
    close_encoder(self);
    return sound && succeeded(self, true, error);
}

void gif_close_writing(encoding *job)
{
    writer *self = job->state;
    if (!self)
        return;
    if (self->spool)
        fclose(self->spool);
    changes_free(&self->frames);
    palette_close(&self->colours);
    buffer_free(&self->pixels);
    buffer_free(&self->wanted_storage);
    buffer_free(&self->shown_storage);
    free(self->waiting);
    free(self);
}
