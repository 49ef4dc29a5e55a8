#include "cli/options.h"

#include "base/numbers.h"
#include "base/text.h"
#include "cli/suggestion.h"
#include "model/builtin_models.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *member(const option *self, settings *to)
{
    return (char *)to + self->offset;
}

static bool set_flag(const option *self, const char *value, settings *to, srcnn_error *error)
{
    (void)value, (void)error;
    *(bool *)member(self, to) = true;
    return true;
}

static bool set_text(const option *self, const char *value, settings *to, srcnn_error *error)
{
    *(const char **)member(self, to) = value;
    return *value || FAIL_USAGE(error, "--%s is empty", self->name);
}

static bool read_number(const option *self, const char *value, double *number)
{
    char *end;
    *number = strtod(value, &end);
    return end != value && !*end && *number >= self->least && *number <= self->most;
}

static bool set_number(const option *self, const char *value, settings *to, srcnn_error *error)
{
    return read_number(self, value, member(self, to)) ||
           FAIL_USAGE(error, "--%s takes a number from %g to %g, not \"%s\"", self->name,
                      self->least, self->most, value);
}

static bool set_integer(const option *self, const char *value, settings *to, srcnn_error *error)
{
    double number;
    if (!read_number(self, value, &number) || number != floor(number))
        return FAIL_USAGE(error, "--%s takes a whole number from %.0f to %.0f, not \"%s\"",
                          self->name, self->least, self->most, value);
    *(int *)member(self, to) = (int)number;
    return true;
}

/* Numbers between commas. */
static bool set_scales(const option *self, const char *value, settings *to, srcnn_error *error)
{
    to->scale_count = 0;
    for (char *end = NULL; to->scale_count < MAX_SCALES;) {
        to->scale = strtod(end ? end + 1 : value, &end);
        to->scales[to->scale_count++] = to->scale;
        if (!(to->scale >= self->least && to->scale <= self->most) || (*end && *end != ','))
            break;
        if (!*end)
            return true;
    }
    return FAIL_USAGE(error, "--%s takes a number from %g to %g, not \"%s\"", self->name,
                      self->least, self->most, value);
}

/* A count of pixels, or else a length on paper. */
static bool set_side(const option *self, const char *value, int *pixels, double *inches,
                     srcnn_error *error)
{
    static const char UNITS[] = "in cm mm";
    static const double per_inch[] = {1, 2.54, 25.4};
    char *unit;
    double number = strtod(value, &unit);
    int index = word_index(unit + strspn(unit, " "), UNITS);
    *pixels = 0;
    *inches = 0;
    if (index >= 0 && number > 0)
        *inches = number / per_inch[index];
    else if (read_number(self, value, &number) && number == floor(number))
        *pixels = (int)number;
    return *pixels > 0 || *inches > 0 ||
           FAIL_USAGE(error,
                      "--%s takes a whole number from %.0f to %.0f, or a length such as 30cm, "
                      "210mm or 8in, not \"%s\"",
                      self->name, self->least, self->most, value);
}

static bool set_width(const option *self, const char *value, settings *to, srcnn_error *error)
{
    return set_side(self, value, &to->width, &to->printed.width, error);
}

static bool set_height(const option *self, const char *value, settings *to, srcnn_error *error)
{
    return set_side(self, value, &to->height, &to->printed.height, error);
}

static bool set_dpi(const option *self, const char *value, settings *to, srcnn_error *error)
{
    to->dpi = 0;
    to->scale_dpi = is_among_words(value, "scale");
    return to->scale_dpi || read_number(self, value, &to->dpi) ||
           FAIL_USAGE(error, "--%s takes a number from %g to %g, or scale, not \"%s\"", self->name,
                      self->least, self->most, value);
}

static bool fail_choice(const option *self, const char *value, srcnn_error *error)
{
    phrase choices = option_choices(self);
    suggestion nearest = {.typed = value};
    suggestion_consider(&nearest, "", choices.text);
    return FAIL_USAGE(error, "--%s takes one of {%s}, not \"%s\"%s", self->name, choices.text,
                      value, nearest.words);
}

