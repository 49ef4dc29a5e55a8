/* srcnn compare A B: how two pictures, or two folders of them, differ. */
#include "base/text.h"
#include "cli/assess/assessment.h"
#include "cli/assess/pairing.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/json.h"
#include "cli/options.h"
#include "image/metrics.h"
#include "io/files/paths.h"
#include "io/picture_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct comparer {
    assessment run;
    bool of_folders, told_of_lossy, has_heading;
    double largest;
} comparer;

typedef struct comparison {
    const char *paths[2];
    picture pictures[2];
    difference apart;
    double ssim, gain; /* what takes the largest difference to white */
} comparison;

static bool same_profile(const buffer *a, const buffer *b)
{
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

static void warn_of_pitfalls(comparer *self, const comparison *current)
{
    const picture *both = current->pictures;
    if (!same_profile(&both[0].meta.icc, &both[1].meta.icc))
        say("%s: warning: its colour profile is not that of %s; samples are compared as stored",
            current->paths[0], current->paths[1]);
    if ((both[0].lossy || both[1].lossy) && !self->told_of_lossy) {
        self->told_of_lossy = true;
        say("%s is lossy, and such encoding turns a difference of one level into up to eight; "
            "to compare engines, write PNG",
            current->paths[!both[0].lossy]);
    }
}

static bool measure(comparer *self, comparison *current, srcnn_error *error)
{
    picture *both = current->pictures;
    const srcnn_image *a = &both[0].image, *b = &both[1].image;
    if (!assessment_load(&self->run, &both[0], current->paths[0], error) ||
        !assessment_load(&self->run, &both[1], current->paths[1], error))
        return false;
    if (a->width != b->width || a->height != b->height)
        return FAIL_DATA(error, "the sizes differ: %.200s is %dx%d, and %.200s is %dx%d",
                         current->paths[0], a->width, a->height, current->paths[1], b->width,
                         b->height);
    if (!self->run.given->quiet)
        warn_of_pitfalls(self, current);
    page_add_picture(&self->run.report, current->paths[0], a, &both[0].meta);
    page_add_picture(&self->run.report, current->paths[1], b, &both[1].meta);
    if (!picture_widen(&both[0], b, error) || !picture_widen(&both[1], a, error))
        return false;
    difference_add(&current->apart, a, b);
    double largest = difference_largest(&current->apart);
    current->gain = largest > 0 ? UINT8_MAX / largest : 1;
    self->largest = fmax(self->largest, largest);
    return ssim(a, b, self->run.threads, &current->ssim, error);
}

/* For two folders, a PNG inside the --diff folder, which is then made. */
static char *diff_path(const comparer *self, const pair *files, srcnn_error *error)
{
    const char *given = self->run.given->diff, *relative = files->first->relative;
    if (!self->of_folders)
        return text_format(error, "%s", given);
    int length = files->shares_stem ? (int)strlen(relative) : picture_stem_length(relative);
    char *name = text_format(error, "%.*s.png", length, relative);
    char *path = name ? path_join(given, name, error) : NULL;
    free(name);
    if (path && make_folders_for(path, error))
        return path;
    free(path);
    return NULL;
}

static bool save_diff(const comparer *self, const pair *files, const srcnn_image *diff,
                      srcnn_error *error)
{
    char *path = diff_path(self, files, error);
    if (!path)
        return false;
    const settings *given = self->run.given;
    output_file to = {0};
    bool saved =
        is_skipped(given, path) ||
        (assessment_create(&self->run, &to, path, replacing_for(given, self->of_folders), error) &&
         ((image_write(diff, NULL, codec_by_extension(path_extension(path)), 100, to.file, error) &&
           output_commit(&to, error)) ||
          fail_about(path, error))) ||
        is_skipped(given, path); /* another run was faster */
    output_close(&to);
    free(path);
    return saved;
}

static bool draw_diff(comparer *self, const pair *files, const comparison *current,
                      srcnn_error *error)
{
    const settings *given = self->run.given;
    if (!given->diff && !given->report)
        return true;
    const srcnn_image *a = &current->pictures[0].image;
    srcnn_image diff = {.width = a->width, .height = a->height, .channels = colour_channels(a)};
    buffer storage = {0};
    if (!image_place(&diff, &storage, error))
        return false;
    difference_draw(a, &current->pictures[1].image, current->gain, &diff);
    char label[64];
    snprintf(label, sizeof label, "difference x%.4g", current->gain);
    page_add_picture(&self->run.report, label, &diff, &(metadata){0});
    page_rank_item(&self->run.report, (ranking){.badness = difference_largest(&current->apart),
                                                .psnr = difference_psnr(&current->apart)});
    bool saved = !given->diff || save_diff(self, files, &diff, error);
    buffer_free(&storage);
    return saved;
}

static double differing_share(const comparison *current)
{
    return (double)current->apart.differing / (double)current->apart.samples;
}

static void print_row(comparer *self, const char *name, const comparison *current)
{
    console_set_status("");
    if (!self->has_heading)
        puts("PSNR, dB    SSIM  largest  differing");
    self->has_heading = true;
    printf("%8.2f  %.4f  %7.4g  %8.4g%%  ", difference_psnr(&current->apart), current->ssim,
           difference_largest(&current->apart), 100 * differing_share(current));
    print_text(name);
    puts(current->apart.differing == 0 ? ", identical" : "");
    fflush(stdout);
}

static bool add_figures(cJSON *line, const comparison *current)
{
    return json_add_number(line, "width", current->pictures[0].image.width, 0) &&
           json_add_number(line, "height", current->pictures[0].image.height, 0) &&
           json_add_number(line, "psnr", difference_psnr(&current->apart), SCORE_DECIMALS) &&
           json_add_number(line, "ssim", current->ssim, SCORE_DECIMALS) &&
           json_add_number(line, "max_difference", difference_largest(&current->apart),
                           SCORE_DECIMALS) &&
           json_add_number(line, "differing", differing_share(current), SCORE_DECIMALS);
}

static bool is_tolerable(const settings *given, const comparison *current, srcnn_error *error)
{
    double largest = difference_largest(&current->apart);
    return largest <= given->tolerance ||
           FAIL_DATA(error, "%.200s and %.200s differ by %.4g, and --tolerance is %g",
                     current->paths[0], current->paths[1], largest, given->tolerance);
}

static void compare_pair(comparer *self, const pair *files)
{
    const settings *given = self->run.given;
    const listed *first = files->first;
    comparison current = {.paths = {first->path, files->second ? files->second->path : NULL}};
    srcnn_error error;
    if (!files->second)
        FAIL_DATA(&error, "%.200s has no partner of its own in %.200s", first->path,
                  given->inputs[!first->operand]);
    bool measured = files->second && measure(self, &current, &error);
    if (measured && !given->json && !given->quiet)
        print_row(self, first->relative, &current);
    bool passed = measured && draw_diff(self, files, &current, &error) &&
                  is_tolerable(given, &current, &error);
    cJSON *line = assessment_line(&self->run, first->path, passed ? NULL : &error);
    assessment_publish(&self->run, line,
                       json_add_text(line, "other", current.paths[1]) &&
                           (!measured || add_figures(line, &current)));
    page_next_item(&self->run.report);
    picture_free(&current.pictures[0]);
    picture_free(&current.pictures[1]);
}

static bool compare_folders(comparer *self, srcnn_error *error)
{
    buffer pairs = {0};
    bool paired = find_pairs(&self->run.inputs, &pairs, error);
    size_t count = paired ? pairs.size / sizeof(pair) : 0;
    progress_start(&self->run.bar, count, !self->run.given->quiet);
    for (size_t i = 0; i < count; i++) {
        compare_pair(self, (const pair *)pairs.data + i);
        progress_advance(&self->run.bar, 1);
    }
    if (paired && !self->run.given->quiet)
        say("%zu passed, %zu failed; the largest difference is %.4g", count - self->run.failures,
            self->run.failures, self->largest);
    buffer_free(&pairs);
    return paired;
}

static bool check_operands(const settings *given, bool of_folders, srcnn_error *error)
{
    if (of_folders != names_folder(given->inputs[1]))
        return FAIL_USAGE(error,
                          "compare takes two pictures or two folders, and only %s is a folder",
                          given->inputs[!of_folders]);
    if (!given->diff || of_folders)
        return true;
    const codec *format = codec_by_extension(path_extension(given->diff));
    if (!format || !format->write || !codec_holds(format, STILL))
        return FAIL_USAGE(error, "--diff takes a picture's name, such as diff.png");
    return !given->report || strcmp(given->diff, given->report) != 0 ||
           FAIL_USAGE(error, "--diff and --report name the same file");
}

int compare_command(settings *given)
{
    srcnn_error error;
    comparer self = {.of_folders = names_folder(given->inputs[0])};
    if (!check_operands(given, self.of_folders, &error))
        return give_up(&error);
    bool done = assessment_start(&self.run, given, &error);
    if (done && self.of_folders)
        done = compare_folders(&self, &error);
    else if (done)
        compare_pair(&self, &(pair){.first = &self.run.inputs.files[0],
                                    .second = &self.run.inputs.files[1]});
    return assessment_end(&self.run, done ? NULL : &error);
}
