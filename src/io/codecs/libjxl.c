#include "io/codecs/libjxl.h"

#include "io/colour/space.h"

DEFINE_LIBRARY(libjxl, JXL_FUNCTIONS, LIBJXL_FILES)

typedef struct loop {
    JxlParallelRunFunction work;
    void *opaque;
    uint32_t first;
} loop;

static bool run_iteration(void *context, int index, int worker, srcnn_error *error)
{
    (void)error;
    const loop *all = context;
    all->work(all->opaque, all->first + (uint32_t)index, (size_t)worker);
    return true;
}

JxlParallelRetCode libjxl_run(void *threads, void *opaque, JxlParallelRunInit start,
                              JxlParallelRunFunction work, uint32_t first, uint32_t end)
{
    JxlParallelRetCode refusal = start(opaque, (size_t)pool_size(threads));
    loop all = {.work = work, .opaque = opaque, .first = first};
    if (!refusal)
        pool_run(threads, (int)(end - first), run_iteration, &all, NULL);
    return refusal;
}

JxlPixelFormat libjxl_layout(const srcnn_image *image)
{
    return (JxlPixelFormat){.num_channels = (uint32_t)image->channels,
                            .data_type =
                                image->sample == SRCNN_U8 ? JXL_TYPE_UINT8 : JXL_TYPE_UINT16};
}

static const JxlTransferFunction CURVES[] = {[CURVE_SRGB] = JXL_TRANSFER_FUNCTION_SRGB,
                                             [CURVE_GAMMA] = JXL_TRANSFER_FUNCTION_GAMMA,
                                             [CURVE_BT709] = JXL_TRANSFER_FUNCTION_709,
                                             [CURVE_PQ] = JXL_TRANSFER_FUNCTION_PQ,
                                             [CURVE_HLG] = JXL_TRANSFER_FUNCTION_HLG};

bool libjxl_to_space(const JxlColorEncoding *colours, colour_space *space)
{
    JxlTransferFunction curve = colours->transfer_function;
    *space = (colour_space){.curve = CURVE_GAMMA};
    if (colours->color_space == JXL_COLOR_SPACE_RGB) {
        const double *places[] = {colours->white_point_xy, colours->primaries_red_xy,
                                  colours->primaries_green_xy, colours->primaries_blue_xy};
        for (int i = 0; i < 8; i++)
            space->chromaticities[i] = places[i / 2][i % 2];
    } else if (colours->color_space != JXL_COLOR_SPACE_GRAY) {
        return false;
    }
    if (curve == JXL_TRANSFER_FUNCTION_LINEAR || curve == JXL_TRANSFER_FUNCTION_DCI) {
        space->gamma = curve == JXL_TRANSFER_FUNCTION_DCI ? 1 / 2.6 : 1;
        return true;
    }
    for (space->curve = CURVE_SRGB; space->curve < CURVE_HLG && CURVES[space->curve] != curve;)
        space->curve++;
    space->gamma = space->curve == CURVE_GAMMA ? colours->gamma : 0;
    return CURVES[space->curve] == curve;
}

/* Readers know the usual primaries by their codes, which are CICP's but for Display P3. */
JxlColorEncoding libjxl_from_space(const colour_space *space, int colour_channels)
{
    enum { DISPLAY_P3 = 12 };
    const double *xy = chromaticities_of(space);
    int code = primaries_code(space);
    bool is_usual = code == JXL_PRIMARIES_SRGB || code == JXL_PRIMARIES_2100 || code == DISPLAY_P3;
    JxlPrimaries usual = code == DISPLAY_P3 ? JXL_PRIMARIES_P3 : (JxlPrimaries)code;
    return (JxlColorEncoding){
        .color_space = colour_channels == 1 ? JXL_COLOR_SPACE_GRAY : JXL_COLOR_SPACE_RGB,
        .white_point = is_usual ? JXL_WHITE_POINT_D65 : JXL_WHITE_POINT_CUSTOM,
        .white_point_xy = {xy[0], xy[1]},
        .primaries = is_usual ? usual : JXL_PRIMARIES_CUSTOM,
        .primaries_red_xy = {xy[2], xy[3]},
        .primaries_green_xy = {xy[4], xy[5]},
        .primaries_blue_xy = {xy[6], xy[7]},
        .transfer_function = CURVES[space->curve],
        .gamma = space->gamma,
        .rendering_intent = JXL_RENDERING_INTENT_RELATIVE};
}
