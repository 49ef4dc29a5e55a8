/* Netpbm's PBM, PGM and PPM, as text (P1 to P3) or binary (P4 to P6), and PAM (P7), with any
 * maxval. */
#include "base/bytes.h"
#include "base/text.h"
#include "io/codec.h"
#include "io/colour/colour.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

typedef struct pnm_header {
    bool is_text, is_bitmap;
    int64_t width, height, channels, maxval;
    char kind[40]; /* what PAM calls the tuple type */
} pnm_header;

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    int next = 2;
    while (next < HEAD_SIZE - 1 && isspace(head[next]))
        next++;
    return head[0] == 'P' && head[1] >= '1' && head[1] <= '6' &&
           (head[next] == '#' || (next > 2 && isdigit(head[next])));
}

static bool recognise_pam(const uint8_t head[HEAD_SIZE])
{
    return head[0] == 'P' && head[1] == '7' && (head[2] == '\n' || head[2] == '\r');
}

/* A comment reads as the line break that ends it. */
static int next_character(FILE *file)
{
    int character = getc(file);
    if (character == '#')
        while (character != '\n' && character != '\r' && character != EOF)
            character = getc(file);
    return character;
}

/* Takes the character after the number too, unless numbers are single digits. */
static bool read_number(FILE *file, bool one_digit, int64_t *number, srcnn_error *error)
{
    int character = next_character(file);
    while (isspace(character))
        character = next_character(file);
    if (character == EOF)
        return fail_reading(file, error);
    if (!isdigit(character))
        return FAIL_DATA(error, "the PNM has something else where a number belongs");
    *number = character - '0';
    while (!one_digit && isdigit(character = next_character(file)))
        if ((*number = *number * 10 + character - '0') > INT_MAX)
            return FAIL_DATA(error, "the PNM holds a number that is too large");
    return true;
}

/* Takes the character after the word too. A word that is too long is cut short. */
static bool read_word(FILE *file, char *word, size_t room, srcnn_error *error)
{
    int character = next_character(file);
    while (isspace(character))
        character = next_character(file);
    size_t length = 0;
    for (; character != EOF && !isspace(character); character = next_character(file))
        if (length + 1 < room)
            word[length++] = (char)character;
    word[length] = 0;
    if (character == '\r' && (character = getc(file)) != '\n')
        ungetc(character, file);
    return character != EOF || fail_reading(file, error);
}

static bool read_pam_field(FILE *file, const char *name, pnm_header *header, srcnn_error *error)
{
    int64_t *const numbers[] = {&header->width, &header->height, &header->channels,
                                &header->maxval};
    int index = word_index(name, "width height depth maxval");
    if (index >= 0)
        return read_number(file, false, numbers[index], error);
    if (strcmp(name, "TUPLTYPE") == 0)
        return read_word(file, header->kind, sizeof header->kind, error);
    return FAIL_DATA(error, "the PAM's header has a line of no known kind");
}

static bool read_pam_fields(FILE *file, pnm_header *header, srcnn_error *error)
{
    for (char name[16]; read_word(file, name, sizeof name, error);) {
        if (strcmp(name, "ENDHDR") == 0)
            return true;
        if (!read_pam_field(file, name, header, error))
            break;
    }
    return false;
}

static bool has_inks(const pnm_header *header)
{
    return is_among_words(header->kind, "cmyk cmyk_alpha");
}

static bool read_pam_header(FILE *file, pnm_header *header, srcnn_error *error)
{
    *header = (pnm_header){0};
    if (!read_pam_fields(file, header, error))
        return false;
    bool is_plain =
        !*header->kind ||
        is_among_words(header->kind,
                       "blackandwhite blackandwhite_alpha grayscale grayscale_alpha rgb rgb_alpha");
    bool fits = has_inks(header) ? header->channels == 4 || header->channels == 5
                                 : is_plain && header->channels >= 1 && header->channels <= 4;
    return fits || FAIL_DATA(error, "a PAM of type \"%s\" and depth %d is not supported",
                             plain_name_of((const uint8_t *)header->kind, sizeof header->kind).text,
                             (int)header->channels);
}

static bool read_pnm_header(FILE *file, int kind, pnm_header *header, srcnn_error *error)
{
    *header = (pnm_header){.is_text = kind < 3,
                           .is_bitmap = kind % 3 == 0,
                           .channels = kind % 3 == 2 ? 3 : 1,
                           .maxval = 1};
    return read_number(file, false, &header->width, error) &&
           read_number(file, false, &header->height, error) &&
           (header->is_bitmap || read_number(file, false, &header->maxval, error)) &&
           (!feof(file) || fail_reading(file, error));
}

static bool read_header(FILE *file, pnm_header *header, srcnn_error *error)
{
    char magic[2];
    if (!read_exactly(file, magic, sizeof magic, error))
        return false;
    bool is_pam = magic[1] == '7';
    if (is_pam && !read_pam_header(file, header, error))
        return false;
    if (!is_pam && !read_pnm_header(file, magic[1] - '1', header, error))
        return false;
    return (header->maxval >= 1 && header->maxval <= 65535) ||
           FAIL_DATA(error, "the PNM's maxval is not from 1 to 65535");
}

