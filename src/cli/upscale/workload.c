#include "cli/upscale/workload.h"

#include "cli/upscale/probe.h"
#include "cli/upscale/sizing.h"
#include "io/files/os.h"

#include <math.h>

static const double MOST_FOR_ONE_CORE = 4e9;
static const double FRAMES_OF_A_VIDEO = 300; /* a short one's, as many headers do not say */

workload estimate_workload(const settings *given, const job_list *list, const srcnn_model *model)
{
    const char *input = list->first_input;
    if (!input || strcmp(input, "-") == 0 || os_status(input).kind != FILE_REGULAR)
        return (workload){0};
    probe source = probe_file(input);
    srcnn_image result;
    if (source.width == 0 || !target_size(given, source.width, source.height, &result, NULL))
        return (workload){0};
    int scale = srcnn_model_scale(model);
    double pixels = fmax((double)result.width * result.height,
                         (double)source.width * source.height * scale * scale);
    double each =
        pixels * srcnn_model_cost(model, scale) * (source.is_video ? FRAMES_OF_A_VIDEO : 1);
    return (workload){.multiply_adds = each * (double)list->input_count,
                      .is_small = list->count == 1 && given->shard_count <= 1 && source.is_still &&
                                  each <= MOST_FOR_ONE_CORE};
}