/* Serves --cpu and --gpu too, whose names are backends. */
static bool set_backend(const option *self, const char *value, settings *to, srcnn_error *error)
{
    const char *name = value ? value : self->name;
    for (srcnn_backend backend = 0; srcnn_backend_name(backend); backend++) {
        if (strcmp(name, srcnn_backend_name(backend)) != 0)
            continue;
        if (to->backend != SRCNN_BACKEND_AUTO && to->backend != backend)
            return FAIL_USAGE(error, "the backends %s and %s were both asked for",
                              srcnn_backend_name(to->backend), name);
        to->backend = backend;
        return true;
    }
    return fail_choice(self, name, error);
}

static bool set_precision(const option *self, const char *value, settings *to, srcnn_error *error)
{
    int index = word_index(value, self->choices);
    to->precision = (srcnn_precision)index;
    return index >= 0 || fail_choice(self, value, error);
}

static bool set_format(const option *self, const char *value, settings *to, srcnn_error *error)
{
    to->format = value + (*value == '.');
    const codec *format = codec_by_extension(to->format);
    if (!format)
        return fail_choice(self, value, error);
    return codec_check_writable(format, error) || FAIL_USAGE(error, "%s", error->message);
}

static bool set_background(const option *self, const char *value, settings *to, srcnn_error *error)
{
    static const char *const names[][2] = {
        {"white", "ffffff"},  {"black", "000000"}, {"grey gray", "808080"},
        {"red", "ff0000"},    {"green", "008000"}, {"blue", "0000ff"},
        {"yellow", "ffff00"}, {"cyan", "00ffff"},  {"magenta", "ff00ff"}};
    const char *digits = value + (*value == '#');
    for (int i = 0; i < COUNT_OF(names); i++)
        if (is_among_words(value, names[i][0]))
            digits = names[i][1];
    size_t length = strlen(digits);
    if ((length != 3 && length != 6) || strspn(digits, "0123456789abcdefABCDEF") != length)
        return FAIL_USAGE(error, "--%s takes a colour such as black, #f80 or #ff8800, not \"%s\"",
                          self->name, value);
    unsigned long all = strtoul(digits, NULL, 16), levels = length == 3 ? 16 : 256;
    for (int c = 2; c >= 0; c--, all /= levels)
        to->background[c] = (float)(all % levels) / (float)(levels - 1);
    return true;
}

static bool set_shard(const option *self, const char *value, settings *to, srcnn_error *error)
{
    char *end;
    long shard = strtol(value, &end, 10), count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || shard < 1 || shard > count || count > INT32_MAX)
        return FAIL_USAGE(error, "--%s takes I/N with I from 1 to N, not \"%s\"", self->name,
                          value);
    to->shard = (int)shard;
    to->shard_count = (int)count;
    return true;
}

static bool set_denoise(const option *self, const char *value, settings *to, srcnn_error *error)
{
    int index = word_index(value, self->choices);
    if (index >= 0)
        to->denoise = (denoising)index;
    return index >= 0 || fail_choice(self, value, error);
}

static bool set_alpha(const option *self, const char *value, settings *to, srcnn_error *error)
{
    to->alpha_is_data = is_among_words(value, "data");
    return is_among_words(value, self->choices) || fail_choice(self, value, error);
}

static bool add_model(const option *self, const char *value, settings *to, srcnn_error *error)
{
    if (to->model_count == MAX_MODELS)
        return FAIL_USAGE(error, "--%s may be given %d times at most", self->name, MAX_MODELS);
    to->models[to->model_count++] = value;
    return true;
}

static bool add_codec_option(const option *self, const char *value, settings *to,
                             srcnn_error *error)
{
    encoder_choice *encoder = &to->encoder;
    if (*value == '=' || !strchr(value, '='))
        return FAIL_USAGE(error, "--%s takes KEY=VALUE, such as crf=18, not \"%s\"", self->name,
                          value);
    if (encoder->option_count == MAX_CODEC_OPTIONS)
        return FAIL_USAGE(error, "--%s may be given %d times at most", self->name,
                          MAX_CODEC_OPTIONS);
    encoder->options[encoder->option_count++] = value;
    return true;
}

