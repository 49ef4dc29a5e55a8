/* The metadata that hides in a PNG's text chunks. */
#include "base/text.h"
#include "io/codecs/png_file.h"
#include "io/metadata/exif.h"

#include <ctype.h>
#include <stb_image.h>
#include <string.h>

bool png_inflate(const uint8_t *bytes, size_t size, buffer *contents, bool *sound,
                 srcnn_error *error)
{
    /* stb would grow its own buffer without a limit. */
    size_t start = contents->size;
    int got = -1;
    for (int room = MAX_METADATA_BYTES / 4096; got < 0 && room <= MAX_METADATA_BYTES; room *= 8) {
        char *to = buffer_extend(contents, (size_t)room, error);
        if (!to)
            return false;
        got = stbi_zlib_decode_buffer(to, room, (const char *)bytes, (int)size);
        contents->size = start + (got < 0 ? 0 : (size_t)got);
    }
    *sound = got >= 0;
    return true;
}

/* The offset after the string that starts at `at`. */
static size_t after_string(const buffer *chunk, size_t at)
{
    return at < chunk->size ? at + strnlen((const char *)chunk->data + at, chunk->size - at) + 1
                            : at;
}

static bool read_value(const char *type, const buffer *chunk, buffer *value, srcnn_error *error)
{
    size_t at = after_string(chunk, 0);
    bool packed = *type == 'z' || (*type == 'i' && at < chunk->size && chunk->data[at]);
    if (*type == 'i') /* two bytes on packing, a language, and the key in it */
        at = after_string(chunk, after_string(chunk, at + 2));
    at += *type == 'z';
    if (at >= chunk->size)
        return true;
    if (packed)
        return png_inflate(chunk->data + at, chunk->size - at, value, &(bool){0}, error);
    return buffer_append(value, chunk->data + at, chunk->size - at, error);
}

/* ImageMagick and exiv2 store a block as lines: an empty one, a name, a size, then hex digits. */
static void decode_raw_profile(buffer *value)
{
    size_t digits = 0;
    for (size_t at = 0, lines = 0; at < value->size; at++) {
        int character = tolower(value->data[at]);
        if (lines >= 3 && isxdigit(character)) {
            uint8_t *byte = &value->data[digits++ / 2];
            *byte = (uint8_t)(*byte << 4 |
                              (isdigit(character) ? character - '0' : character - 'a' + 10));
        }
        lines += character == '\n';
    }
    value->size = digits / 2;
}

bool png_read_text(const char *type, const buffer *chunk, metadata *meta, bool *taken,
                   srcnn_error *error)
{
    static const char raw[] = "Raw profile type ";
    const char *key = (const char *)chunk->data;
    if (after_string(chunk, 0) > chunk->size)
        return true;
    const char *raw_kind = strncmp(key, raw, sizeof raw - 1) == 0 ? key + sizeof raw - 1 : "";
    bool is_exif = is_among_words(raw_kind, "exif app1");
    if (is_among_words(raw_kind, "8bim")) { /* with the old resolution and thumbnail */
        note_loss(&meta->unread, "Photoshop's resources are lost");
        *taken = true;
        return true;
    }
    *taken = is_exif || is_among_words(raw_kind, "xmp") || strcmp(key, PNG_XMP_KEY) == 0;
    if (!*taken || (is_exif && meta->exif.size > 0)) /* some programs write it both ways */
        return true;

    buffer value = {0};
    bool sound = read_value(type, chunk, &value, error);
    if (*raw_kind)
        decode_raw_profile(&value);
    if (value.size == 0)
        note_loss(&meta->unread, "%s is lost: it is damaged, or over the limit of %d MB",
                  is_exif ? "EXIF" : "XMP", MAX_METADATA_BYTES / 1000000);
    if (sound && is_exif)
        sound = exif_adopt(meta, value.data, value.size, error);
    else if (sound)
        sound = metadata_adopt(meta, &meta->xmp, "XMP", value.data, value.size, error);
    buffer_free(&value);
    return sound;
}
