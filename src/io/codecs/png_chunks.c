/* Reads what a PNG's chunks say about its picture. libpng would reject or mend some profiles. */
#include "base/bytes.h"
#include "base/numbers.h"
#include "base/text.h"
#include "io/codecs/png_file.h"
#include "io/metadata/exif.h"

#include <assert.h>
#include <string.h>

#ifdef HAVE_ISAL
#include <isa-l/crc.h>

uint32_t png_checksum(uint32_t so_far, const void *bytes, size_t size)
{
    return crc32_gzip_refl(so_far, bytes, size);
}
#else
uint32_t png_checksum(uint32_t so_far, const void *bytes, size_t size)
{
    uint32_t remainder = ~so_far;
    for (size_t i = 0; i < size; i++) {
        remainder ^= ((const uint8_t *)bytes)[i];
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (0xEDB88320 & -(remainder & 1));
    }
    return ~remainder;
}
#endif

typedef struct reader {
    decoding *job;
    metadata *meta;
    png_shape *shape;
    animation *frames;
    bool is_animated, shows_still; /* the latter if the still picture is the first frame */
    uint8_t head[PNG_CHUNK_HEAD], checksum[4]; /* of the chunk in hand */
    buffer data;
    bool has_exif_chunk;

    uint8_t header[PNG_HEADER_SIZE], palette[3 * PNG_MAX_COLOURS], alphas[PNG_MAX_COLOURS];
    size_t palette_size, alphas_size;
} reader;

static bool is(const reader *self, const char *type)
{
    return memcmp(self->head + 4, type, 4) == 0;
}

/* `types` have spaces between them. Their letter case counts. */
static bool is_one_of(const reader *self, const char *types)
{
    for (int length; (length = next_word(&types)) > 0; types += length)
        if (is(self, types))
            return true;
    return false;
}

static bool is_sized(const reader *self, const char *type, size_t size)
{
    return is(self, type) && self->data.size == size;
}

/* Pixels, and any chunk too large to be metadata, pass through in pieces and leave `data` empty. */
static bool read_chunk(reader *self, srcnn_error *error)
{
    enum { PIECE = 1 << 16 };
    FILE *file = self->job->file;
    if (!read_exactly(file, self->head, sizeof self->head, error))
        return false;
    if (is(self, "IDAT") && !self->shape->pixels_at)
        self->shape->pixels_at = ftello(file) - (off_t)sizeof self->head;
    size_t left = load_be(self->head, 4);
    bool is_pixels = is_one_of(self, "IDAT fdAT"), kept = !is_pixels && left <= MAX_METADATA_BYTES;
    uint32_t checksum = png_checksum(0, self->head + 4, 4);
    if (!buffer_scratch(&self->data, 0, error))
        return false;
    for (size_t size = 0; left > 0; left -= size) {
        size = left < PIECE ? left : PIECE;
        void *piece = buffer_extend(&self->data, size, error);
        if (!piece || !read_exactly(file, piece, size, error))
            return false;
        checksum = png_checksum(checksum, piece, size);
        if (!kept)
            self->data.size = 0;
    }
    if (!kept && !is_pixels)
        note_loss(&self->meta->unread, "a chunk of over %d MB is lost",
                  MAX_METADATA_BYTES / 1000000);
    return read_exactly(file, self->checksum, sizeof self->checksum, error) &&
           (load_be(self->checksum, 4) == checksum ||
            FAIL_DATA(error, "the PNG is damaged: a chunk's checksum is wrong"));
}

static bool read_header(reader *self, srcnn_error *error)
{
    if (!read_chunk(self, error))
        return false;
    if (!is_sized(self, "IHDR", PNG_HEADER_SIZE))
        return FAIL_DATA(error, is(self, "CgBI") ? "Apple's variant of PNG is not supported"
                                                 : "the PNG is damaged: it has no header");
    const uint8_t *data = self->data.data;
    memcpy(self->header, data, sizeof self->header);
    int colours = data[9] & PNG_IS_COLOUR ? 3 : 1;
    *self->shape = (png_shape){.width = load_be(data, 4),
                               .height = load_be(data + 4, 4),
                               .depth = data[8],
                               .channels = data[9] & PNG_IS_ALPHA ? colours + 1 : colours};
    self->frames->shape = (srcnn_image){.width = (int)self->shape->width,
                                        .height = (int)self->shape->height,
                                        .channels = colours,
                                        .sample = self->shape->depth == 16 ? SRCNN_U16 : SRCNN_U8};
    return decoding_check_size(self->job, self->shape->width, self->shape->height, error);
}

static bool keep_as_extra(reader *self, unsigned kind, srcnn_error *error)
{
    metadata *meta = self->meta;
    meta->extra_kinds |= kind;
    return buffer_append(&meta->extras, self->head, sizeof self->head, error) &&
           buffer_append(&meta->extras, self->data.data, self->data.size, error) &&
           buffer_append(&meta->extras, self->checksum, sizeof self->checksum, error);
}

