#include "cli/upscale/frame.h"

#include <stdlib.h>

typedef struct levels {
    int low, high;
} levels;

static levels nominal_levels(const y4m_format *format, int plane)
{
    int shift = format->bits - 8;
    return format->full_range ? (levels){0, (1 << format->bits) - 1}
                              : (levels){16 << shift, (plane == 0 ? 235 : 240) << shift};
}

bool frame_recipe_prepare(frame_recipe *self, const srcnn_model *model, srcnn_error *error)
{
    levels luma = nominal_levels(&self->from, 0);
    double most = self->from.bits > 8 ? UINT16_MAX : UINT8_MAX;
    self->luma_model = srcnn_model_for_levels(model, luma.low / most, luma.high / most, error);
    self->chroma_model = srcnn_model_builtin(self->keeps_pixels ? "nearest" : "bicubic", error);
    return self->luma_model && self->chroma_model;
}

void frame_recipe_free(frame_recipe *self)
{
    srcnn_model_free(self->luma_model);
    srcnn_model_free(self->chroma_model);
}

bool frame_create(frame *self, const frame_recipe *recipe, srcnn_error *error)
{
    srcnn_options alone = {.size = sizeof alone, .backend = SRCNN_BACKEND_CPU, .threads = 1};
    *self = (frame){allocate(y4m_frame_size(&recipe->from), 1, error),
                    allocate(y4m_frame_size(&recipe->to), 1, error),
                    .resizer = srcnn_open(&alone, error)};
    return self->source && self->result && self->resizer;
}

void frame_free(frame *self)
{
    free(self->source);
    free(self->result);
    srcnn_close(self->resizer);
}

/* Ripples may not leave the nominal range, unless the source has: by as much, then. */
#define DEFINE_CONFINE(name, sample)                                                           \
    static void name(const sample *source, size_t source_count, sample result[], size_t count, \
                     levels nominal)                                                           \
    {                                                                                          \
        sample low = (sample)nominal.low, high = (sample)nominal.high;                         \
        for (size_t i = 0; i < source_count; i++) {                                            \
            low = source[i] < low ? source[i] : low;                                           \
            high = source[i] > high ? source[i] : high;                                        \
        }                                                                                      \
        for (size_t i = 0; i < count; i++) {                                                   \
            sample raised = result[i] < low ? low : result[i];                                 \
            result[i] = raised > high ? high : raised;                                         \
        }                                                                                      \
    }
DEFINE_CONFINE(confine_bytes, uint8_t)
DEFINE_CONFINE(confine_words, uint16_t)

static void confine_plane(const frame *self, const frame_recipe *recipe, int plane)
{
    srcnn_image from = y4m_plane(&recipe->from, self->source, plane),
                to = y4m_plane(&recipe->to, self->result, plane);
    levels nominal = nominal_levels(&recipe->from, plane);
    if (from.sample == SRCNN_U8)
        confine_bytes(from.pixels, image_bytes(&from), to.pixels, image_bytes(&to), nominal);
    else
        confine_words(from.pixels, image_bytes(&from) / 2, to.pixels, image_bytes(&to) / 2,
                      nominal);
}

/* The result's samples must keep their siting among its luma, whose pixels are `step` as large. */
static double chroma_origin(chroma_axis along, double step)
{
    return (step - 1) * (along.siting / along.factor - 0.5);
}

static srcnn_request request_for(const frame *self, const frame_recipe *recipe, int plane)
{
    const y4m_format *from = &recipe->from, *to = &recipe->to;
    srcnn_image result = y4m_plane(to, self->result, plane);
    srcnn_request request = {.size = sizeof request,
                             .model = plane == 0 ? recipe->luma_model : recipe->chroma_model,
                             .source = y4m_plane(from, self->source, plane),
                             .width = result.width,
                             .height = result.height,
                             .wrap = recipe->wrap,
                             .max_scale = SRCNN_MAX_SIDE};
    double across = (double)from->width / to->width, down = (double)from->height / to->height;
    if (plane > 0)
        request.region = (srcnn_region){0, 0, result.width * across, result.height * down};
    if (plane > 0 && !recipe->keeps_pixels) { /* a whole sample stays on the luma that it serves */
        request.region.x = chroma_origin(from->across, across);
        request.region.y = chroma_origin(from->down, down);
    }
    return request;
}

static bool enlarge_chroma(const frame *self, const frame_recipe *recipe, srcnn_error *error)
{
    for (int plane = 1; plane < recipe->from.plane_count; plane++) {
        srcnn_request request = request_for(self, recipe, plane);
        srcnn_image result = y4m_plane(&recipe->to, self->result, plane);
        srcnn_stream *stream = srcnn_begin(self->resizer, &request, error);
        bool done = stream && srcnn_read(stream, &result, error);
        srcnn_end(stream);
        if (!done)
            return false;
    }
    return true;
}

bool frame_enlarge(frame *self, const frame_recipe *recipe, int64_t rank, srcnn_error *error)
{
    srcnn_request request = request_for(self, recipe, 0);
    order luma = {.stream = srcnn_begin(recipe->engine, &request, error),
                  .band = y4m_plane(&recipe->to, self->result, 0),
                  .rank = rank};
    if (!luma.stream)
        return false;
    pipeline_place(recipe->line, &luma);
    bool done = enlarge_chroma(self, recipe, error);
    done = pipeline_await(recipe->line, &luma, error) && done;
    srcnn_end(luma.stream);
    int spare_bits = recipe->to.bits > 8 ? 16 - recipe->to.bits : 0;
    if (done && recipe->verify)
        done = verifier_start(&self->second_opinion, recipe->engine, 1, &request, error) &&
               verifier_check(&self->second_opinion, &luma, spare_bits, error);
    for (int plane = 0; done && plane < recipe->from.plane_count; plane++)
        confine_plane(self, recipe, plane);
    return done;
}
