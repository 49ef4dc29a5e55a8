/* The public interface, in the ways that the command line does not use it. */
#include "unit.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static srcnn_model *model;

static srcnn_request request_for(srcnn_image source, int width, int height)
{
    return (srcnn_request){.size = sizeof(srcnn_request),
                           .model = model,
                           .source = source,
                           .width = width,
                           .height = height};
}

static srcnn_image upscaled(srcnn_upscaler *upscaler, const srcnn_image *source, int width,
                            int height, srcnn_sample sample)
{
    srcnn_image result = random_image(width, height, source->channels, sample);
    srcnn_error error;
    if (!srcnn_upscale(upscaler, model, source, &result, &error))
        fail_msg("%s", error.message);
    return result;
}

static void match_reference_in_every_format(srcnn_backend backend)
{
    const float allowed[] = {
        [SRCNN_U8] = 1.01f / 255, [SRCNN_U16] = 0.25f / 255, [SRCNN_F32] = 0.25f / 255};
    srcnn_upscaler *engine = open_backend(backend),
                   *reference = open_backend(SRCNN_BACKEND_REFERENCE);
    assert_int_equal(srcnn_get_info(engine)->backend, backend);
    for (int i = 0; i < 2 * 3 * 3; i++) {
        srcnn_sample from = i % 3, to = i / 3 % 3;
        srcnn_image source = random_image(13, 7, i < 9 ? 1 : 3, from);
        srcnn_image found = upscaled(engine, &source, 39, 21, to);
        srcnn_image expected = upscaled(reference, &source, 39, 21, to);
        assert_true(largest_difference(&found, &expected) <= allowed[to]);
        free(source.pixels);
        free(found.pixels);
        free(expected.pixels);
    }
    srcnn_close(engine);
    srcnn_close(reference);
}

TEST(cpu_takes_every_pixel_format)
{
    match_reference_in_every_format(SRCNN_BACKEND_CPU);
}

TEST(compute_takes_every_pixel_format)
{
    match_reference_in_every_format(SRCNN_BACKEND_COMPUTE);
}

TEST(fragment_takes_every_pixel_format)
{
    match_reference_in_every_format(SRCNN_BACKEND_FRAGMENT);
}

static void read_in_random_bands(srcnn_stream *stream, const srcnn_image *result)
{
    assert_non_null(stream);
    for (int y = 0; y < result->height;) {
        srcnn_image band = image_rows(result, y, min_int(1 + random_below(20), result->height - y));
        assert_true(srcnn_read(stream, &band, NULL));
        y += band.height;
    }
    srcnn_image extra = image_rows(result, 0, 1);
    assert_false(srcnn_read(stream, &extra, NULL));
    srcnn_end(stream);
}

TEST(bands_of_any_height_add_up_to_the_whole)
{
    srcnn_upscaler *cpu = open_backend(SRCNN_BACKEND_CPU);
    for (int round = 0; round < 60; round++) {
        int width = 1 + random_below(12), height = 1 + random_below(30);
        srcnn_image source = random_image(width, height, 1 + random_below(4), SRCNN_U8);
        double scale = round % 2 ? 1 + random_below(9) : 0.2 + 6 * random_unit();
        srcnn_request request = {.size = sizeof request, .model = model, .source = source};
        request.width = max_int(1, (int)(width * scale));
        request.height = max_int(1, (int)(height * scale));
        request.wrap = random_below(2);
        srcnn_image whole = random_image(request.width, request.height, source.channels, SRCNN_F32);
        srcnn_stream *stream = srcnn_begin(cpu, &request, NULL);
        assert_true(srcnn_read(stream, &whole, NULL));
        srcnn_end(stream);
        srcnn_image parts = random_image(request.width, request.height, source.channels, SRCNN_F32);
        read_in_random_bands(srcnn_begin(cpu, &request, NULL), &parts);
        assert_true(largest_difference(&whole, &parts) < 1e-4f);
        free(source.pixels);
        free(whole.pixels);
        free(parts.pixels);
    }
    srcnn_close(cpu);
}

static srcnn_image streamed(srcnn_upscaler *upscaler, srcnn_request request)
{
    request.size = sizeof request;
    srcnn_image result =
        random_image(request.width, request.height, request.source.channels, SRCNN_F32);
    read_in_random_bands(srcnn_begin(upscaler, &request, NULL), &result);
    return result;
}

