/* A GIF's pixels through giflib. */
#include "io/codecs/libgif.h"

#include <stdlib.h>
#include <string.h>

DEFINE_LIBRARY(libgif, GIF_FUNCTIONS, LIBGIF_FILES)

typedef struct reader {
    animation frames;
    GifFileType *decoder;
    GifPixelType line[UINT16_MAX];
} reader;

static int read_some(GifFileType *decoder, GifByteType *bytes, int size)
{
    return (int)fread(bytes, 1, (size_t)size, decoder->UserData);
}

static bool fail_decoding(int code, srcnn_error *error)
{
    if (code == D_GIF_ERR_NOT_ENOUGH_MEM)
        return FAIL_MEMORY(error);
    const char *reason = libgif.GifErrorString(code);
    return FAIL_DATA(error, "the GIF is damaged: %s", reason ? reason : "giflib cannot read it");
}

bool libgif_open_reading(decoding *job, srcnn_error *error)
{
    reader *self = job->state = allocate(1, sizeof *self, error);
    if (!self || !gif_read_blocks(job, &self->frames, error) ||
        !decoding_announce(job, &self->frames.found, error) || !load_libgif(error))
        return false;
    int code = 0;
    rewind(job->file);
    self->decoder = libgif.DGifOpen(job->file, read_some, &code);
    return self->decoder || fail_decoding(code, error);
}

static void paint_row(const reader *self, const ColorMapObject *colours, int key,
                      const srcnn_image *pixels, int y)
{
    uint8_t *to = pixel_at(pixels, 0, y);
    for (int x = 0; x < pixels->width; x++, to += 4) {
        int index = self->line[x];
        if (index == key)
            continue;
        if (index < colours->ColorCount)
            memcpy(to, &colours->Colors[index], 3);
        to[3] = UINT8_MAX;
    }
}

static bool read_patch(decoding *job, const patch *which, const srcnn_image *pixels,
                       srcnn_error *error)
{
    typedef struct pass {
        int first_row, step;
    } pass;
    static const pass in_order[] = {{0, 1}, {0}},
                      interlaced[] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}, {0}};
    reader *self = job->state;
    GifFileType *decoder = self->decoder;
    if (fseeko(job->file, which->at, SEEK_SET) != 0)
        return fail_errno(error, "cannot read");
    if (!libgif.DGifGetImageHeader(decoder))
        return fail_decoding(decoder->Error, error);
    const ColorMapObject *colours =
        decoder->Image.ColorMap ? decoder->Image.ColorMap : decoder->SColorMap;
    if (!colours)
        return fail_decoding(D_GIF_ERR_NO_COLOR_MAP, error);
    for (const pass *rows = decoder->Image.Interlace ? interlaced : in_order; rows->step; rows++) {
        for (int y = rows->first_row; y < pixels->height; y += rows->step) {
            if (!libgif.DGifGetLine(decoder, self->line, pixels->width))
                return fail_decoding(decoder->Error, error);
            paint_row(self, colours, which->has_alpha ? which->key : NO_TRANSPARENT_COLOR, pixels,
                      y);
        }
    }
    return true;
}

bool libgif_read(decoding *job, srcnn_error *error)
{
    reader *self = job->state;
    return animation_read(&self->frames, job, read_patch, error);
}

void libgif_close_reading(decoding *job)
{
    reader *self = job->state;
    if (!self)
        return;
    if (self->decoder)
        libgif.DGifCloseFile(self->decoder, NULL);
    animation_free(&self->frames);
    free(self);
}
