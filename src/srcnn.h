/* libsrcnn: enlarges pictures with a super-resolution network, on the GPU or the CPU.
 *
 *     srcnn_error error;
 *     srcnn_model *model = srcnn_model_builtin("srcnn", &error);
 *     srcnn_upscaler *upscaler = srcnn_open(NULL, &error);
 *     srcnn_upscale(upscaler, model, &source, &result, &error);
 *     srcnn_close(upscaler);
 *     srcnn_model_free(model);
 *
 * Errors.     A function that can fail returns false or NULL and fills in its last argument, which
 *             may be NULL. The library never prints or exits.
 * Ownership.  Pixels always belong to the caller, and a source's are only read. Each model,
 *             upscaler and stream has a function that frees it, which accepts NULL. Text that is
 *             returned belongs to the library.
 * Strides.    Rows may have padding after them, which is never touched, so an image can be a view
 *             of part of a larger one. A source and its result must not overlap.
 * Threads.    A model may be shared freely. An upscaler and its streams serve one thread at a time;
 *             separate upscalers are independent.
 * fork().     An upscaler and its streams serve only the process that opened it. In a child, calls
 *             on them fail, and closing them is harmless. A child keeps its models, and may open
 *             upscalers of its own: but only for the CPU, if its parent has used a GPU.
 * OpenGL.     An upscaler has a context of its own. Whatever EGL or GLX context the thread had
 *             current before a call is current again after it, with its state untouched.
 * Growth.     A struct that begins with `size` may gain members. Set `size` to its sizeof and leave
 *             what you do not need zero: zero is always the default. An older library refuses a
 *             newer member that is not zero. Enums and srcnn_info may gain members at their ends.
 */
#ifndef SRCNN_H
#define SRCNN_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#if defined __GNUC__ && !defined _WIN32
#pragma GCC visibility push(default)
#endif

/* Such as "0.1.0". */
const char *srcnn_version(void);

/* ---- Errors ---- */

typedef enum srcnn_status {
    SRCNN_OK,
    SRCNN_ERROR_ARGUMENT,    /* the call itself is wrong */
    SRCNN_ERROR_MEMORY,      /* the machine ran out of memory or threads */
    SRCNN_ERROR_DATA,        /* a file is damaged, or of a kind that is not supported */
    SRCNN_ERROR_LIMIT,       /* a size is past a stated limit */
    SRCNN_ERROR_UNAVAILABLE, /* this machine lacks the backend or device that was asked for */
    SRCNN_ERROR_DEVICE,      /* the GPU or its driver failed: close the upscaler */
    SRCNN_ERROR_SYSTEM,      /* the operating system refused */
} srcnn_status;

typedef struct srcnn_error {
    srcnn_status status;
    char message[512]; /* the cause, in English, without a final newline */
} srcnn_error;

/* ---- Pictures ---- */

typedef enum srcnn_sample {
    SRCNN_U8,
    SRCNN_U16, /* in the machine's byte order */
    SRCNN_F32, /* 0 to 1; results are not clamped */
} srcnn_sample;

/* The longest side of any source or result. */
#define SRCNN_MAX_SIDE (1 << 24)

/* The most that a side may grow by, unless a request allows more. */
#define SRCNN_MAX_SCALE 16

/* A view of interleaved pixels, top row first. `pixels` and `stride` are aligned to a sample. */
typedef struct srcnn_image {
    void *pixels;
    size_t stride; /* bytes from one row to the next */
    int width, height;
    int channels; /* 1: grey. 3: RGB. 2, 4: the same, then alpha that is not premultiplied */
    srcnn_sample sample;
} srcnn_image;

/* ---- Models ---- */

/* A network for each of one or more native scales. */
typedef struct srcnn_model srcnn_model;

/* The name of built-in model `index`, counting from 0, or NULL past the last. */
const char *srcnn_model_builtin_name(int index);