static bool read_profile(reader *self, srcnn_error *error)
{
    const buffer *data = &self->data;
    if (self->meta->icc.size > 0) {
        note_loss(&self->meta->unread, "a second colour profile is lost");
        return true;
    }
    size_t start = strnlen((const char *)data->data, data->size) + 2; /* a name, and a method */
    bool sound = false;
    if (start < data->size &&
        !png_inflate(data->data + start, data->size - start, &self->meta->icc, &sound, error))
        return false;
    if (!sound)
        note_loss(self->job->lost, "the colour profile is damaged, and was ignored");
    return true;
}

/* It takes the place of a copy that came earlier as text. */
static bool read_exif(reader *self, srcnn_error *error)
{
    if (!self->has_exif_chunk && self->data.size > 0)
        self->meta->exif.size = 0;
    self->has_exif_chunk = true;
    return exif_adopt(self->meta, self->data.data, self->data.size, error);
}

static bool read_text(reader *self, srcnn_error *error)
{
    bool taken = false;
    if (self->data.size == 0)
        return true;
    if (!png_read_text((const char *)self->head + 4, &self->data, self->meta, &taken, error))
        return false;
    /* Programs stamp these on every file. */
    const char *key = (const char *)self->data.data;
    bool routine =
        self->data.size > 8 && (strncmp(key, "date:", 5) == 0 || strncmp(key, "Software", 8) == 0);
    bool stale = self->data.size > 5 && strncmp(key, "exif:", 5) == 0;
    return taken || stale || keep_as_extra(self, routine ? 0 : EXTRA_TEXT, error);
}

/* Returns whether the chunk is one of those that describe colours without a profile. */
static bool read_colour_claim(reader *self)
{
    const uint8_t *data = self->data.data;
    colour_claims *claims = &self->meta->claims;
    if (is_sized(self, "gAMA", 4)) {
        claims->tagged.gamma = load_be(data, 4) / 1e5;
        claims->tagged.curve = claims->tagged.gamma > 0 ? CURVE_GAMMA : CURVE_SRGB;
    } else if (is_sized(self, "cHRM", 32)) {
        for (size_t i = 0; i < 8; i++)
            claims->tagged.chromaticities[i] = load_be(data + 4 * i, 4) / 1e5;
    } else if (is_sized(self, "cICP", 4)) {
        claims->has_cicp = true;
        claims->codes = (cicp){
            .primaries = data[0], .transfer = data[1], .matrix = data[2], .full_range = data[3]};
    } else if (is(self, "sRGB")) {
        claims->says_srgb = true;
    } else {
        return false;
    }
    return true;
}

static resolution resolution_of(const uint8_t data[9])
{
    uint32_t across = load_be(data, 4), down = load_be(data + 4, 4);
    bool is_per_metre = data[8];
    if (is_per_metre)
        return resolution_per_metre(across, down);
    return resolution_make(across, down, false);
}

static void start_animation(reader *self)
{
    self->is_animated = true;
    self->frames->found.plays = (int)(load_be(self->data.data + 4, 4) & INT32_MAX);
}

static bool read_frame_control(reader *self, srcnn_error *error)
{
    const uint8_t *data = self->data.data;
    const png_shape *shape = self->shape;
    int64_t x = load_be(data + FCTL_X, 4), width = load_be(data + FCTL_WIDTH, 4),
            y = load_be(data + FCTL_Y, 4), height = load_be(data + FCTL_HEIGHT, 4);
    if (width == 0 || height == 0 || x + width > shape->width || y + height > shape->height ||
        data[FCTL_DISPOSAL] > RESTORE)
        return FAIL_DATA(error, "the PNG is damaged: a frame does not fit the animation");
    int denominator = (int)load_be(data + FCTL_DELAY + 2, 2);
    patch frame = {.area = {(int)x, (int)y, (int)width, (int)height},
                   .delay = {(int)load_be(data + FCTL_DELAY, 2), denominator ? denominator : 100},
                   .has_alpha = shape->channels % 2 == 0 || self->alphas_size > 0,
                   .blends = data[FCTL_BLEND],
                   .disposal = (disposal)data[FCTL_DISPOSAL],
                   .at = ftello(self->job->file)};
    self->shows_still |= !shape->pixels_at;
    return animation_add(self->frames, self->job, &frame, error);
}

static size_t copy_first(const reader *self, uint8_t *to, size_t room)
{
    size_t size = self->data.size < room ? self->data.size : room;
    memcpy(to, self->data.data, size);
    return size;
}

static bool is_harmless(const reader *self)
{
    static const char structure[] = "IDAT IEND acTL fcTL fdAT";
    static const char hints[] = "bKGD hIST sBIT sPLT tIME iDOT"; /* about the old pixels or file */
    static const char imagemagick[] = "caNv orNT vpAg";
    return is_one_of(self, structure) || is_one_of(self, hints) || is_one_of(self, imagemagick);
}

