/* A PNG's pixels through libpng. */
#include "base/bytes.h"
#include "io/codecs/png_file.h"

#include <png.h>
#include <string.h>

static void give_up(png_structp decoder, png_const_charp message)
{
    FAIL_DATA(png_get_error_ptr(decoder), "the PNG is damaged: %s", message);
    png_longjmp(decoder, 1);
}

/* A wrong checksum of the pixels is a mere warning when it comes after the last row. */
static void hear_warning(png_structp decoder, png_const_charp message)
{
    if (strstr(message, "data check"))
        give_up(decoder, message);
}

typedef struct source {
    const uint8_t *bytes;
    size_t size;
    FILE *rest;
} source;

static void read_some(png_structp decoder, png_bytep bytes, size_t size)
{
    source *from = png_get_io_ptr(decoder);
    size_t taken = size < from->size ? size : from->size;
    memcpy(bytes, from->bytes, taken);
    from->bytes += taken;
    from->size -= taken;
    if (!read_exactly(from->rest, bytes + taken, size - taken, png_get_error_ptr(decoder)))
        png_longjmp(decoder, 1);
}

static bool decompress(png_structp decoder, png_infop info, source *from, const srcnn_image *image)
{
    if (setjmp(png_jmpbuf(decoder)))
        return false;
    png_set_read_fn(decoder, from, read_some);
    png_set_user_limits(decoder, SRCNN_MAX_SIDE, SRCNN_MAX_SIDE);
    /* The chunks have been read and checked already. */
    png_set_keep_unknown_chunks(decoder, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_crc_action(decoder, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_read_info(decoder, info);
    png_set_expand(decoder);
    if (has_alpha(image))
        png_set_add_alpha(decoder, UINT16_MAX, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(decoder);
    png_read_update_info(decoder, info);
    if (png_get_rowbytes(decoder, info) != row_bytes(image))
        png_error(decoder, "its chunks disagree");
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < image->height; y++)
            png_read_row(decoder, pixel_at(image, 0, y), NULL);
    png_read_end(decoder, NULL);
    return true;
}

bool libpng_decode(const uint8_t *bytes, size_t size, FILE *rest, const srcnn_image *image,
                   srcnn_error *error)
{
    png_structp decoder =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, give_up, hear_warning);
    png_infop info = png_create_info_struct(decoder);
    source from = {.bytes = bytes, .size = size, .rest = rest};
    bool decoded = (info || FAIL_MEMORY(error)) && decompress(decoder, info, &from, image);
    png_destroy_read_struct(&decoder, &info, NULL);
    if (decoded && image->sample == SRCNN_U16)
        swap_with_big_endian(image->pixels, image_bytes(image) / 2);
    return decoded;
}
