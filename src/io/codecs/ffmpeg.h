/* FFmpeg's libraries, which are loaded when a video needs them, and what our uses of them share. */
#pragma once

#include "base/loader.h"
#include "io/codecs/video.h"

#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

/* FFmpeg 6.1 moved a stream's side data, and made a frame's interlacing a flag. */
#define FFMPEG_IS_BEFORE_6_1 (LIBAVFORMAT_VERSION_INT < AV_VERSION_INT(60, 16, 100))

/* 7.1 has a function for the formats that an encoder takes. */
#define FFMPEG_IS_BEFORE_7_1 (LIBAVCODEC_VERSION_INT < AV_VERSION_INT(61, 13, 100))

// clang-format off
#if FFMPEG_IS_BEFORE_6_1
#define FFMPEG_SIDE_DATA_FUNCTIONS(F) F(av_stream_get_side_data) F(av_stream_new_side_data)
#else
#define FFMPEG_SIDE_DATA_FUNCTIONS(F) F(av_packet_side_data_get) F(av_packet_side_data_new)
#endif

#if FFMPEG_IS_BEFORE_7_1
#define FFMPEG_CONFIG_FUNCTIONS(F)
#else
#define FFMPEG_CONFIG_FUNCTIONS(F) F(avcodec_get_supported_config)
#endif

#define FFMPEG_FUNCTIONS(F) FFMPEG_SIDE_DATA_FUNCTIONS(F) FFMPEG_CONFIG_FUNCTIONS(F) \
    F(av_buffersink_get_frame) F(av_buffersink_get_time_base) F(av_buffersink_set_frame_size) \
    F(av_buffersrc_add_frame) F(av_calloc) F(av_channel_layout_compare) \
    F(av_channel_layout_default) F(av_channel_layout_describe) F(av_channel_layout_from_mask) \
    F(av_dict_free) F(av_dict_get) F(av_dict_parse_string) F(av_dict_set) F(av_find_best_stream) \
    F(av_frame_alloc) F(av_frame_clone) F(av_frame_copy_props) F(av_frame_free) \
    F(av_frame_get_buffer) F(av_frame_get_side_data) F(av_frame_is_writable) \
    F(av_frame_new_side_data) F(av_frame_ref) F(av_frame_unref) F(av_free) \
    F(av_get_bytes_per_sample) F(av_get_pix_fmt) F(av_get_sample_fmt_name) F(av_guess_frame_rate) \
    F(av_guess_sample_aspect_ratio) F(av_interleaved_write_frame) F(av_log_set_callback) \
    F(av_mallocz) F(av_new_packet) F(av_opt_get_int) F(av_opt_set) F(av_packet_alloc) \
    F(av_packet_free) F(av_packet_move_ref) F(av_packet_rescale_ts) F(av_packet_unref) \
    F(av_pix_fmt_desc_get) F(av_probe_input_buffer2) F(av_read_frame) F(av_rescale_q) \
    F(av_shrink_packet) F(av_strerror) F(av_write_trailer) F(avcodec_alloc_context3) \
    F(avcodec_decode_subtitle2) F(avcodec_descriptor_get) F(avcodec_descriptor_get_by_name) \
    F(avcodec_encode_subtitle) F(avcodec_find_best_pix_fmt_of_list) F(avcodec_find_decoder) \
    F(avcodec_find_encoder) F(avcodec_find_encoder_by_name) F(avcodec_free_context) \
    F(avcodec_get_name) F(avcodec_open2) F(avcodec_parameters_copy) \
    F(avcodec_parameters_from_context) F(avcodec_parameters_to_context) F(avcodec_receive_frame) \
    F(avcodec_receive_packet) F(avcodec_send_frame) F(avcodec_send_packet) \
    F(avfilter_graph_alloc) F(avfilter_graph_config) F(avfilter_graph_free) \
    F(avfilter_graph_get_filter) F(avfilter_graph_parse_ptr) F(avformat_alloc_context) \
    F(avformat_alloc_output_context2) F(avformat_close_input) F(avformat_find_stream_info) \
    F(avformat_free_context) F(avformat_index_get_entries_count) F(avformat_index_get_entry) \
    F(avformat_new_stream) F(avformat_open_input) F(avformat_write_header) F(avio_alloc_context) \
    F(avio_context_free) F(avio_rb32) F(avio_rb64) F(avio_seek) F(avio_size) F(avsubtitle_free)
// clang-format on

DECLARE_LIBRARY(ffmpeg, FFMPEG_FUNCTIONS);

/* Loads the libraries, and keeps them from printing. */
bool ffmpeg_start(srcnn_error *error);

/* Fails if the code is negative, as "`action`: cause", in the words that FFmpeg logged if it did.
 */
bool ffmpeg_check(int code, const char *action, srcnn_error *error);

/* Whether a demuxer has logged, on this thread and since the last call, that its file or a packet
 * ends early. It tells of that in no other way. */
bool ffmpeg_met_early_end(void);

static inline AVRational av_rational(rational value)
{
    return (AVRational){value.numerator, value.denominator};
}

/* ---- Our own files. FFmpeg opens nothing itself: no other file, and no network ---- */

typedef struct ffmpeg_input {
    const decoding *job;
    size_t head_read;
} ffmpeg_input;

/* Each returns NULL if it fails. `input` must outlive the container. */
AVFormatContext *ffmpeg_open_input(ffmpeg_input *input, srcnn_error *error);
AVFormatContext *ffmpeg_open_output(FILE *file, const char *muxer, srcnn_error *error);

/* Either kind, or NULL. */
void ffmpeg_close_file(AVFormatContext *file);

/* ---- Streams and frames ---- */

typedef struct side_data {
    const uint8_t *bytes; /* NULL if there is none */
    size_t size;
} side_data;

side_data stream_side_data(const AVStream *stream, enum AVPacketSideDataType type);
bool stream_add_side_data(AVStream *stream, enum AVPacketSideDataType type, side_data data,
                          srcnn_error *error);

/* NULL if it fails. */
AVCodecContext *open_decoder(const AVStream *stream, int threads, double max_pixels,
                             srcnn_error *error);

/* The planar format that holds all that `format` does, but for alpha. */
void describe_pixels(enum AVPixelFormat format, srcnn_frame *shape);
enum AVPixelFormat pixel_format_of(const srcnn_frame *shape);

srcnn_siting siting_of(enum AVChromaLocation location);
enum AVChromaLocation chroma_location_of(srcnn_siting siting);

/* Points `frame` at the planes of `native`. */
void view_planes(const AVFrame *native, srcnn_frame *frame);

/* Makes the job's picture from a frame of that format, in RGB and with square pixels. */
bool frame_to_picture(AVFrame *frame, const video_format *format, decoding *job,
                      srcnn_error *error);

/* ---- Filters ---- */

/* Starts as all zeros. */
typedef struct filter_chain {
    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
} filter_chain;

/* For frames like `first`, of pictures or of sound. Close the chain even if this fails. */
bool filter_chain_open(filter_chain *self, const AVFrame *first, AVRational tick,
                       const char *filters, int threads, srcnn_error *error);

/* In place, for filters that hold no frame back. */
bool filter_chain_apply(filter_chain *self, AVFrame *frame, srcnn_error *error);

void filter_chain_close(filter_chain *self);

/* The name that the filter "scale" has for a matrix. */
const char *matrix_name(srcnn_matrix matrix);