static srcnn_image tiled(const srcnn_image *tile, int times)
{
    int width = tile->width, height = tile->height;
    srcnn_image all = random_image(width * times, height * times, tile->channels, tile->sample);
    for (int i = 0; i < times * times; i++) {
        srcnn_image place =
            image_crop(&all, (rect){i % times * width, i / times * height, width, height});
        image_copy(tile, &place);
    }
    return all;
}

TEST(a_wrapped_region_anywhere_shows_what_a_tiling_would)
{
    enum { SIDE = 8, TIMES = 19, MIDDLE = TIMES / 2 * SIDE };
    srcnn_upscaler *cpu = open_backend(SRCNN_BACKEND_CPU);
    for (int round = 0; round < 24; round++) {
        srcnn_request request = {.model = model, .wrap = true};
        srcnn_image tile = request.source = random_image(SIDE, SIDE, 1 + round % 2, SRCNN_U8);
        request.region = (srcnn_region){random_below(4 * 7 * SIDE) / 4.0 - 4 * SIDE,
                                        random_below(4 * 7 * SIDE) / 4.0 - 4 * SIDE,
                                        4 + random_below(12), 4 + random_below(12)};
        request.width = 1 + random_below(round % 3 ? 4 : 8);
        request.height = 1 + random_below(round % 3 ? 4 : 8);
        srcnn_image found = streamed(cpu, request);

        request.source = tiled(&tile, TIMES);
        request.region.x += MIDDLE;
        request.region.y += MIDDLE;
        request.wrap = false;
        srcnn_image expected = streamed(cpu, request);
        assert_true(largest_difference(&found, &expected) < 1e-4f);
        free(tile.pixels);
        free(request.source.pixels);
        free(found.pixels);
        free(expected.pixels);
    }
    srcnn_close(cpu);
}

TEST(a_request_may_allow_a_larger_scale_and_is_held_to_it)
{
    srcnn_upscaler *cpu = open_backend(SRCNN_BACKEND_CPU);
    srcnn_request request = request_for(random_image(2, 1, 1, SRCNN_U8), 40, 20);
    static const int refused[] = {0, 19, -1, SRCNN_MAX_SIDE + 1};
    for (int i = 0; i < COUNT_OF(refused); i++) {
        request.max_scale = refused[i];
        assert_null(srcnn_begin(cpu, &request, NULL));
    }
    request.max_scale = 20;
    free(streamed(cpu, request).pixels);
    request.alpha = SRCNN_ALPHA_DATA + 1;
    assert_null(srcnn_begin(cpu, &request, NULL));
    free(request.source.pixels);
    srcnn_close(cpu);
}

TEST(a_stream_tells_of_the_floats_between_its_passes)
{
    srcnn_upscaler *cpu = open_backend(SRCNN_BACKEND_CPU);
    srcnn_request request = request_for(random_image(10, 10, 3, SRCNN_U8), 40, 40);
    srcnn_stream *one_pass = srcnn_begin(cpu, &request, NULL);
    request.width = request.height = 160;
    srcnn_stream *two_passes = srcnn_begin(cpu, &request, NULL);
    assert_int_equal(srcnn_stream_bytes(one_pass), 0);
    assert_int_equal(srcnn_stream_bytes(two_passes), sizeof(float[40][40][3]));
    srcnn_end(one_pass);
    srcnn_end(two_passes);
    free(request.source.pixels);
    srcnn_close(cpu);
}

typedef struct inheritance {
    srcnn_upscaler *upscaler;
    srcnn_request request;
    srcnn_stream *stream;
    srcnn_image result;
} inheritance;

/* It allocates nothing, as a sanitizer's allocator may be locked by a thread that the child lacks.
 */
static bool is_refused(const inheritance *self)
{
    srcnn_error error;
    bool refused =
        !srcnn_read(self->stream, &self->result, NULL) &&
        !srcnn_begin(self->upscaler, &self->request, NULL) &&
        !srcnn_upscale(self->upscaler, model, &self->request.source, &self->result, &error) &&
        strstr(error.message, "fork");
    srcnn_close(self->upscaler);
    return refused;
}

