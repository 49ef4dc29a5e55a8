/* What srcnn itself reads of a HEIF or AVIF, without their libraries. */
#include "fuzz.h"

#include "io/codecs/boxes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    picture result = {.format = &avif_codec};
    decoding job = {.file = file_with(data, size),
                    .format = &avif_codec,
                    .result = &result,
                    .lost = &(losses){0},
                    .max_pixels = 4096};
    buffer file = {0};
    srcnn_error error = {0};
    require_reason(boxes_read(&job, &file, &error), &error);
    require(boxes_count_plays(&file) >= 0);
    buffer_free(&file);
    fclose(job.file);
    return 0;
}
