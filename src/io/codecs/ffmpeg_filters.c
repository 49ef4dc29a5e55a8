/* Chains of FFmpeg's filters, for pictures and for sound. */
#include "base/numbers.h"
#include "base/text.h"
#include "io/codecs/ffmpeg.h"

#include <stdlib.h>

static char *picture_graph(const AVFrame *first, AVRational tick, const char *filters,
                           srcnn_error *error)
{
    char colours[64] = "";
    if (LIBAVFILTER_VERSION_MAJOR >= 10) /* FFmpeg 7 converts colours that were not announced */
        snprintf(colours, sizeof colours, ":colorspace=%d:range=%d", (int)first->colorspace,
                 (int)first->color_range);
    return text_format(
        error, "buffer@in=video_size=%dx%d:pix_fmt=%d:time_base=%d/%d%s,%s,buffersink@out",
        first->width, first->height, first->format, tick.num, tick.den, colours, filters);
}

static char *sound_graph(const AVFrame *first, AVRational tick, const char *filters,
                         srcnn_error *error)
{
    char layout[256];
    ffmpeg.av_channel_layout_describe(&first->ch_layout, layout, sizeof layout);
    return text_format(error,
                       "abuffer@in=sample_rate=%d:sample_fmt=%d:channel_layout='%s':"
                       "time_base=%d/%d,%s,abuffersink@out",
                       first->sample_rate, first->format, layout, tick.num, tick.den, filters);
}

bool filter_chain_open(filter_chain *self, const AVFrame *first, AVRational tick,
                       const char *filters, int threads, srcnn_error *error)
{
    bool is_sound = first->nb_samples > 0;
    char *text;
    if (is_sound)
        text = sound_graph(first, tick, filters, error);
    else
        text = picture_graph(first, tick, filters, error);
    self->graph = text ? ffmpeg.avfilter_graph_alloc() : NULL;
    int code = AVERROR(ENOMEM);
    if (self->graph) {
        self->graph->nb_threads = max_int(threads, 1);
        code = ffmpeg.avfilter_graph_parse_ptr(self->graph, text, NULL, NULL, NULL);
    }
    free(text);
    if (code >= 0) {
        self->source =
            ffmpeg.avfilter_graph_get_filter(self->graph, is_sound ? "abuffer@in" : "buffer@in");
        self->sink = ffmpeg.avfilter_graph_get_filter(self->graph, is_sound ? "abuffersink@out"
                                                                            : "buffersink@out");
        code = ffmpeg.avfilter_graph_config(self->graph, NULL);
    }
    return ffmpeg_check(code, "cannot convert the frames", error);
}

bool filter_chain_apply(filter_chain *self, AVFrame *frame, srcnn_error *error)
{
    int code = ffmpeg.av_buffersrc_add_frame(self->source, frame);
    if (code >= 0)
        code = ffmpeg.av_buffersink_get_frame(self->sink, frame);
    return ffmpeg_check(code, "cannot convert the frames", error);
}

void filter_chain_close(filter_chain *self)
{
    ffmpeg.avfilter_graph_free(&self->graph);
    *self = (filter_chain){0};
}

const char *matrix_name(srcnn_matrix matrix)
{
    static const char *const names[] = {[SRCNN_MATRIX_BT709] = "bt709",
                                        [SRCNN_MATRIX_BT601] = "bt601",
                                        [SRCNN_MATRIX_BT2020] = "bt2020"};
    return names[matrix];
}
