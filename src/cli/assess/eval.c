/* srcnn eval FOLDER: the models' quality on originals, beside bicubic. */
#include "base/numbers.h"
#include "cli/assess/evaluation.h"
#include "cli/assess/pairing.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/hardware.h"
#include "cli/json.h"
#include "cli/options.h"
#include "io/picture_file.h"

#include <math.h>
#include <string.h>

static bool enter(evaluation *self, const char *name, denoising denoise, bool quiet,
                  srcnn_error *error)
{
    for (int i = 0; i < self->count; i++)
        if (strcmp(self->contestants[i].models.name, name) == 0)
            return true;
    return model_pair_load(&self->contestants[self->count++].models, name, denoise, quiet, error);
}

static bool enter_all(evaluation *self, const settings *given, srcnn_error *error)
{
    for (const double *scale = given->scales; scale < given->scales + given->scale_count; scale++)
        if (*scale == 1 || *scale != floor(*scale))
            return FAIL_USAGE(error, "eval takes a whole --scale of 2 or more, not %g", *scale);
    bool entered = enter(self, "bicubic", DENOISE_OFF, given->quiet, error);
    for (int i = 0; entered && i < given->model_count; i++)
        entered = enter(self, given->models[i], given->denoise, given->quiet, error);
    return entered;
}

static const listed *source_of(const evaluation *self, const listed *file, srcnn_error *error)
{
    const assessment *run = &self->run;
    if (run->inputs.count == 1 && run->sources.count == 1)
        return run->sources.files;
    return find_namesake(&run->sources, self->round, file, error);
}

/* 0 if it cannot be told. The picture is loaded again to be scored, and any message comes then. */
static int scale_of_source(const evaluation *self, const listed *file)
{
    srcnn_error error;
    losses lost = {0};
    specimen both = {0};
    double max_pixels = self->run.given->max_pixels;
    const listed *source = source_of(self, file, &error);
    bool loaded = source && picture_load(&both.reduced, source->path, max_pixels, &lost, &error) &&
                  picture_load(&both.original, file->path, max_pixels, &lost, &error);
    int scale = loaded ? scale_between(&both.reduced.image, &both.original.image) : 0;
    specimen_free(&both);
    return scale;
}

static int default_scale(const evaluation *self)
{
    int scale = 0;
    for (size_t i = 0; self->run.given->sources && i < self->run.inputs.count; i++)
        if ((scale = scale_of_source(self, &self->run.inputs.files[i])))
            return scale;
    for (int i = 0; i < self->count; i++)
        scale = max_int(scale, srcnn_model_scale(self->contestants[i].models.clean));
    return scale;
}

static bool try_model(evaluation *self, contestant *next, specimen *subject, srcnn_error *error)
{
    variant chosen = model_pair_choose(&next->models, &subject->reduced);
    srcnn_backend backend = srcnn_get_info(self->upscaler)->backend;
    double start = working_seconds(self->upscaler);
    if (!srcnn_upscale(self->upscaler, chosen.model, &subject->reduced.image, &subject->enlarged,
                       error))
        return false;
    next->latest = (attempt){.seconds = working_seconds(self->upscaler) - start,
                             .denoised = chosen.is_for_worn};
    follow_backend(self->upscaler, backend, self->run.given);
    page_add_picture(&self->run.report, next->models.name, &subject->enlarged,
                     &subject->original.meta);
    return specimen_score(subject, self->run.threads, &next->latest.found, error);
}

/* By the most that a model loses to bicubic. A perfect result's PSNR must be finite for that. */
static ranking latest_ranking(const evaluation *self)
{
    const double perfect = 1000;
    double bicubic = fmin(self->contestants[0].latest.found.psnr, perfect);
    double least = self->count > 1 ? perfect : bicubic;
    for (int i = 1; i < self->count; i++)
        least = fmin(least, self->contestants[i].latest.found.psnr);
    return (ranking){.badness = bicubic - least, .psnr = least};
}

static bool try_all(evaluation *self, specimen *subject, srcnn_error *error)
{
    if (!specimen_prepare(subject, self->upscaler, self->scale, self->run.given->jpeg, error))
        return false;
    for (int i = 0; i < self->count; i++)
        if (!try_model(self, &self->contestants[i], subject, error))
            return false;
    page_add_picture(&self->run.report, "original", &subject->truth, &subject->original.meta);
    page_rank_item(&self->run.report, latest_ranking(self));
    return true;
}

static bool prints_table(const evaluation *self)
{
    return !self->run.given->json && !self->run.given->quiet;
}