/* "srcnn", "fast", "best", "bicubic" or "nearest". The first three have a variant for compressed,
 * noisy or aliased sources, such as "srcnn-jpeg". The last only repeats or drops whole pixels. */
srcnn_model *srcnn_model_builtin(const char *name, srcnn_error *error);

/* Reads the contents of a model file (docs/model-files.md), which may be freed afterwards. */
srcnn_model *srcnn_model_parse(const void *bytes, size_t size, srcnn_error *error);

/* What its file held that the model runs without, or NULL. */
const char *srcnn_model_warning(const srcnn_model *model);

/* The model's smallest native scale: 2 for the built-in ones. A model of scale 1 cleans a picture,
 * whatever the size of the result. Any other runs only if the result is larger than the source. */
int srcnn_model_scale(const srcnn_model *model);

/* Multiply-adds for each result pixel at a native scale, or 0 at any other. NaN if memory runs
 * out. */
double srcnn_model_cost(const srcnn_model *model, int scale);

/* A copy of the model for samples whose black and white are not 0 and 1: studio-range video has
 * 16 / 255 and 235 / 255. */
srcnn_model *srcnn_model_for_levels(const srcnn_model *model, double black, double white,
                                    srcnn_error *error);

/* A copy of the model that also runs for a result no larger than the source: it enlarges by its
 * smallest scale, and shrinks that. With a variant for worn pictures, this cleans a picture. */
srcnn_model *srcnn_model_for_any_size(const srcnn_model *model, srcnn_error *error);

void srcnn_model_free(srcnn_model *model);

/* ---- Upscalers ---- */

/* AUTO holds a GPU's first result against the CPU's. If that is wrong, or the GPU fails at any
 * time, the same call goes on with fragment, and then with the CPU. With `use_device` it is as GPU.
 */
typedef enum srcnn_backend {
    SRCNN_BACKEND_AUTO,      /* as SRCNN_BACKEND_GPU where that works, else the CPU */
    SRCNN_BACKEND_GPU,       /* compute, else fragment, on real hardware only */
    SRCNN_BACKEND_COMPUTE,   /* OpenGL 4.3, in software too */
    SRCNN_BACKEND_FRAGMENT,  /* OpenGL 3.3 or OpenGL ES 3.0, in software too */
    SRCNN_BACKEND_CPU,       /* never calls OpenGL */
    SRCNN_BACKEND_REFERENCE, /* plain, slow loops */
    SRCNN_BACKEND_VULKAN,    /* matrix units, in software too: see srcnn_precision */
} srcnn_backend;

/* "auto", "gpu", "compute" and so on, or NULL for a value past the last. */
const char *srcnn_backend_name(srcnn_backend backend);

/* VULKAN multiplies in half precision. It leaves to COMPUTE any result of more than 8 bits, and any
 * model that half precision would take too near to being a level off. */
typedef enum srcnn_precision {
    SRCNN_PRECISION_AUTO,
    SRCNN_PRECISION_FULL, /* leaves everything to COMPUTE */
} srcnn_precision;

/* An OpenGL context of the caller's making: 3.3 core or ES 3.0, or later, and for the library's
 * use alone. The callbacks run on the thread that calls the library. On Windows and macOS this is
 * the only way to a GPU, and `leave` should restore whatever context `enter` found. */
typedef struct srcnn_gl_provider {
    void *user;
    bool (*create)(void *user, srcnn_error *error); /* called only if a context is needed */
    bool (*enter)(void *user);                      /* makes it current */
    void (*leave)(void *user);
    void (*destroy)(void *user);
} srcnn_gl_provider;

