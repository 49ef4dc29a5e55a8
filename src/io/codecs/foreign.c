#include "io/codec.h"

#include <string.h>

static bool has_brand(const uint8_t head[HEAD_SIZE], const char *brands)
{
    for (; memcmp(head + 4, "ftyp", 4) == 0 && *brands; brands += 4)
        if (memcmp(head + 8, brands, 4) == 0)
            return true;
    return false;
}

static bool is_heif(const uint8_t head[HEAD_SIZE])
{
    return has_brand(head, "heicheixmif1msf1");
}

static bool is_avif(const uint8_t head[HEAD_SIZE])
{
    return has_brand(head, "avifavis");
}

static bool is_jpeg_xl(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, "\xFF\x0A", 2) == 0 || memcmp(head, "\0\0\0\x0CJXL ", 8) == 0;
}

const codec foreign_codecs[] = {
    {.name = "HEIF", .extensions = "heic heif", .recognise = is_heif},
    {.name = "AVIF", .extensions = "avif", .recognise = is_avif},
    {.name = "JPEG XL", .extensions = "jxl", .recognise = is_jpeg_xl},
    {0},
};
