#include "cli/foreign_model.h"

#include "base/bytes.h"
#include "base/numbers.h"
#include "base/text.h"
#include "io/files/paths.h"

#include <string.h>

typedef struct foreign_kind {
    const char *extensions, *description;
    const char *imported; /* the extension of the file to import, if it is not this one */
    const char *suffix;   /* of the file to make */
} foreign_kind;

static const foreign_kind kinds[] = {
    {.extensions = "onnx", .description = "an ONNX model", .suffix = ".safetensors"},
    {.extensions = "pth pt", .description = "a PyTorch file", .suffix = ".safetensors"},
    {.extensions = "param", .description = "an ncnn model", .suffix = ".safetensors"},
    {.extensions = "bin",
     .description = "half of an ncnn model",
     .imported = ".param",
     .suffix = ".safetensors"},
    {.extensions = "safetensors", .description = "a state dict", .suffix = "-srcnn.safetensors"},
};

/* The size of a whole safetensors header, or 0. */
static size_t header_size(const buffer *contents)
{
    if (contents->size <= 8 || contents->data[8] != '{')
        return 0;
    uint64_t size = load_uint(contents->data, 8, LITTLE_END);
    return size <= contents->size - 8 ? (size_t)size : 0;
}

/* NULL for one of ours, and for a safetensors file that is damaged. */
static const foreign_kind *kind_of(const char *path, const buffer *contents)
{
    const char *extension = path_extension(path);
    size_t header = header_size(contents);
    if (header > 0 && bytes_contain(contents->data + 8, header, "\"srcnn"))
        return NULL;
    if (header == 0 && is_among_words(extension, "safetensors"))
        return NULL;
    for (const foreign_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (is_among_words(extension, kind->extensions))
            return kind;
    return NULL;
}

static bool append_text(buffer *line, const char *text)
{
    return buffer_append(line, text, strlen(text), NULL);
}

/* Appends a space, and the path with another ending as one word of a POSIX shell. */
static bool append_word(buffer *line, const char *path, size_t stem_length, const char *ending)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
    const char *quote = strspn(path, plain) < stem_length ? "'" : "";
    bool done = append_text(line, " ") && append_text(line, quote) &&
                append_text(line, *path == '-' ? "./" : "");
    for (size_t i = 0; done && i < stem_length; i++) {
        char letter[] = {path[i], '\0'};
        done = append_text(line, path[i] == '\'' ? "'\\''" : letter);
    }
    return done && append_text(line, ending) && append_text(line, quote);
}

void advise_importing(const char *path, const buffer *contents, srcnn_error *error)
{
    const foreign_kind *kind = kind_of(path, contents);
    if (!kind)
        return;
    const char *dot = path_extension(path) - 1;
    const char *name = path_name(path); /* its own folder may be read-only */
    buffer words = {0};
    if (append_word(&words, path, (size_t)(dot - path), kind->imported ? kind->imported : dot) &&
        append_word(&words, name, (size_t)(dot - name), kind->suffix))
        error_set(error, error->status,
                  "it is %s; import it with this script of srcnn's source: "
                  "models/importing/import_model.py%.*s",
                  kind->description, (int)words.size, (const char *)words.data);
    buffer_free(&words);
}
