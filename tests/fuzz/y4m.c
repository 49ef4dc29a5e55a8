/* A video after its magic: the header, and every frame. */
#include "fuzz.h"

#include "image/frame.h"
#include "io/codec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_file from = {.file = file_with(data, size), .format = &y4m_codec};
    picture frame = {0};
    decoding job = {.result = &frame, .lost = &(losses){0}, .max_pixels = 1 << 17};
    srcnn_error error = {0};
    if (decoding_open(&job, &from, &error)) {
        while (decoding_next(&job, &error)) {
            srcnn_image last = frame_plane(&frame.planes, plane_count(&frame.planes) - 1);
            require(pixel_at(&last, 0, last.height) ==
                    frame.storage.data + frame_bytes(&frame.planes));
        }
    }
    require_reason(job.ended, &error);
    decoding_close(&job);
    picture_free(&frame);
    input_close(&from);
    return 0;
}