typedef struct srcnn_options {
    size_t size;
    srcnn_backend backend;
    int threads;                          /* default: srcnn_default_threads() */
    int tile;                             /* caps a tile's side, in result pixels */
    bool use_device;                      /* take `device`, not the best that is hardware */
    int device;                           /* an index for srcnn_describe_device() */
    const srcnn_gl_provider *gl_provider; /* tried before the library's own EGL contexts */
    const char *cache_folder;             /* an existing one, for compiled shaders */
    srcnn_precision precision;

    /* Of all the work to come: result pixels times srcnn_model_cost(). AUTO and GPU take a card's
     * matrix units only for enough to repay VULKAN's slower start. */
    double expected_multiply_adds;
} srcnn_options;

/* The cores that this process may use, within its affinity mask and CPU quota. */
int srcnn_default_threads(void);

typedef struct srcnn_device {
    char name[256]; /* renderer and OpenGL version, or why the device cannot be used */
    bool usable;
    bool hardware;
} srcnn_device;

/* Describes EGL device `index`, counting from 0. Returns false past the last. */
bool srcnn_describe_device(int index, srcnn_device *device);

typedef struct srcnn_upscaler srcnn_upscaler;

/* `options` may be NULL, and need not outlive the call. Opening a GPU takes tenths of a second, so
 * keep the upscaler. */
srcnn_upscaler *srcnn_open(const srcnn_options *options, srcnn_error *error);

void srcnn_close(srcnn_upscaler *upscaler);

/* Seconds spent since the upscaler was opened. A GPU times the last three by its own clock. */
typedef struct srcnn_timings {
    double context, compile, upload, kernels, readback;
} srcnn_timings;

typedef struct srcnn_info {
    srcnn_backend backend; /* the one that ran last: never AUTO or GPU */
    const char *device;
    const char *fallback_reason; /* why AUTO took the CPU or left an engine, or NULL */
    srcnn_timings timings;
    const char *precision_reason; /* why VULKAN left the latest work to another engine, or NULL */
} srcnn_info;

/* Valid, and kept up to date, until the upscaler is closed. */
const srcnn_info *srcnn_get_info(const srcnn_upscaler *upscaler);

/* Lets VULKAN write results straight into this memory, and so spare the CPU a copy, where their
 * rows have no padding and a multiple of four pixels. Pinning costs more than one copy, so it is
 * for memory that is filled again and again. Returns false if it cannot help; results are the same
 * either way. Unpin the memory, or close the upscaler, before you free it. */
bool srcnn_pin(srcnn_upscaler *upscaler, void *memory, size_t size);
void srcnn_unpin(srcnn_upscaler *upscaler, void *memory);

/* ---- Upscaling ---- */

/* Fills `result`, which has the size that you want, the source's channels and any sample type. */
bool srcnn_upscale(srcnn_upscaler *upscaler, const srcnn_model *model, const srcnn_image *source,
                   const srcnn_image *result, srcnn_error *error);

/* A stream does the same in bands, top to bottom, so that a result need never be whole in memory.
 * Several streams of one upscaler may be read in turn. The upscaler, the model and the source's
 * pixels must outlive the stream. */
typedef struct srcnn_stream srcnn_stream;

/* In source pixels, whose corners are at whole numbers. It may overhang each edge by up to four
 * times the source's size. There the edge is repeated, or with `wrap` the whole source. */
typedef struct srcnn_region {
    double x, y, width, height;
} srcnn_region;

typedef enum srcnn_alpha {
    SRCNN_ALPHA_COVER, /* how much of a pixel is covered: colour that it hides is not kept */
    SRCNN_ALPHA_DATA,  /* a map of its own, such as gloss, which has no bearing on colour */
} srcnn_alpha;

typedef struct srcnn_request {
    size_t size;
    const srcnn_model *model;
    srcnn_image source;
    int width, height;   /* of the result */
    bool wrap;           /* treat the source as a repeating texture */
    srcnn_region region; /* what the result shows; default: all of the source */
    srcnn_alpha alpha;
    int max_scale; /* up to SRCNN_MAX_SIDE; default: SRCNN_MAX_SCALE */
    int bits; /* that the caller will round the result to; default: all that its samples have */
} srcnn_request;

