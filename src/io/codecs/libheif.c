/* A HEIF's pictures, as pages, of which the primary one is the first. */
#include "base/loader.h"
#include "base/numbers.h"
#include "io/codecs/boxes.h"
#include "io/codecs/heif_file.h"
#include "io/colour/space.h"
#include "io/metadata/exif.h"
#include "io/metadata/orientation.h"

#include <libheif/heif.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define HEIF_FUNCTIONS(F) \
    F(heif_init) F(heif_context_alloc) F(heif_context_free) \
    F(heif_context_read_from_memory_without_copy) F(heif_context_set_max_decoding_threads) \
    F(heif_context_set_maximum_image_size_limit) F(heif_context_get_number_of_top_level_images) \
    F(heif_context_get_list_of_top_level_image_IDs) F(heif_context_get_primary_image_ID) \
    F(heif_context_get_image_handle) F(heif_image_handle_release) \
    F(heif_image_handle_get_width) F(heif_image_handle_get_height) \
    F(heif_image_handle_get_ispe_width) F(heif_image_handle_get_ispe_height) \
    F(heif_image_handle_get_luma_bits_per_pixel) F(heif_image_handle_has_alpha_channel) \
    F(heif_image_handle_is_premultiplied_alpha) F(heif_image_handle_get_number_of_auxiliary_images) \
    F(heif_image_handle_get_list_of_metadata_block_IDs) F(heif_image_handle_get_metadata) \
    F(heif_image_handle_get_metadata_type) F(heif_image_handle_get_metadata_content_type) \
    F(heif_image_handle_get_metadata_size) F(heif_image_handle_get_raw_color_profile) \
    F(heif_image_handle_get_raw_color_profile_size) F(heif_image_handle_get_nclx_color_profile) \
    F(heif_nclx_color_profile_free) F(heif_decode_image) \
    F(heif_image_get_width) F(heif_image_get_height) F(heif_image_get_bits_per_pixel_range) \
    F(heif_image_get_plane) F(heif_image_release)
/* clang-format on */
DECLARE_LIBRARY(libheif, HEIF_FUNCTIONS);
DEFINE_LIBRARY(libheif, HEIF_FUNCTIONS, LIBHEIF_FILES)

typedef struct heif_image_handle handle;

typedef struct reader {
    buffer file;
    struct heif_context *context;
    heif_item_id *pages;
} reader;

static bool succeeded(struct heif_error result, srcnn_error *error)
{
    if (result.code == heif_error_Ok)
        return true;
    if (result.subcode == heif_suberror_Security_limit_exceeded)
        return FAIL(error, SRCNN_ERROR_LIMIT, "it is over a limit of libheif: %s", result.message);
    if (result.code == heif_error_Memory_allocation_error)
        return FAIL_MEMORY(error);
    return FAIL_DATA(error, "cannot decode this HEIF: %.*s", (int)strcspn(result.message, "\n"),
                     result.message);
}

static bool open_page(const reader *self, long number, handle **page, srcnn_error *error)
{
    return succeeded(
        libheif.heif_context_get_image_handle(self->context, self->pages[number], page), error);
}

static bool list_pages(reader *self, sequence *found, srcnn_error *error)
{
    heif_item_id primary = 0;
    int count = libheif.heif_context_get_number_of_top_level_images(self->context);
    self->pages = allocate((size_t)count + 1, sizeof *self->pages, error);
    if (!self->pages ||
        !succeeded(libheif.heif_context_get_primary_image_ID(self->context, &primary), error))
        return false;
    libheif.heif_context_get_list_of_top_level_image_IDs(self->context, self->pages + 1, count);
    self->pages[found->count++] = primary;
    for (int i = 1; i <= count; i++)
        if (self->pages[i] != primary)
            self->pages[found->count++] = self->pages[i];
    for (long i = 0; i < found->count; i++) {
        handle *page = NULL;
        if (!open_page(self, i, &page, error))
            return false;
        found->pixels += (double)libheif.heif_image_handle_get_width(page) *
                         libheif.heif_image_handle_get_height(page);
        libheif.heif_image_handle_release(page);
    }
    return true;
}

static void find_decoders(void)
{
    libheif.heif_init(NULL);
}