static phrase list_model_names(void)
{
    phrase names = {0};
    for (const builtin_model *row = builtin_models; row->name; row++)
        if (row->summary)
            phrase_add_word(&names, row->name);
    return names;
}

/* The reference is the last resort, so engines that are numbered after it go to the front. */
static phrase list_backend_names(void)
{
    phrase names = {0};
    phrase_add_word(&names, srcnn_backend_name(SRCNN_BACKEND_AUTO));
    for (srcnn_backend later = SRCNN_BACKEND_REFERENCE + 1; srcnn_backend_name(later); later++)
        phrase_add_word(&names, srcnn_backend_name(later));
    for (srcnn_backend each = SRCNN_BACKEND_COMPUTE; each <= SRCNN_BACKEND_REFERENCE; each++)
        phrase_add_word(&names, srcnn_backend_name(each));
    return names;
}

phrase option_choices(const option *self)
{
    if (self->list_choices)
        return self->list_choices();
    phrase choices = {0};
    if (self->choices)
        TEXT_APPEND(choices.text, "%s", self->choices);
    return choices;
}

phrase option_help(const option *self)
{
    phrase help = {0};
    if (self->list_choices)
        help =
            phrase_from_words(self->list_choices().text, " (default)", *self->help ? ", " : " or ");
    TEXT_APPEND(help.text, "%s", self->help);
    return help;
}

enum { U = 1 << UPSCALE, C = 1 << COMPARE, E = 1 << EVAL, B = 1 << BENCH };
enum { ENGINES = U | E | B, ALL = ENGINES | C };

// clang-format off
#define HEADING(text) {.help = (text)}
#define FLAG(name) .set = set_flag, .offset = offsetof(settings, name)
#define TEXT(name) .set = set_text, .offset = offsetof(settings, name)
#define NUMBER(name, least, most) .set = set_number, .offset = offsetof(settings, name), least, most
#define INTEGER(name, least, most) .set = set_integer, .offset = offsetof(settings, name), least, most

