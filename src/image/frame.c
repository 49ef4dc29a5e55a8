#include "image/frame.h"

#include "base/numbers.h"

chroma_axis chroma_across(const srcnn_frame *frame)
{
    srcnn_chroma chroma = frame->chroma;
    srcnn_siting siting = frame->siting;
    int factor = chroma == SRCNN_CHROMA_411                                 ? 4
                 : chroma == SRCNN_CHROMA_420 || chroma == SRCNN_CHROMA_422 ? 2
                                                                            : 1;
    bool midway = siting == SRCNN_SITING_CENTRE || siting == SRCNN_SITING_TOP ||
                  siting == SRCNN_SITING_BOTTOM;
    return (chroma_axis){.factor = factor, .siting = midway ? factor / 2.0 : 0.5};
}

chroma_axis chroma_down(const srcnn_frame *frame)
{
    static const double sitings[] = {[SRCNN_SITING_TOP_LEFT] = 0.5,    [SRCNN_SITING_TOP] = 0.5,
                                     [SRCNN_SITING_LEFT] = 1,          [SRCNN_SITING_CENTRE] = 1,
                                     [SRCNN_SITING_BOTTOM_LEFT] = 1.5, [SRCNN_SITING_BOTTOM] = 1.5};
    if (frame->chroma != SRCNN_CHROMA_420)
        return (chroma_axis){.factor = 1, .siting = 0.5};
    return (chroma_axis){.factor = 2, .siting = sitings[frame->siting]};
}

level_range nominal_levels(const srcnn_frame *frame, int plane)
{
    int shift = frame->bits - 8;
    if (frame->full_range)
        return (level_range){0, (1 << frame->bits) - 1};
    return (level_range){16 << shift, (plane == 0 ? 235 : 240) << shift};
}

srcnn_image frame_plane(const srcnn_frame *frame, int plane)
{
    return (srcnn_image){
        .pixels = frame->planes[plane].samples,
        .stride = frame->planes[plane].stride,
        .width = divide_up(frame->width, plane > 0 ? chroma_across(frame).factor : 1),
        .height = divide_up(frame->height, plane > 0 ? chroma_down(frame).factor : 1),
        .channels = 1,
        .sample = frame->bits > 8 ? SRCNN_U16 : SRCNN_U8};
}

size_t frame_bytes(const srcnn_frame *frame)
{
    size_t size = 0;
    for (int i = 0; i < plane_count(frame); i++) {
        srcnn_image plane = frame_plane(frame, i);
        size += image_bytes(&plane);
    }
    return size;
}

bool frame_place(srcnn_frame *frame, buffer *storage, srcnn_error *error)
{
    uint8_t *next = buffer_scratch(storage, frame_bytes(frame), error);
    if (!next)
        return false;
    for (int i = 0; i < plane_count(frame); i++) {
        srcnn_image plane = frame_plane(frame, i);
        frame->planes[i] = (srcnn_plane){.samples = next, .stride = row_bytes(&plane)};
        next += image_bytes(&plane);
    }
    return true;
}