bool libheif_open(decoding *job, srcnn_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    reader *self = job->state = allocate(1, sizeof *self, error);
    if (!self || !boxes_read(job, &self->file, error) || !load_libheif(error))
        return false;
    pthread_once(&once, find_decoders);
    self->context = libheif.heif_context_alloc();
    libheif.heif_context_set_max_decoding_threads(self->context,
                                                  job->threads > 1 ? job->threads : 0);
    if (box_find((box){self->file.data, self->file.size}, "moov").contents)
        note_loss(job->lost, "the HEIF's moving pictures are lost");
    sequence found = {.kind = PAGES};
    return succeeded(libheif.heif_context_read_from_memory_without_copy(
                         self->context, self->file.data, self->file.size, NULL),
                     error) &&
           list_pages(self, &found, error) && decoding_announce(job, &found, error);
}

static bool read_block(const handle *page, heif_item_id id, metadata *meta, srcnn_error *error)
{
    const char *type = libheif.heif_image_handle_get_metadata_type(page, id),
               *content = libheif.heif_image_handle_get_metadata_content_type(page, id);
    size_t size = libheif.heif_image_handle_get_metadata_size(page, id);
    bool is_exif = strcmp(type, "Exif") == 0, is_xmp = strcmp(content, "application/rdf+xml") == 0;
    if (!(is_exif || is_xmp) || size > MAX_METADATA_BYTES) {
        note_loss(&meta->unread, "the HEIF's block of type \"%s\" is lost",
                  plain_name_of((const uint8_t *)type, strlen(type)).text);
        return true;
    }
    uint8_t *bytes = allocate(size, 1, error);
    bool sound = bytes && succeeded(libheif.heif_image_handle_get_metadata(page, id, bytes), error);
    if (sound && is_exif)
        sound = exif_adopt_boxed(meta, bytes, size, error);
    else if (sound)
        sound = metadata_adopt(meta, &meta->xmp, "XMP", bytes, size, error);
    free(bytes);
    return sound;
}

static bool read_colours(const handle *page, metadata *meta, srcnn_error *error)
{
    size_t size = libheif.heif_image_handle_get_raw_color_profile_size(page);
    if (size > 0) {
        void *profile = buffer_extend(&meta->icc, size, error);
        return profile &&
               succeeded(libheif.heif_image_handle_get_raw_color_profile(page, profile), error);
    }
    struct heif_color_profile_nclx *codes = NULL;
    if (libheif.heif_image_handle_get_nclx_color_profile(page, &codes).code == heif_error_Ok) {
        claim_codes(meta, codes->color_primaries, codes->transfer_characteristics);
        libheif.heif_nclx_color_profile_free(codes);
    }
    return true;
}

static bool read_metadata(const handle *page, metadata *meta, srcnn_error *error)
{
    heif_item_id ids[16];
    int count =
        libheif.heif_image_handle_get_list_of_metadata_block_IDs(page, NULL, ids, COUNT_OF(ids));
    for (int i = 0; i < count; i++)
        if (!read_block(page, ids[i], meta, error))
            return false;
    return read_colours(page, meta, error);
}

/* libheif turns the picture by the file's own boxes, and does not say how. EXIF repeats that, which
 * serves to move its regions, unless it plainly says something else. */
static void infer_orientation(const handle *page, decoding *job)
{
    metadata *meta = &job->result->meta;
    int width = libheif.heif_image_handle_get_width(page),
        height = libheif.heif_image_handle_get_height(page);
    bool turned = (width > height) != (libheif.heif_image_handle_get_ispe_width(page) >
                                       libheif.heif_image_handle_get_ispe_height(page));
    exif_complete(meta);
    if (width != height && turns_sideways(meta->orientation) != turned)
        meta->orientation = 1;
    job->result->is_upright = true;
}

static bool take_pixels(picture *result, struct heif_image *decoded, srcnn_error *error)
{
    const enum heif_channel all = heif_channel_interleaved;
    srcnn_image given = result->image;
    int stride = 0, depth = libheif.heif_image_get_bits_per_pixel_range(decoded, all);
    given.pixels = libheif.heif_image_get_plane(decoded, all, &stride);
    given.stride = (size_t)stride;
    if (!given.pixels || libheif.heif_image_get_width(decoded, all) != given.width ||
        libheif.heif_image_get_height(decoded, all) != given.height || depth != result->meta.depth)
        return FAIL_DATA(error, "the HEIF is damaged: its picture is not as its header says");
    picture_fill(result, &given, (1U << depth) - 1);
    return true;
}

