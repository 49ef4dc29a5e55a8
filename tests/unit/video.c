/* Frames of video, in the ways that the command line does not use them. */
#include "unit.h"

#include "image/frame.h"

#include <stdlib.h>
#include <string.h>

/* Full-range noise, with padding after each row. */
static srcnn_frame random_frame(int width, int height)
{
    srcnn_frame frame = {
        .size = sizeof frame, .width = width, .height = height, .full_range = true};
    for (int i = 0; i < 3; i++) {
        srcnn_image shape = frame_plane(&frame, i);
        srcnn_image plane = random_image(shape.width, shape.height, 1, SRCNN_U8);
        frame.planes[i] = (srcnn_plane){.samples = plane.pixels, .stride = plane.stride};
    }
    return frame;
}

static void free_frame(const srcnn_frame *frame)
{
    for (int i = 0; i < 3; i++)
        free(frame->planes[i].samples);
}

/* The model is freed at once, as the header allows. */
static srcnn_video *begin(srcnn_upscaler *upscaler, const srcnn_frame *source,
                          const srcnn_frame *result, srcnn_error *error)
{
    srcnn_model *model = srcnn_model_builtin("fast", NULL);
    srcnn_video_request request = {.size = sizeof request,
                                   .model = model,
                                   .format = source,
                                   .width = result->width,
                                   .height = result->height};
    srcnn_video *video = srcnn_video_begin(upscaler, &request, error);
    srcnn_model_free(model);
    return video;
}

TEST(planes_are_enlarged_as_grey_pictures_are)
{
    srcnn_upscaler *upscaler = open_backend(SRCNN_BACKEND_CPU);
    srcnn_frame source = random_frame(14, 10), result = random_frame(42, 30);
    source.siting = result.siting = SRCNN_SITING_CENTRE;
    srcnn_video *video = begin(upscaler, &source, &result, NULL);
    assert_true(srcnn_video_upscale(video, &source, &result, NULL));
    for (int i = 0; i < 3; i++) {
        srcnn_model *model = srcnn_model_builtin(i == 0 ? "fast" : "bicubic", NULL);
        srcnn_image from = frame_plane(&source, i), found = frame_plane(&result, i);
        srcnn_image expected = random_image(found.width, found.height, 1, SRCNN_U8);
        assert_true(srcnn_upscale(upscaler, model, &from, &expected, NULL));
        assert_true(largest_difference(&found, &expected) == 0);
        free(expected.pixels);
        srcnn_model_free(model);
    }
    srcnn_video_end(video);
    srcnn_close(upscaler);
    free_frame(&source);
    free_frame(&result);
}

static void expect_refusal(srcnn_video *video, const srcnn_frame *source, const srcnn_frame *result,
                           const char *cause)
{
    srcnn_error error;
    assert_false(srcnn_video_upscale(video, source, result, &error));
    assert_int_equal(error.status, SRCNN_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, cause));
}

TEST(wrong_frames_are_refused_by_name)
{
    srcnn_upscaler *upscaler = open_backend(SRCNN_BACKEND_CPU);
    srcnn_frame source = random_frame(5, 3), result = random_frame(10, 6), wrong = source;
    srcnn_video *video = begin(upscaler, &source, &result, NULL);
    expect_refusal(NULL, &source, &result, "the video is NULL");
    expect_refusal(video, NULL, &result, "`size`");
    expect_refusal(video, &source, &source, "the result must be 10x6");
    wrong.planes[2].stride = 2;
    expect_refusal(video, &wrong, &result, "stride");
    wrong.planes[1].samples = NULL;
    expect_refusal(video, &wrong, &result, "no pixels");
    wrong.matrix = SRCNN_MATRIX_BT601;
    expect_refusal(video, &wrong, &result, "format is not the video's");
    wrong.bits = 17;
    assert_null(begin(upscaler, &wrong, &result, NULL));
    assert_null(begin(NULL, &source, &result, NULL));
    srcnn_video_end(video);
    srcnn_close(upscaler);
    free_frame(&source);
    free_frame(&result);
}

int test_video(void)
{
    const struct CMUnitTest video[] = {
        cmocka_unit_test(planes_are_enlarged_as_grey_pictures_are),
        cmocka_unit_test(wrong_frames_are_refused_by_name),
    };
    return cmocka_run_group_tests(video, NULL, NULL);
}
