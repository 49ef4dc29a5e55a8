#include "cli/upscale/naming.h"

#include "base/text.h"
#include "io/codecs/video.h"
#include "io/files/os.h"
#include "io/files/output.h"
#include "io/files/paths.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_SIZE = 32 };

static bool may_be_video(const char *input)
{
    const codec *shown = input_peek_format(input);
    return !shown || codec_holds(shown, VIDEO) || container_of(input_named_format(input));
}

bool output_is_one_file(const settings *given)
{
    const char *path = given->output;
    if (!path || names_folder(path) || !*path_name(path))
        return false;
    if (output_is_direct(path))
        return true;
    for (int i = 0; i < given->input_count; i++)
        if (names_folder(given->inputs[i]))
            return false;
    const codec *named = codec_by_extension(path_extension(path));
    if (given->format || !container_of(named))
        return given->format || named;
    for (int i = 0; i < given->input_count; i++)
        if (may_be_video(given->inputs[i]))
            return true;
    return false;
}

bool has_known_extension(const char *path)
{
    static const char OTHER_TYPES[] =
        "ai apng arw avif cr2 cr3 cur dcm dds dng emf eps exr fits hdr heic heif icns ico j2k jp2 "
        "jxl jxr kra ktx ktx2 nef ora pcx pfm psb psd qoi raw svg svgz wmf xcf xpm yuv "
        "csv djvu doc docx epub htm html json odt pdf ppt pptx ps rtf txt xls xlsx xml "
        "7z bz2 cbr cbz gz rar tar tgz xz zip zst";
    const char *extension = path_extension(path);
    return codec_by_extension(extension) || is_among_words(extension, OTHER_TYPES);
}

/* Whether a source with this format's extension gives a result with another. */
static bool is_renamed(const codec *format)
{
    return format->usual_result || (!format->write && !format->package);
}

static const codec *writable_like(const codec *source)
{
    if (!source)
        return &png_codec;
    if (source->usual_result)
        return source->usual_result;
    if (source->write)
        return source;
    return container_of(source) ? mkv_codec : &png_codec;
}

const codec *output_format(const settings *given, const char *output, const codec *source)
{
    const codec *named = codec_by_extension(given->format ? given->format : path_extension(output));
    return named ? named : writable_like(source);
}

const codec *derived_format(const settings *given, const char *output, const codec *source)
{
    const codec *format = output_format(given, output, source);
    bool is_misnamed = !given->format && container_of(format) && !container_of(source);
    return is_misnamed ? writable_like(source) : format;
}

bool may_keep_extension(const char *input, const char *output)
{
    const codec *named = input_named_format(input);
    bool comes_with_a_twin =
        named == &heif_codec || named == &avif_codec || named == &jxl_codec || container_of(named);
    return comes_with_a_twin && named != codec_by_extension(path_extension(output));
}

/* Of `name`, which ends as the input's path does. */
static int stem_length(const char *input, const char *name, stem kind)
{
    return kind == BARE_STEM && input_named_format(input) ? (int)(path_extension(name) - 1 - name)
                                                          : (int)strlen(name);
}

static void choose_extension(const settings *given, const char *input, char extension[WORD_SIZE])
{
    const char *words = given->format;
    const codec *named;
    if (given->format) {
        named = codec_by_extension(words);
    } else {
        words = path_extension(input);
        named = input_named_format(input);
    }
    if (!named || (is_renamed(named) && !given->format))
        words = writable_like(named ? named : input_peek_format(input))->extensions;
    snprintf(extension, WORD_SIZE, "%.*s", (int)strcspn(words, " "), words);
}

static void size_suffix(const settings *given, char suffix[WORD_SIZE])
{
    if (given->width && given->height)
        snprintf(suffix, WORD_SIZE, "_w%d_h%d", given->width, given->height);
    else if (given->width || given->height)
        snprintf(suffix, WORD_SIZE, "_%c%d", given->width ? 'w' : 'h',
                 given->width + given->height);
    else
        snprintf(suffix, WORD_SIZE, "_x%g", given->scale);
}

char *name_beside(const settings *given, const char *input, stem kind, srcnn_error *error)
{
    char suffix[WORD_SIZE], extension[WORD_SIZE];
    size_suffix(given, suffix);
    choose_extension(given, input, extension);
    return text_format(error, "%.*s%s.%s", stem_length(input, input, kind), input, suffix,
                       extension);
}

char *folder_beside(const settings *given, const char *folder, srcnn_error *error)
{
    char suffix[WORD_SIZE];
    size_suffix(given, suffix);
    char *trimmed =
        text_format(error, "%.*s", path_trimmed_length(folder, (int)strlen(folder)), folder);
    if (!trimmed)
        return NULL;
    char *real = is_among_words(path_name(trimmed), ". ..") ? os_real_path(trimmed) : NULL;
    char *path = text_format(error, "%s%s", real ? real : trimmed, suffix);
    free(real);
    free(trimmed);
    return path;
}

char *name_inside(const settings *given, const char *folder, const char *input,
                  const char *relative, stem kind, srcnn_error *error)
{
    const codec *named = input_named_format(input);
    if (!given->format && (!named || !is_renamed(named)))
        return path_join(folder, relative, error);
    char extension[WORD_SIZE];
    choose_extension(given, input, extension);
    char *name =
        text_format(error, "%.*s.%s", stem_length(input, relative, kind), relative, extension);
    char *path = name ? path_join(folder, name, error) : NULL;
    free(name);
    return path;
}