static bool decode_page(const handle *page, picture *result, srcnn_error *error)
{
    static const enum heif_chroma layouts[2][2] = {
        {heif_chroma_interleaved_RGB, heif_chroma_interleaved_RGBA},
        {heif_chroma_interleaved_RRGGBB_LE, heif_chroma_interleaved_RRGGBBAA_LE}};
    enum heif_chroma layout = layouts[result->image.sample == SRCNN_U16][has_alpha(&result->image)];
    struct heif_image *decoded = NULL;
    if (!succeeded(libheif.heif_decode_image(page, &decoded, heif_colorspace_RGB, layout, NULL),
                   error))
        return false;
    bool taken = take_pixels(result, decoded, error);
    libheif.heif_image_release(decoded);
    return taken;
}

static void keep_grey(float *pixel, const void *context)
{
    (void)context;
    pixel[1] = pixel[3];
}

/* libheif does not tell whether a picture was stored as grey. */
static bool restore_grey(picture *result, srcnn_error *error)
{
    const srcnn_image *image = &result->image;
    const buffer *profile = &result->meta.icc;
    size_t size = sample_bytes(image->sample);
    if (profile->size > 0 && !is_profile_for(profile, 1))
        return true;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            if (memcmp(pixel_at(image, x, y), (uint8_t *)pixel_at(image, x, y) + size, 2 * size) !=
                0)
                return true;
    return picture_edit(result, image->channels - 2, keep_grey, NULL, error);
}

static bool read_page(decoding *job, const handle *page, srcnn_error *error)
{
    enum { LIBHEIF_COPIES = 4, LARGEST_TILE = 4096 };
    const reader *self = job->state;
    picture *result = job->result;
    int depth = libheif.heif_image_handle_get_luma_bits_per_pixel(page),
        stored_width = libheif.heif_image_handle_get_ispe_width(page),
        stored_height = libheif.heif_image_handle_get_ispe_height(page);
    srcnn_image shape = {.width = libheif.heif_image_handle_get_width(page),
                         .height = libheif.heif_image_handle_get_height(page),
                         .channels = libheif.heif_image_handle_has_alpha_channel(page) ? 4 : 3,
                         .sample = depth > 8 ? SRCNN_U16 : SRCNN_U8};
    if (!read_metadata(page, &result->meta, error))
        return false;
    if (depth < 8 || depth > 16)
        return FAIL_DATA(error, "this HEIF is damaged, or coded in a way that is not supported");
    infer_orientation(page, job);
    if (libheif.heif_image_handle_get_number_of_auxiliary_images(
            page, LIBHEIF_AUX_IMAGE_FILTER_OMIT_ALPHA) > 0)
        note_loss(job->lost, "the HEIF's maps of depth, of gain for HDR or the like are lost");
    result->lossy = true;
    result->meta.depth = depth;
    job->scratch_bytes = self->file.size + LIBHEIF_COPIES * image_bytes(&shape);
    /* A grid of tiles states its size a second time. */
    libheif.heif_context_set_maximum_image_size_limit(
        self->context, max_int(max_int(stored_width, stored_height), LARGEST_TILE) + 1);
    return decoding_allocate(job, shape.width, shape.height, shape.channels, shape.sample, error) &&
           decode_page(page, result, error) &&
           (!has_alpha(&shape) || !libheif.heif_image_handle_is_premultiplied_alpha(page) ||
            picture_unpremultiply(result, error)) &&
           restore_grey(result, error);
}

bool libheif_read(decoding *job, srcnn_error *error)
{
    handle *page = NULL;
    if (!open_page(job->state, job->frames_read, &page, error))
        return false;
    bool decoded = read_page(job, page, error);
    libheif.heif_image_handle_release(page);
    return decoded;
}

void libheif_close(decoding *job)
{
    reader *self = job->state;
    if (!self)
        return;
    if (self->context)
        libheif.heif_context_free(self->context);
    buffer_free(&self->file);
    free(self->pages);
    free(self);
}
