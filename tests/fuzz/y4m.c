/* A video after its magic: the header, and every frame. */
#include "fuzz.h"

#include "io/codecs/y4m.h"

static void read_frames(y4m_reader *reader, const y4m_format *format)
{
    srcnn_error error;
    uint8_t *frame = allocate(y4m_frame_size(format), 1, NULL);
    srcnn_image last = y4m_plane(format, frame, format->plane_count - 1);
    require(pixel_at(&last, 0, last.height) == frame + y4m_frame_size(format));
    while (y4m_read_frame(reader, format, frame, &error))
        continue;
    free(frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = file_with(data, size);
    y4m_reader reader = {.descriptor = fileno(file)};
    y4m_format format;
    srcnn_error error = {0};
    bool has_header = y4m_read_header(&reader, &format, &error);
    require_reason(has_header, &error);
    if (has_header && y4m_frame_size(&format) < 1 << 20)
        read_frames(&reader, &format);
    fclose(file);
    return 0;
}
