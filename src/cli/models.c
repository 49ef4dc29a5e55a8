#include "cli/models.h"

#include "cli/console.h"
#include "cli/foreign_model.h"
#include "cli/phrase.h"
#include "cli/suggestion.h"
#include "cli/wear.h"
#include "io/files/files.h"
#include "io/files/os.h"
#include "model/builtin_models.h"

#include <errno.h>
#include <string.h>

static const size_t LARGEST_MODEL_FILE = 256000000;

static void fail_unknown(const char *name, srcnn_error *error)
{
    suggestion nearest = {.typed = name};
    for (const builtin_model *row = builtin_models; row->name; row++)
        suggestion_consider(&nearest, "", row->name);
    error_set(error, SRCNN_ERROR_ARGUMENT, "neither a built-in model nor a file%s",
              *nearest.words ? nearest.words : "; --list-models names them");
}

static srcnn_model *read_model_file(const char *path, srcnn_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        if (errno == ENOENT && !strpbrk(path, "." PATH_SEPARATORS))
            fail_unknown(path, error);
        else
            fail_errno(error, "cannot open");
        return NULL;
    }
    buffer contents = {0};
    srcnn_model *model = NULL;
    if (read_to_end(file, LARGEST_MODEL_FILE, &contents, error)) {
        model = srcnn_model_parse(contents.data, contents.size, error);
        if (!model && error->status == SRCNN_ERROR_DATA)
            advise_importing(path, &contents, error);
    }
    buffer_free(&contents);
    fclose(file);
    return model;
}

srcnn_model *load_model(const char *name_or_path, bool quiet, srcnn_error *error)
{
    srcnn_model *model;
    if (builtin_model_find(name_or_path))
        model = srcnn_model_builtin(name_or_path, error);
    else
        model = read_model_file(name_or_path, error);
    if (!model)
        error_set(error, error->status, "model %.200s: %s", name_or_path, error->message);
    else if (srcnn_model_warning(model) && !quiet)
        say("model %s: warning: %s", name_or_path, srcnn_model_warning(model));
    return model;
}

/* A variant that was asked for also cleans a picture that does not grow. */
static srcnn_model *load_variant(const char *name, denoising denoise, srcnn_error *error)
{
    srcnn_model *plain = srcnn_model_builtin(name, error);
    if (!plain || denoise != DENOISE_ON)
        return plain;
    srcnn_model *cleaner = srcnn_model_for_any_size(plain, error);
    srcnn_model_free(plain);
    return cleaner;
}

static bool fail_without_variant(srcnn_error *error)
{
    phrase names = {0};
    for (const builtin_model *row = builtin_models; row->name; row++)
        if (row->worn_name)
            phrase_add_word(&names, row->name);
    return FAIL(error, SRCNN_ERROR_ARGUMENT, "--denoise on needs %s; other models have no variant",
                phrase_from_words(names.text, "", " or ").text);
}

bool model_pair_load(model_pair *self, const char *name_or_path, denoising denoise, bool quiet,
                     srcnn_error *error)
{
    *self = (model_pair){
        .name = name_or_path, .denoise = denoise, .clean = load_model(name_or_path, quiet, error)};
    if (!self->clean || denoise == DENOISE_OFF)
        return self->clean != NULL;
    const builtin_model *known = builtin_model_find(name_or_path);
    if (!known || !known->worn_name)
        return denoise == DENOISE_AUTO || fail_without_variant(error);
    self->break_even = known->break_even;
    self->for_worn = load_variant(known->worn_name, denoise, error);
    return self->for_worn != NULL;
}

void model_pair_free(model_pair *self)
{
    srcnn_model_free(self->clean);
    srcnn_model_free(self->for_worn);
}

/* A lossy file explains a faint grid by itself. */
static const char *sign_of_wear(wear found, bool lossy)
{
    if (lossy ? found.harshly_compressed : found.compressed)
        return "shows the blocks of an earlier compression";
    if (found.noisy)
        return "is noisy";
    if (found.aliased)
        return "is aliased or grainy";
    if (found.soft && lossy) /* on softness alone, the clean model does better */
        return "is soft";
    return found.blank ? "has too little detail to pass for clean" : NULL;
}

static bool judge(const model_pair *self, const picture *source, char reason[REASON_SIZE])
{
    int quality = source->jpeg_quality;
    bool is_video = !source->image.pixels;
    char file[48];
    if (quality > 0)
        snprintf(file, sizeof file, "the source has JPEG quality %d", quality);
    else if (is_video)
        snprintf(file, sizeof file, "the video is %s compressed",
                 source->lossy ? "strongly" : "hardly");
    else
        snprintf(file, sizeof file, "the source is %s", source->lossy ? "lossy" : "lossless");
    if (quality > 0 ? quality <= self->break_even : is_video && source->lossy) {
        snprintf(reason, REASON_SIZE, "%s", file);
        return true;
    }
    wear found = find_wear(source);
    const char *sign = sign_of_wear(found, source->lossy);
    const char *no_sign = found.too_small ? "is too small to judge by its pixels" : "looks clean";
    snprintf(reason, REASON_SIZE, "%s, %s %s", file, sign ? "but" : "and", sign ? sign : no_sign);
    return sign != NULL;
}

variant model_pair_choose(const model_pair *self, const picture *source)
{
    variant choice = {.is_for_worn = self->denoise == DENOISE_ON, .reason = "it has no variant"};
    if (self->denoise != DENOISE_AUTO)
        snprintf(choice.reason, REASON_SIZE, "--denoise is %s", choice.is_for_worn ? "on" : "off");
    else if (self->for_worn)
        choice.is_for_worn = judge(self, source, choice.reason);
    choice.model = choice.is_for_worn ? self->for_worn : self->clean;
    return choice;
}

void list_models(void)
{
    puts("model    multiply-adds x2, x3, x4");
    for (const builtin_model *known = builtin_models; known->name; known++) {
        if (!known->summary)
            continue;
        srcnn_model *model = srcnn_model_builtin(known->name, NULL);
        if (model)
            printf("%-8s %8.0f%8.0f%8.0f  %s\n", known->name, srcnn_model_cost(model, 2),
                   srcnn_model_cost(model, 3), srcnn_model_cost(model, 4), known->summary);
        srcnn_model_free(model);
    }
    puts("Costs are for each result pixel. Each network has a variant for worn pictures: see "
         "--denoise.");
}
