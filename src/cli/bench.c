/* srcnn bench: the speed of each engine on this machine. */
#include "base/system.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/hardware.h"
#include "cli/json.h"
#include "cli/models.h"

#include <math.h>
#include <stdlib.h>

static const double SECONDS_OF_REPEATS = 1;

typedef struct trial {
    const char *model_name;
    srcnn_model *model;
    double scale;
    srcnn_image source, result;
    buffer source_storage, result_storage;
    double cpu_seconds; /* NAN until the CPU has run */
} trial;

typedef struct measurement {
    srcnn_timings split;
    double seconds;
} measurement;

/* Edges and noise: a flat picture would let the chips run cooler, and so faster. */
static void paint(const srcnn_image *image)
{
    uint32_t noise = 1;
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = pixel_at(image, 0, y);
        for (size_t i = 0; i < row_bytes(image); i++) {
            noise = noise * 1664525 + 1013904223;
            row[i] = (uint8_t)(((i / 3 ^ (size_t)y) & 0xC0) + (noise >> 26));
        }
    }
}

static bool prepare(trial *self, const settings *given, srcnn_error *error)
{
    self->model = load_model(self->model_name, given->quiet, error);
    if (!self->model)
        return false;
    self->scale = given->scale ? given->scale : srcnn_model_scale(self->model);
    self->result = self->source = (srcnn_image){.channels = 3};
    self->source.width = (int)ceil((given->width ? given->width : 3840) / self->scale);
    self->source.height = (int)ceil((given->height ? given->height : 2160) / self->scale);
    self->result.width = (int)lround(self->source.width * self->scale);
    self->result.height = (int)lround(self->source.height * self->scale);
    if (!image_place(&self->source, &self->source_storage, error) ||
        !image_place(&self->result, &self->result_storage, error))
        return false;
    paint(&self->source);
    return true;
}

/* Keeps the fastest run. */
static bool measure(const trial *self, srcnn_upscaler *upscaler, measurement *best,
                    srcnn_error *error)
{
    const srcnn_timings *total = &srcnn_get_info(upscaler)->timings;
    double deadline = INFINITY;
    best->seconds = INFINITY;
    do {
        srcnn_timings before = *total;
        double start = clock_seconds();
        if (!srcnn_upscale(upscaler, self->model, &self->source, &self->result, error))
            return false;
        double seconds = clock_seconds() - start;
        if (seconds < best->seconds)
            *best = (measurement){.split = {.context = total->context,
                                            .compile = total->compile,
                                            .upload = total->upload - before.upload,
                                            .kernels = total->kernels - before.kernels,
                                            .readback = total->readback - before.readback},
                                  .seconds = seconds};
        deadline = fmin(deadline, clock_seconds() + SECONDS_OF_REPEATS);
    } while (clock_seconds() < deadline);
    return true;
}

static double megapixels(const trial *self)
{
    return 1e-6 * self->result.width * self->result.height;
}

static bool print_json(const trial *self, const srcnn_info *engine, const measurement *took)
{
    cJSON *line = cJSON_CreateObject();
    return json_print(
        line, json_add_text(line, "model", self->model_name) &&
                  json_add_text(line, "backend", srcnn_backend_name(engine->backend)) &&
                  json_add_text(line, "device", engine->device) &&
                  json_add_number(line, "scale", self->scale, 6) &&
                  json_add_number(line, "width", self->result.width, 0) &&
                  json_add_number(line, "height", self->result.height, 0) &&
                  json_add_number(line, "context", took->split.context, 6) &&
                  json_add_number(line, "compile", took->split.compile, 6) &&
                  json_add_number(line, "upload", took->split.upload, 6) &&
                  json_add_number(line, "kernels", took->split.kernels, 6) &&
                  json_add_number(line, "readback", took->split.readback, 6) &&
                  json_add_number(line, "seconds", took->seconds, 6) &&
                  json_add_number(line, "mpx_per_second", megapixels(self) / took->seconds, 2) &&
                  json_add_number(line, "times_cpu", self->cpu_seconds / took->seconds, 2));
}