/* Name, letter, the value's name, the commands that take it, help, and then how it is set. */
const option options[] = {
    HEADING("Size and model"),
    {"scale", 's', "F", ENGINES, "enlarge F times, 1 to 16 (default: 2, or a model file's own)",
     .set = set_scales, .least = 1, .most = SRCNN_MAX_SCALE},
    {"width", 0, "N", U | B, "the result's width, in pixels or printed: 30cm, 210mm, 8in",
     .set = set_width, .least = 1, .most = SRCNN_MAX_SIDE},
    {"height", 0, "N", U | B, "the result's height; with --width, fit inside both",
     .set = set_height, .least = 1, .most = SRCNN_MAX_SIDE},
    {"cover", 0, NULL, U, "cover --width and --height, instead of fitting inside", FLAG(cover)},
    {"enlarge-only", 0, NULL, U, "leave a source that is large enough at its size",
     FLAG(enlarge_only)},
    {"dpi", 0, "N|scale", U, "state N dots an inch; or scale, to keep the size on paper",
     .set = set_dpi, .least = 1, .most = UINT16_MAX, .choices = "scale"},
    {"model", 'm', "NAME|FILE", ENGINES, ", or a model file",
     .set = add_model, .list_choices = list_model_names},
    {"denoise", 0, "WHEN", U | E, "auto (default), on or off: use the variant for worn pictures",
     .set = set_denoise, .choices = "auto on off"},
    {"list-models", 0, NULL, ENGINES, "list the built-in models", FLAG(list_models)},
    {"wrap", 0, NULL, U, "treat the picture as a repeating texture", FLAG(wrap)},
    {"alpha", 0, "KIND", U, "cover (default), or data: a map of its own, which hides nothing",
     .set = set_alpha, .choices = "cover data"},

    HEADING("Output"),
    {"output", 'o', "PATH", U, "a file, a folder, or - (default: NAME_x2.EXT beside the input)",
     TEXT(output)},
    {"format", 'f', "EXT", U, "jpg, png, webp, avif, jxl, tif, gif, mp4 and more (default: by name)",
     .set = set_format, .choices = "jpg png webp avif jxl tif gif bmp tga pnm pam mp4 mkv mov webm ts y4m"},
    {"quality", 'q', "N", U, "1 to 100 (default: 95); WebP, AVIF and JPEG XL are lossless at 100",
     INTEGER(quality, 1, 100)},
    {"first-frame", 0, NULL, U, "take only the first frame or page", FLAG(first_frame)},
    {"strip", 0, NULL, U, "convert to sRGB, and drop all metadata", FLAG(strip)},
    {"background", 0, "COLOUR", U, "what alpha is flattened onto, if it must be (default: white)",
     .set = set_background, .choices = "white black grey red green blue yellow cyan magenta"},
    {"strict", 0, NULL, U, "fail a file that would lose something, instead of warning",
     FLAG(strict)},

    HEADING("Video"),
    {"videos", 0, NULL, U, "take in a folder's videos too", FLAG(videos)},
    {"codec", 0, "NAME", U, "the encoder, by FFmpeg's name (default: one that suits the file)",
     TEXT(encoder.name), .choices = "libx264 libx265 libvpx-vp9 libsvtav1 h264_nvenc hevc_nvenc ffv1 prores_ks"},
    {"codec-option", 0, "KEY=VALUE", U, "an option of that encoder, such as crf=18; may be repeated",
     .set = add_codec_option},

    HEADING("Many files"),
    {"recursive", 'r', NULL, U | C | E, "take in subfolders", FLAG(recursive)},
    {"overwrite", 0, NULL, U | C, "let names that srcnn chose replace files", FLAG(overwrite)},
    {"skip-existing", 0, NULL, U | C, "leave an output that exists as it is", FLAG(skip_existing)},
    {"shard", 0, "I/N", U, "do only share I of N, counting from 1", .set = set_shard},

    HEADING("Checking"),
    {"max-pixels", 0, "N", U | C | E, "the largest source to accept (default: 250e6)",
     NUMBER(max_pixels, 1, 1e15)},
    {"verify", 0, NULL, U, "also compute on the CPU, and fail past one level of difference",
     FLAG(verify)},
    {"diff", 0, "PATH", C, "write the differences, with the largest as white", TEXT(diff)},
    {"tolerance", 0, "N", C, "fail if a sample differs by more than N levels of 255",
     NUMBER(tolerance, 0, 255)},
    {"jpeg", 0, "Q", E, "compress each reduced picture as JPEG of quality Q", INTEGER(jpeg, 1, 100)},
    {"sources", 0, "PATH", E, "take the small pictures from here; {} stands for the scale",
     TEXT(sources)},
    {"report", 0, "FILE", C | E, "write an HTML page with the pictures and the table", TEXT(report)},

    HEADING("Hardware"),
    {"cpu", 0, NULL, ENGINES, "use the CPU, and never OpenGL", .set = set_backend},
    {"gpu", 0, NULL, ENGINES, "use a hardware GPU, or fail", .set = set_backend},
    {"backend", 0, "NAME", ENGINES, "", .set = set_backend, .list_choices = list_backend_names},
    {"precision", 0, "KIND", ENGINES, "auto (default), or full: never use half precision",
     .set = set_precision, .choices = "auto full"},
    {"device", 0, "N", ENGINES, "use this GPU, as --list-devices numbers them",
     INTEGER(device, 0, 1023)},
    {"list-devices", 0, NULL, ENGINES, "list the OpenGL devices", FLAG(list_devices)},
    {"threads", 'j', "N", ALL, "threads to use (default: every usable core)",
     INTEGER(threads, 1, 1024)},
    {"tile", 0, "N", ENGINES, "cap a tile's side at N result pixels", INTEGER(tile, 1, SRCNN_MAX_SIDE)},

    HEADING("Messages"),
    {"json", 0, NULL, ALL, "print one JSON object a line", FLAG(json)},
    {"verbose", 'v', NULL, ALL, "say what runs where, and how long it takes", FLAG(verbose)},
    {"quiet", 0, NULL, ALL, "print errors only", FLAG(quiet)},
    {"help", 'h', NULL, ALL, "print this help; after a subcommand, its own", FLAG(help)},
    {"version", 0, NULL, ALL, "print the version", FLAG(version)},
    {0},
};
// clang-format on