static bool put_sample(const pnm_header *header, void *row, size_t index, int64_t value,
                       srcnn_error *error)
{
    if (value > header->maxval)
        return FAIL_DATA(error, "the PNM holds a sample above its maxval");
    put_level(row, header->maxval > 255 ? SRCNN_U16 : SRCNN_U8, index,
              (uint32_t)(header->is_bitmap ? !value : value), /* in a bitmap, 1 is ink */
              (uint32_t)header->maxval);
    return true;
}

static bool read_text_row(FILE *file, const pnm_header *header, uint8_t *row, srcnn_error *error)
{
    int64_t value = 0;
    for (size_t i = 0; i < (size_t)(header->width * header->channels); i++)
        if (!read_number(file, header->is_bitmap, &value, error) ||
            !put_sample(header, row, i, value, error))
            return false;
    return true;
}

static bool read_binary_row(FILE *file, const pnm_header *header, uint8_t *row, srcnn_error *error)
{
    size_t count = (size_t)(header->width * header->channels);
    int size = header->maxval > 255 ? 2 : 1;
    if (!read_exactly(file, row, header->is_bitmap ? (count + 7) / 8 : count * size, error))
        return false;
    if (header->maxval == 255)
        return true;
    for (size_t i = count; i-- > 0;) { /* backwards, since bits grow to bytes in place */
        int64_t value =
            header->is_bitmap ? row[i / 8] >> (7 - i % 8) & 1 : load_be(row + i * size, size);
        if (!put_sample(header, row, i, value, error))
            return false;
    }
    return true;
}

static bool read_row(FILE *file, const pnm_header *header, uint8_t *row, srcnn_error *error)
{
    if (header->is_text)
        return read_text_row(file, header, row, error);
    return read_binary_row(file, header, row, error);
}

static bool read_pnm(decoding *job, srcnn_error *error)
{
    pnm_header header;
    if (!read_header(job->file, &header, error) ||
        !decoding_allocate(job, header.width, header.height, (int)header.channels,
                           header.maxval > 255 ? SRCNN_U16 : SRCNN_U8, error))
        return false;
    for (int y = 0; y < header.height; y++)
        if (!read_row(job->file, &header, pixel_at(&job->result->image, 0, y), error))
            return false;
    off_t end = ftello(job->file);
    if (getc(job->file) == 'P')
        note_first_only(job, "pictures", NULL);
    else if (!header.is_text) /* which may end with anything */
        note_trailer(job, end);
    return !has_inks(&header) || convert_inks(job->result, job->lost, error);
}

static bool write_rows(encoding *job, srcnn_error *error)
{
    const srcnn_image *shape = &job->shape;
    bool deep = shape->sample == SRCNN_U16;
    for (int y = 0; y < shape->height; y++) {
        void *row = encoding_next_row(job, error);
        if (row && deep)
            swap_with_big_endian(row, row_bytes(shape) / 2);
        if (!row || !write_exactly(job->file, row, row_bytes(shape), error))
            return false;
    }
    return true;
}

static int maxval_of(const srcnn_image *shape)
{
    return shape->sample == SRCNN_U16 ? UINT16_MAX : UINT8_MAX;
}

static bool write_pnm(encoding *job, srcnn_error *error)
{
    const srcnn_image *shape = &job->shape;
    if (fprintf(job->file, "P%d\n%d %d\n%d\n", shape->channels == 1 ? 5 : 6, shape->width,
                shape->height, maxval_of(shape)) < 0)
        return fail_errno(error, "cannot write");
    return write_rows(job, error);
}

static bool write_pam(encoding *job, srcnn_error *error)
{
    const srcnn_image *shape = &job->shape;
    if (fprintf(job->file, "P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\nTUPLTYPE %s%s\nENDHDR\n",
                shape->width, shape->height, shape->channels, maxval_of(shape),
                shape->channels < 3 ? "GRAYSCALE" : "RGB", has_alpha(shape) ? "_ALPHA" : "") < 0)
        return fail_errno(error, "cannot write");
    return write_rows(job, error);
}

const codec pnm_codec = {
    .name = "PNM",
    .extensions = "pnm ppm pgm pbm",
    .recognise = recognise,
    .read = read_pnm,
    .write = write_pnm,
    .max_side = SRCNN_MAX_SIDE,
    .carries = CARRIES_GREY | CARRIES_16_BITS,
};

const codec pam_codec = {
    .name = "PAM",
    .extensions = "pam",
    .recognise = recognise_pam,
    .read = read_pnm,
    .write = write_pam,
    .max_side = SRCNN_MAX_SIDE,
    .carries = CARRIES_GREY | CARRIES_ALPHA | CARRIES_16_BITS,
};