static bool pass_over(reader *self, srcnn_error *error)
{
    plain_name type = plain_name_of(self->head + 4, 4);
    bool is_critical = !(self->head[4] & 0x20);
    if (is_critical)
        return FAIL_DATA(error,
                         "the PNG cannot be shown without its %s chunk, which is not supported",
                         type.text);
    note_loss(&self->meta->unread, "the PNG's %s chunk is lost", type.text);
    return true;
}

static bool interpret(reader *self, srcnn_error *error)
{
    static const char light_levels[] = "mDCV cLLI mDCv cLLi"; /* drafts had the last two */
    const uint8_t *data = self->data.data;
    metadata *meta = self->meta;
    if (read_colour_claim(self))
        return keep_as_extra(self, 0, error);
    if (is(self, "PLTE"))
        self->palette_size = copy_first(self, self->palette, sizeof self->palette);
    else if (is(self, "tRNS"))
        self->alphas_size = copy_first(self, self->alphas, sizeof self->alphas);
    else if (is_sized(self, "pHYs", 9))
        meta->dpi = resolution_of(data);
    else if (is_sized(self, "acTL", 8))
        start_animation(self);
    else if (is_sized(self, "fcTL", PNG_CONTROL_SIZE) && self->is_animated)
        return read_frame_control(self, error);
    else if (is(self, "fdAT") && !self->is_animated)
        note_first_only(self->job, "frames", NULL);
    else if (is(self, "eXIf"))
        return read_exif(self, error);
    else if (is(self, "iCCP"))
        return read_profile(self, error);
    else if (is_one_of(self, light_levels) && self->data.size > 0)
        return keep_as_extra(self, EXTRA_LIGHT_LEVELS, error);
    else if (is_one_of(self, "tEXt zTXt iTXt"))
        return read_text(self, error);
    else if (!is_harmless(self))
        return pass_over(self, error);
    return true;
}

/* Its checksum stays zero, as nothing looks at that again. */
static void add_to_preamble(png_shape *shape, const char *type, const uint8_t *data, size_t size)
{
    if (size == 0)
        return;
    assert(shape->preamble_size + PNG_CHUNK_FRAME + size <= sizeof shape->preamble);
    uint8_t *chunk = shape->preamble + shape->preamble_size;
    store_uint(chunk, 4, BIG_END, size);
    memcpy(chunk + 4, type, 4);
    memcpy(chunk + 8, data, size);
    shape->preamble_size += PNG_CHUNK_FRAME + size;
}

/* The bytes of tRNS that count: a palette's alphas, or a colour key. */
static size_t usable_alphas(const reader *self, bool is_indexed)
{
    size_t size = self->alphas_size, colours = self->palette_size / 3;
    if (size == 0 || self->shape->channels % 2 == 0)
        return 0;
    if (is_indexed)
        return size < colours ? size : colours;
    if (size == 2 * (size_t)self->shape->channels)
        return size;
    note_loss(self->job->lost, "the PNG's transparent colour is damaged, and was ignored");
    return 0;
}

static bool finish_shape(reader *self, srcnn_error *error)
{
    png_shape *shape = self->shape;
    bool is_indexed = self->header[9] & PNG_IS_INDEXED;
    if (is_indexed && shape->depth < 8 && self->palette_size > (size_t)3 << shape->depth)
        self->palette_size = (size_t)3 << shape->depth;
    size_t alphas_size = usable_alphas(self, is_indexed);
    shape->channels += alphas_size > 0;
    self->frames->any_has_alpha |= alphas_size > 0; /* that chunk may follow the first `fcTL` */
    if (self->frames->found.count == 1 && !self->shows_still)
        note_first_only(self->job, "frames", NULL);
    memcpy(shape->preamble, PNG_MAGIC, PNG_MAGIC_SIZE);
    shape->preamble_size = PNG_MAGIC_SIZE;
    add_to_preamble(shape, "IHDR", self->header, sizeof self->header);
    add_to_preamble(shape, "PLTE", self->palette, is_indexed ? self->palette_size : 0);
    add_to_preamble(shape, "tRNS", self->alphas, alphas_size);
    return shape->pixels_at || FAIL_DATA(error, "the PNG is damaged: it has no pixels");
}

bool png_read_chunks(decoding *job, png_shape *shape, animation *frames, srcnn_error *error)
{
    reader self = {.job = job, .meta = &job->result->meta, .shape = shape, .frames = frames};
    bool sound =
        read_exactly(job->file, self.head, PNG_MAGIC_SIZE, error) && read_header(&self, error);
    while (sound && !is(&self, "IEND"))
        sound = read_chunk(&self, error) && interpret(&self, error);
    buffer_free(&self.data);
    if (sound)
        note_trailer(job, ftello(job->file));
    return sound && finish_shape(&self, error);
}
