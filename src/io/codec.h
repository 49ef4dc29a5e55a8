/* The table of file formats. Each is a sequence of frames, and a still is one frame. */
#pragma once

#include "io/decoding.h"
#include "io/encoding.h"

enum {
    CARRIES_GREY = 1 << 0,
    CARRIES_ALPHA = 1 << 1,
    CARRIES_16_BITS = 1 << 2,
    CARRIES_PROFILE = 1 << 3,
    CARRIES_COLOUR_TAGS = 1 << 4,
    CARRIES_EXIF = 1 << 5,
    CARRIES_XMP = 1 << 6,
    CARRIES_DPI = 1 << 7,
    CARRIES_EXTRAS = 1 << 8,
    CARRIES_32_BITS = 1 << 9, /* floats, with their `level_coding` */
    CARRIES_ANIMATION = 1 << 10,
    CARRIES_PAGES = 1 << 11,
    CARRIES_VIDEO = 1 << 12, /* and nothing else: its frames are planes */
    CARRIES_METADATA = CARRIES_PROFILE | CARRIES_EXIF | CARRIES_XMP | CARRIES_DPI,
};

struct codec {
    const char *name;
    const char *extensions; /* lower case, separated by spaces, the usual one first */
    bool (*recognise)(const uint8_t head[HEAD_SIZE]);

    /* `read` and `write` each do the next frame, and are NULL if that cannot be done. A format of
     * one frame needs nothing else. The others keep what lasts from frame to frame in the job's
     * `state`, and are closed whatever happens, even if opening failed. */
    bool (*open_reading)(decoding *job, srcnn_error *error);
    bool (*read)(decoding *job, srcnn_error *error);
    void (*close_reading)(decoding *job);
    bool (*open_writing)(encoding *job, srcnn_error *error);
    bool (*write)(encoding *job, srcnn_error *error);
    bool (*finish_writing)(encoding *job, srcnn_error *error); /* after the last frame */
    void (*close_writing)(encoding *job);

    /* Of a video: gives `result->planes` memory that `write` need not copy. For any thread. */
    bool (*place_planes)(picture *result, srcnn_error *error);

    const codec *usual_result; /* for a source in this format, if that is another */

    /* What `write` can store. */
    int max_side;
    double max_bytes; /* of pixels; 0 for no limit */
    unsigned carries;
    bool has_one_bit_alpha;
    size_t (*writing_bytes)(const srcnn_image *shape, int quality); /* NULL if it streams */
    int frames_held; /* of an animation, beside that */

    /* The Debian package that this build went without, and what `write` would carry with it. */
    const char *package;
    unsigned package_adds;
};

extern const codec jpeg_codec, png_codec, webp_codec, tiff_codec, gif_codec, bmp_codec, pnm_codec,
    pam_codec, tga_codec, avif_codec, heif_codec, jxl_codec, y4m_codec;

/* The format that a file's first bytes show, or NULL. */
const codec *codec_by_content(const uint8_t head[HEAD_SIZE]);

/* The same, or else the video that the name promises: not every container has a signature. */
const codec *codec_by_content_or_name(const uint8_t head[HEAD_SIZE], const char *path);

/* The format with that extension, given without a dot and in any case, or NULL. */
const codec *codec_by_extension(const char *extension);

/* The length of a path without its extension, if that is a picture format's or Y4M's. */
int picture_stem_length(const char *path);

bool codec_holds(const codec *self, sequence_kind kind);

/* Each fails, with the remedy, if this build cannot do it. */
bool codec_check_readable(const codec *self, srcnn_error *error);
bool codec_check_writable(const codec *self, srcnn_error *error);

/* The memory that `write` works in, beside the bands that it is given. 0 if it streams. */
size_t codec_writing_bytes(const codec *self, const srcnn_image *shape, int quality);

/* The type of a result's samples: as deep as the source's, if the format allows. */
srcnn_sample codec_result_sample(const codec *self, srcnn_sample source);

/* Fails, with the limit and the remedy, if the format cannot hold a picture of this shape. */
bool codec_check_size(const codec *self, const srcnn_image *shape, srcnn_error *error);