/* Only plans: this and srcnn_end() may be called while another thread uses the upscaler. */
srcnn_stream *srcnn_begin(srcnn_upscaler *upscaler, const srcnn_request *request,
                          srcnn_error *error);

/* The number of rows that it is fastest to read at a time. */
int srcnn_band_height(const srcnn_stream *stream);

/* About the memory that reading will take, beside the source, the bands and the upscaler. */
size_t srcnn_stream_bytes(const srcnn_stream *stream);

/* Fills `band` with the result's next `band->height` rows. After a failure, end the stream. */
bool srcnn_read(srcnn_stream *stream, const srcnn_image *band, srcnn_error *error);

void srcnn_end(srcnn_stream *stream);

/* ---- Video ---- */

/* How many luma samples, across and down, share one chroma sample. */
typedef enum srcnn_chroma {
    SRCNN_CHROMA_420, /* 2 by 2 */
    SRCNN_CHROMA_422, /* 2 by 1 */
    SRCNN_CHROMA_444, /* 1 by 1 */
    SRCNN_CHROMA_411, /* 4 by 1 */
    SRCNN_CHROMA_NONE,
} srcnn_chroma;

/* Where a chroma sample lies among those luma samples. */
typedef enum srcnn_siting {
    SRCNN_SITING_LEFT, /* as in MPEG-2, H.264 and H.265 */
    SRCNN_SITING_CENTRE,
    SRCNN_SITING_TOP_LEFT,
    SRCNN_SITING_TOP,
    SRCNN_SITING_BOTTOM_LEFT,
    SRCNN_SITING_BOTTOM,
} srcnn_siting;

/* The weights of red, green and blue in luma. */
typedef enum srcnn_matrix {
    SRCNN_MATRIX_BT709,
    SRCNN_MATRIX_BT601,
    SRCNN_MATRIX_BT2020,
} srcnn_matrix;

typedef struct srcnn_plane {
    void *samples;
    size_t stride; /* bytes from one row to the next */
} srcnn_plane;

/* A view of Y, Cb and Cr, top row first. A chroma plane's sides are rounded up. */
typedef struct srcnn_frame {
    size_t size;
    srcnn_plane planes[3];
    int width, height; /* of luma */
    int bits;          /* 8 (the default) to 16. More than 8 lie in the low bits of a uint16_t */
    bool full_range;   /* or else black is 16 and white 235, in 8 bits */
    srcnn_chroma chroma;
    srcnn_siting siting;
    srcnn_matrix matrix;
} srcnn_frame;

/* Enlarges frames of one format to one size. A model of luma sees that plane, and chroma is resized
 * beside it; a model of colour sees RGB. Results keep the format, and stay within its nominal range
 * unless their source has left it. The upscaler must outlive the video. */
typedef struct srcnn_video srcnn_video;

typedef struct srcnn_video_request {
    size_t size;
    const srcnn_model *model;  /* which is copied */
    const srcnn_frame *format; /* of the sources; its planes are not looked at */
    int width, height;         /* of the results */
    bool wrap;                 /* as in srcnn_request */
    int max_scale;

    /* If this is set, the video leaves the upscaler alone, and calls this to have all of `result`
     * filled. Several threads may then enlarge frames at once, and hand that part to the thread
     * that the upscaler serves. */
    bool (*delegate)(void *user, const srcnn_request *request, const srcnn_image *result,
                     srcnn_error *error);
    void *user;
} srcnn_video_request;

srcnn_video *srcnn_video_begin(srcnn_upscaler *upscaler, const srcnn_video_request *request,
                               srcnn_error *error);

/* Fills the planes of `result`, which has the source's format and the request's size. */
bool srcnn_video_upscale(srcnn_video *video, const srcnn_frame *source, const srcnn_frame *result,
                         srcnn_error *error);

void srcnn_video_end(srcnn_video *video);

#if defined __GNUC__ && !defined _WIN32
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