static bool can_start_afresh(const inheritance *self)
{
    srcnn_end(self->stream);
    srcnn_upscaler *own = try_backend(SRCNN_BACKEND_CPU, 0, NULL);
    return srcnn_upscale(own, model, &self->request.source, &self->result, NULL);
}

__attribute__((unused)) static bool gets_no_opengl(const inheritance *self)
{
    (void)self;
    srcnn_error error;
    return !try_backend(SRCNN_BACKEND_COMPUTE, 0, &error) &&
           error.status == SRCNN_ERROR_UNAVAILABLE;
}

static void expect_of_a_child(srcnn_upscaler *upscaler, bool (*holds)(const inheritance *))
{
    inheritance all = {.upscaler = upscaler,
                       .request = request_for(random_image(20, 10, 3, SRCNN_U8), 40, 20)};
    all.result = upscaled(upscaler, &all.request.source, 40, 20, SRCNN_U8);
    all.stream = srcnn_begin(upscaler, &all.request, NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(100); /* so that a hang fails */
        _exit(holds(&all) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    read_in_random_bands(all.stream, &all.result);
    free(all.request.source.pixels);
    free(all.result.pixels);
    srcnn_close(upscaler);
}

static srcnn_upscaler *open_on_one_thread(srcnn_backend backend)
{
    srcnn_close(open_backend(backend)); /* which may skip the test */
    return try_backend(backend, 1, NULL);
}

TEST(a_child_may_open_an_upscaler_of_its_own)
{
    expect_of_a_child(open_on_one_thread(SRCNN_BACKEND_CPU), can_start_afresh);
}

TEST(an_inherited_upscaler_fails_and_does_not_hang)
{
    expect_of_a_child(open_backend(SRCNN_BACKEND_CPU), is_refused);
}

TEST(inherited_opengl_fails_and_does_not_hang)
{
    expect_of_a_child(open_backend(SRCNN_BACKEND_COMPUTE), is_refused);
#ifndef __SANITIZE_ADDRESS__ /* this child allocates */
    expect_of_a_child(open_on_one_thread(SRCNN_BACKEND_COMPUTE), gets_no_opengl);
#endif
}

static void expect_refusal(srcnn_image source, srcnn_image result, const char *cause)
{
    srcnn_upscaler *cpu = open_backend(SRCNN_BACKEND_CPU);
    srcnn_error error;
    assert_false(srcnn_upscale(cpu, model, &source, &result, &error));
    if (!strstr(error.message, cause))
        fail_msg("\"%s\" lacks \"%s\"", error.message, cause);
    srcnn_close(cpu);
}

TEST(wrong_pictures_are_refused_by_name)
{
    static uint16_t room[100];
    const srcnn_image sound = {.pixels = room, .stride = 2, .width = 2, .height = 2, .channels = 1};
    srcnn_image wrong = sound;
    wrong.pixels = NULL;
    expect_refusal(wrong, sound, "no pixels");

    wrong = sound;
    wrong.width = 0;
    expect_refusal(wrong, sound, "empty");

    wrong = sound;
    wrong.stride = 1;
    expect_refusal(wrong, sound, "stride");

    wrong = sound;
    wrong.sample = SRCNN_U16;
    wrong.stride = 5;
    expect_refusal(wrong, sound, "aligned");

    wrong = sound;
    wrong.channels = 5;
    wrong.stride = 20;
    expect_refusal(wrong, sound, "pixel format");

    wrong = sound;
    wrong.channels = 3;
    wrong.stride = 6;
    expect_refusal(sound, wrong, "channels");

    wrong = sound;
    wrong.width = 33;
    wrong.stride = 33;
    expect_refusal(sound, wrong, "16 times");
}

TEST(an_older_callers_shorter_options_work)
{
    srcnn_options options = {
        .size = offsetof(srcnn_options, threads), .backend = SRCNN_BACKEND_CPU, .threads = -1};
    srcnn_upscaler *upscaler = srcnn_open(&options, NULL);
    assert_non_null(upscaler);
    srcnn_close(upscaler);
    options.size = sizeof options;
    assert_null(srcnn_open(&options, NULL));
}

TEST(a_newer_callers_longer_options_work_unless_they_ask_for_more)
{
    struct {
        srcnn_options known;
        size_t newer;
    } options = {.known = {.size = sizeof options, .backend = SRCNN_BACKEND_CPU}};
    srcnn_upscaler *upscaler = srcnn_open(&options.known, NULL);
    assert_non_null(upscaler);
    srcnn_close(upscaler);
    options.newer = 1;
    assert_null(srcnn_open(&options.known, NULL));
}

TEST(a_null_that_a_failure_left_is_refused_in_turn)
{
    static uint8_t room[4];
    const srcnn_image image = {.pixels = room, .stride = 2, .width = 2, .height = 2, .channels = 1};
    assert_null(srcnn_model_builtin(NULL, NULL));
    assert_null(srcnn_model_parse(NULL, 100, NULL));
    assert_false(srcnn_upscale(NULL, model, &image, &image, NULL));
    assert_false(srcnn_read(NULL, &image, NULL));
    assert_false(srcnn_pin(NULL, room, sizeof room));
    srcnn_unpin(NULL, room);
}

typedef struct errand {
    srcnn_backend backend;
    srcnn_image source, result;
    bool done;
} errand;

static void *run_errand(void *context)
{
    errand *self = context;
    srcnn_upscaler *own = try_backend(self->backend, 0, NULL);
    self->done = true;
    for (int round = 0; round < 3; round++)
        self->done &= srcnn_upscale(own, model, &self->source, &self->result, NULL);
    srcnn_close(own);
    return NULL;
}

static void match_alone_when_together(srcnn_backend backend)
{
    srcnn_upscaler *alone = open_backend(backend);
    errand errands[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        errands[i] = (errand){.backend = backend,
                              .source = random_image(40, 30, 3, SRCNN_U8),
                              .result = random_image(120, 90, 3, SRCNN_F32)};
        assert_int_equal(pthread_create(&threads[i], NULL, run_errand, &errands[i]), 0);
    }
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 2; i++) {
        srcnn_image expected = upscaled(alone, &errands[i].source, 120, 90, SRCNN_F32);
        assert_true(errands[i].done && largest_difference(&errands[i].result, &expected) == 0);
        free(errands[i].source.pixels);
        free(errands[i].result.pixels);
        free(expected.pixels);
    }
    srcnn_close(alone);
}

TEST(cpu_upscalers_on_two_threads_give_the_same_bytes)
{
    match_alone_when_together(SRCNN_BACKEND_CPU);
}

TEST(compute_upscalers_on_two_threads_give_the_same_bytes)
{
    match_alone_when_together(SRCNN_BACKEND_COMPUTE);
}

TEST(fragment_upscalers_on_two_threads_give_the_same_bytes)
{
    match_alone_when_together(SRCNN_BACKEND_FRAGMENT);
}

int test_library(void)
{
    const struct CMUnitTest library[] = {
        /* The first must run before any driver has threads. */
        cmocka_unit_test(a_child_may_open_an_upscaler_of_its_own),
        cmocka_unit_test(cpu_takes_every_pixel_format),
        cmocka_unit_test(compute_takes_every_pixel_format),
        cmocka_unit_test(fragment_takes_every_pixel_format),
        cmocka_unit_test(bands_of_any_height_add_up_to_the_whole),
        cmocka_unit_test(a_wrapped_region_anywhere_shows_what_a_tiling_would),
        cmocka_unit_test(a_request_may_allow_a_larger_scale_and_is_held_to_it),
        cmocka_unit_test(a_stream_tells_of_the_floats_between_its_passes),
        cmocka_unit_test(an_inherited_upscaler_fails_and_does_not_hang),
        cmocka_unit_test(inherited_opengl_fails_and_does_not_hang),
        cmocka_unit_test(wrong_pictures_are_refused_by_name),
        cmocka_unit_test(an_older_callers_shorter_options_work),
        cmocka_unit_test(a_newer_callers_longer_options_work_unless_they_ask_for_more),
        cmocka_unit_test(a_null_that_a_failure_left_is_refused_in_turn),
        cmocka_unit_test(cpu_upscalers_on_two_threads_give_the_same_bytes),
        cmocka_unit_test(compute_upscalers_on_two_threads_give_the_same_bytes),
        cmocka_unit_test(fragment_upscalers_on_two_threads_give_the_same_bytes),
    };
    model = srcnn_model_builtin("srcnn", NULL);
    int failures = cmocka_run_group_tests(library, NULL, NULL);
    srcnn_model_free(model);
    return failures;
}
