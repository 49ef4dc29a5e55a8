#include "io/metadata/xmp.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The offset of `text` at or after `from`, or the packet's size. */
static size_t find(const buffer *xmp, size_t from, const char *text)
{
    size_t length = strlen(text);
    for (size_t at = from; at + length <= xmp->size; at++)
        if (memcmp(xmp->data + at, text, length) == 0)
            return at;
    return xmp->size;
}

static bool replace(buffer *xmp, size_t start, size_t end, const char *text, srcnn_error *error)
{
    buffer edited = {0};
    bool made = buffer_append(&edited, xmp->data, start, error) &&
                buffer_append(&edited, text, strlen(text), error) &&
                buffer_append(&edited, xmp->data + end, xmp->size - end, error);
    buffer_free(made ? xmp : &edited);
    if (made)
        *xmp = edited;
    return made;
}

/* A property is either name="1" or <name>1</name>. */
static bool set_number(buffer *xmp, const char *name, int value, srcnn_error *error)
{
    size_t start = find(xmp, 0, name) + strlen(name);
    while (start < xmp->size && strchr("=\"'> \t\r\n", xmp->data[start]))
        start++;
    size_t end = start;
    while (end < xmp->size && isdigit(xmp->data[end]))
        end++;
    char digits[16];
    snprintf(digits, sizeof digits, "%d", value);
    return end == start || replace(xmp, start, end, digits, error);
}

static bool remove_element(buffer *xmp, const char *opening, const char *closing,
                           srcnn_error *error)
{
    size_t start = find(xmp, 0, opening), end = find(xmp, start, closing);
    return end == xmp->size || replace(xmp, start, end + strlen(closing), "", error);
}

bool xmp_update(buffer *xmp, int width, int height, srcnn_error *error)
{
    return set_number(xmp, "tiff:ImageWidth", width, error) &&
           set_number(xmp, "tiff:ImageLength", height, error) &&
           set_number(xmp, "exif:PixelXDimension", width, error) &&
           set_number(xmp, "exif:PixelYDimension", height, error) &&
           remove_element(xmp, "<xmp:Thumbnails", "</xmp:Thumbnails>", error) &&
           remove_element(xmp, "<xap:Thumbnails", "</xap:Thumbnails>", error);
}

bool xmp_set_upright(buffer *xmp, srcnn_error *error)
{
    return set_number(xmp, "tiff:Orientation", 1, error);
}