static bool add_figures(cJSON *line, const evaluation *self, const contestant *entry,
                        double megapixels)
{
    const attempt *result = &entry->latest;
    srcnn_backend backend = srcnn_get_info(self->upscaler)->backend;
    return json_add_text(line, "model", entry->models.name) &&
           json_add(line, "denoised", cJSON_CreateBool(result->denoised)) &&
           json_add_text(line, "backend", srcnn_backend_name(backend)) &&
           json_add_number(line, "scale", self->scale, 0) &&
           json_add_number(line, "psnr", result->found.psnr, SCORE_DECIMALS) &&
           json_add_number(line, "ssim", result->found.ssim, SCORE_DECIMALS) &&
           json_add_number(line, "rgb_psnr", result->found.rgb_psnr, SCORE_DECIMALS) &&
           json_add_number(line, "seconds", result->seconds, 6) &&
           json_add_number(line, "mpx_per_second", megapixels / result->seconds, 2);
}

static void record(evaluation *self, const listed *file, double megapixels)
{
    self->scored++;
    self->megapixels += megapixels;
    for (contestant *next = self->contestants; next < self->contestants + self->count; next++) {
        next->total.found.psnr += next->latest.found.psnr;
        next->total.found.ssim += next->latest.found.ssim;
        next->total.found.rgb_psnr += next->latest.found.rgb_psnr;
        next->total.seconds += next->latest.seconds;
        next->total.denoised |= next->latest.denoised;
        cJSON *line = assessment_line(&self->run, file->path, NULL);
        assessment_publish(&self->run, line, add_figures(line, self, next, megapixels));
    }
    if (prints_table(self))
        print_scores(self, self->run.given->input_count > 1 ? file->path : file->relative);
}

static void record_means(evaluation *self)
{
    for (contestant *next = self->contestants; next < self->contestants + self->count; next++) {
        next->latest = next->total;
        next->latest.found.psnr /= (double)self->scored;
        next->latest.found.ssim /= (double)self->scored;
        next->latest.found.rgb_psnr /= (double)self->scored;
        cJSON *line = cJSON_CreateObject();
        assessment_publish(&self->run, line,
                           json_add_number(line, "pictures", (double)self->scored, 0) &&
                               add_figures(line, self, next, self->megapixels));
    }
    if (prints_table(self)) {
        print_scores(self, "mean");
        print_speeds(self);
    }
}

static bool load(const evaluation *self, specimen *subject, const listed *file, srcnn_error *error)
{
    if (!assessment_load(&self->run, &subject->original, file->path, error))
        return false;
    if (!self->run.given->sources)
        return true;
    const listed *source = source_of(self, file, error);
    if (!source)
        return fail_about(file->path, error);
    return assessment_load(&self->run, &subject->reduced, source->path, error);
}

static void evaluate(evaluation *self, const listed *file)
{
    specimen subject = {0};
    srcnn_error error;
    if (load(self, &subject, file, &error) &&
        (try_all(self, &subject, &error) || fail_about(file->path, &error)))
        record(self, file, 1e-6 * subject.truth.width * subject.truth.height);
    else
        assessment_publish(&self->run, assessment_line(&self->run, file->path, &error), true);
    specimen_free(&subject);
}

static void run_round(evaluation *self)
{
    self->scored = 0;
    self->megapixels = 0;
    for (int i = 0; i < self->count; i++)
        self->contestants[i].total = (attempt){0};
    if (prints_table(self))
        print_heading(self);
    for (size_t i = 0; i < self->run.inputs.count; i++) {
        evaluate(self, &self->run.inputs.files[i]);
        page_next_item(&self->run.report);
        progress_advance(&self->run.bar, 1);
    }
    if (self->scored > 0)
        record_means(self);
    page_next_item(&self->run.report);
}

static void evaluate_all(evaluation *self)
{
    const settings *given = self->run.given;
    int rounds = max_int(1, given->scale_count);
    progress_start(&self->run.bar, rounds * self->run.inputs.count, !given->quiet);
    for (self->round = 0; self->round < rounds; self->round++) {
        self->scale = given->scale ? (int)given->scales[self->round] : default_scale(self);
        run_round(self);
    }
}

int eval_command(settings *given)
{
    srcnn_error error;
    evaluation self = {0};
    bool ready = enter_all(&self, given, &error) && assessment_start(&self.run, given, &error) &&
                 (self.upscaler = open_upscaler(given, &error));
    if (ready)
        evaluate_all(&self);
    srcnn_close(self.upscaler);
    for (int i = 0; i < self.count; i++)
        model_pair_free(&self.contestants[i].models);
    return assessment_end(&self.run, ready ? NULL : &error);
}