static void print_heading(const trial *self)
{
    print_text(self->model_name);
    printf(" at x%g, to %dx%d; times in ms\n%-9s %8s %8s %8s %8s %8s %8s %8s %7s  %s\n",
           self->scale, self->result.width, self->result.height, "backend", "context", "compile",
           "upload", "kernels", "readback", "picture", "Mpx/s", "vs CPU", "device");
}

static bool print_row(const trial *self, const srcnn_info *engine, const measurement *took)
{
    char ratio[32] = "";
    if (!isnan(self->cpu_seconds))
        snprintf(ratio, sizeof ratio, "%.2fx", self->cpu_seconds / took->seconds);
    const srcnn_timings *split = &took->split;
    printf("%-9s %8.1f %8.1f %8.2f %8.2f %8.2f %8.2f %8.1f %7s  %s\n",
           srcnn_backend_name(engine->backend), 1e3 * split->context, 1e3 * split->compile,
           1e3 * split->upload, 1e3 * split->kernels, 1e3 * split->readback, 1e3 * took->seconds,
           megapixels(self) / took->seconds, ratio, engine->device);
    return fflush(stdout) == 0;
}

static bool time_engine(trial *self, const settings *given, srcnn_upscaler *upscaler,
                        srcnn_error *error)
{
    measurement took = {0};
    if (!measure(self, upscaler, &took, error))
        return false;
    const srcnn_info *engine = srcnn_get_info(upscaler);
    if (engine->backend == SRCNN_BACKEND_CPU)
        self->cpu_seconds = took.seconds;
    if (engine->precision_reason && !given->quiet)
        say("vulkan leaves this to compute: %s", engine->precision_reason);
    bool printed;
    if (given->json)
        printed = print_json(self, engine, &took);
    else
        printed = print_row(self, engine, &took);
    return printed || fail_errno(error, "cannot write to standard output");
}

/* Sets `*backend` to the one that ran. */
static bool run_engine(trial *self, const settings *given, srcnn_backend *backend,
                       srcnn_error *error)
{
    settings one = *given;
    one.backend = *backend;
    srcnn_upscaler *upscaler = open_upscaler(&one, error);
    bool done = upscaler && time_engine(self, given, upscaler, error);
    if (done)
        *backend = srcnn_get_info(upscaler)->backend;
    srcnn_close(upscaler);
    return done;
}

/* For endless work, GPU takes them if the hardware has any. By name, Vulkan could be software. */
static bool run_matrix_units(trial *self, const settings *given, srcnn_error *error)
{
    settings endless = *given;
    endless.backend = SRCNN_BACKEND_GPU;
    endless.expected_multiply_adds = INFINITY;
    srcnn_upscaler *upscaler = open_upscaler(&endless, error);
    bool done = upscaler && (srcnn_get_info(upscaler)->backend != SRCNN_BACKEND_VULKAN ||
                             time_engine(self, given, upscaler, error));
    srcnn_close(upscaler);
    return done;
}

static bool run_engines(trial *self, const settings *given, srcnn_error *error)
{
    if (!given->json)
        print_heading(self);
    if (given->backend != SRCNN_BACKEND_AUTO)
        return run_engine(self, given, &(srcnn_backend){given->backend}, error);
    if (!run_engine(self, given, &(srcnn_backend){SRCNN_BACKEND_CPU}, error))
        return false;
    srcnn_backend gpu = SRCNN_BACKEND_GPU;
    if (run_engine(self, given, &gpu, error))
        return gpu == SRCNN_BACKEND_FRAGMENT ||
               (run_engine(self, given, &(srcnn_backend){SRCNN_BACKEND_FRAGMENT}, error) &&
                run_matrix_units(self, given, error));
    if (error->status != SRCNN_ERROR_UNAVAILABLE || given->device >= 0)
        return false;
    if (!given->quiet)
        say("there is no hardware GPU to measure");
    return true;
}

int bench_command(settings *given)
{
    srcnn_error error;
    bool done = true;
    for (int i = 0; done && i < given->model_count; i++) {
        trial current = {.model_name = given->models[i], .cpu_seconds = NAN};
        done = prepare(&current, given, &error) && run_engines(&current, given, &error);
        srcnn_model_free(current.model);
        buffer_free(&current.source_storage);
        buffer_free(&current.result_storage);
    }
    return done ? EXIT_SUCCESS : give_up(&error);
}
