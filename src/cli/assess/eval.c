/* srcnn eval FOLDER: the models' quality on originals, beside bicubic. */
#include "base/numbers.h"
#include "cli/assess/assessment.h"
#include "cli/assess/scoring.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/hardware.h"
#include "cli/json.h"
#include "cli/models.h"
#include "cli/options.h"
#include "io/files/paths.h"

#include <math.h>
#include <string.h>

enum { LEAST_COLUMN = 14 };

typedef struct attempt {
    score found;
    double seconds;
    bool denoised;
} attempt;

typedef struct contestant {
    model_pair models;
    attempt latest, total;
} contestant;

typedef struct evaluation {
    assessment run;
    srcnn_upscaler *upscaler;
    int scale, count;
    contestant contestants[1 + MAX_MODELS];
    size_t scored;
    double megapixels;
} evaluation;

static bool enter(evaluation *self, const char *name, denoising denoise, bool quiet,
                  srcnn_error *error)
{
    for (int i = 0; i < self->count; i++)
        if (strcmp(self->contestants[i].models.name, name) == 0)
            return true;
    model_pair *models = &self->contestants[self->count++].models;
    if (!model_pair_load(models, name, denoise, quiet, error))
        return false;
    self->scale = max_int(self->scale, srcnn_model_scale(models->clean));
    return true;
}

static bool enter_all(evaluation *self, const settings *given, srcnn_error *error)
{
    if (given->scale == 1 || given->scale != floor(given->scale))
        return FAIL_USAGE(error, "eval takes a whole --scale of 2 or more, not %g", given->scale);
    bool entered = enter(self, "bicubic", DENOISE_OFF, given->quiet, error);
    for (int i = 0; entered && i < given->model_count; i++)
        entered = enter(self, given->models[i], given->denoise, given->quiet, error);
    if (given->scale)
        self->scale = (int)given->scale;
    return entered;
}

static bool try_model(evaluation *self, contestant *next, specimen *subject, srcnn_error *error)
{
    const srcnn_model *model = model_pair_choose(&next->models, subject->reduced.jpeg_quality);
    double start = working_seconds(self->upscaler);
    if (!srcnn_upscale(self->upscaler, model, &subject->reduced.image, &subject->enlarged, error))
        return false;
    next->latest = (attempt){.seconds = working_seconds(self->upscaler) - start,
                             .denoised = model != next->models.clean};
    page_add_picture(&self->run.report, next->models.name, &subject->enlarged,
                     &subject->original.meta);
    return specimen_score(subject, self->run.threads, &next->latest.found, error);
}

static bool try_all(evaluation *self, specimen *subject, srcnn_error *error)
{
    if (!specimen_prepare(subject, self->upscaler, self->scale, self->run.given->jpeg, error))
        return false;
    for (int i = 0; i < self->count; i++)
        if (!try_model(self, &self->contestants[i], subject, error))
            return false;
    page_add_picture(&self->run.report, "original", &subject->truth, &subject->original.meta);
    return true;
}

/* ---- The table: a column for each model, and then the picture's name, which may be long ---- */

static bool prints_table(const evaluation *self)
{
    return !self->run.given->json && !self->run.given->quiet;
}

static void print_cell(const contestant *column, const char *text)
{
    int width = max_int(LEAST_COLUMN, (int)strlen(path_name(column->models.name)));
    printf("%*s", max_int(0, width - (int)strlen(text)), "");
    print_text(text);
    printf("   ");
}

static void print_heading(const evaluation *self)
{
    for (const contestant *next = self->contestants; next < self->contestants + self->count; next++)
        print_cell(next, path_name(next->models.name));
    printf("PSNR in dB and SSIM, at x%d\n", self->scale);
}

static void print_scores(const evaluation *self, const char *name)
{
    console_set_status("");
    for (const contestant *next = self->contestants; next < self->contestants + self->count;
         next++) {
        char cell[32];
        snprintf(cell, sizeof cell, "%.2f  %.4f", next->latest.found.psnr, next->latest.found.ssim);
        print_cell(next, cell);
    }
    print_text(name);
    putchar('\n');
    fflush(stdout);
}

static void print_speeds(const evaluation *self)
{
    for (const contestant *next = self->contestants; next < self->contestants + self->count;
         next++) {
        char cell[32];
        snprintf(cell, sizeof cell, "%.1f", self->megapixels / next->total.seconds);
        print_cell(next, cell);
    }
    printf("Mpx/s on %s\n", srcnn_backend_name(srcnn_get_info(self->upscaler)->backend));
}

/* ---- Results ---- */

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

static void evaluate(evaluation *self, const listed *file)
{
    specimen subject = {0};
    srcnn_error error;
    if (assessment_load(&self->run, &subject.original, file->path, &error) &&
        (try_all(self, &subject, &error) || fail_about(file->path, &error)))
        record(self, file, 1e-6 * subject.truth.width * subject.truth.height);
    else
        assessment_publish(&self->run, assessment_line(&self->run, file->path, &error), true);
    specimen_free(&subject);
}

static void evaluate_all(evaluation *self)
{
    const listing *inputs = &self->run.inputs;
    progress_start(&self->run.bar, inputs->count, !self->run.given->quiet);
    if (prints_table(self))
        print_heading(self);
    for (size_t i = 0; i < inputs->count; i++) {
        self->run.report.item = i;
        evaluate(self, &inputs->files[i]);
        progress_advance(&self->run.bar, 1);
    }
    self->run.report.item = inputs->count;
    if (self->scored > 0)
        record_means(self);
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
