/* What a JPEG has after the start of its pixels. None of it is kept. */
#include "base/bytes.h"
#include "base/text.h"
#include "io/codecs/jpeg.h"

#include <string.h>

/* Reads in pieces, as the way through a scan is long. */
static int marker_after_scan(FILE *file)
{
    uint8_t piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file)) > 1;) {
        const uint8_t *last = piece + size - 1, *at = memchr(piece, 0xFF, size - 1);
        while (at && !jpeg_is_marker(at[1]))
            at = memchr(at + 1, 0xFF, (size_t)(last - at - 1));
        if (fseeko(file, at ? at + 1 - last : -1, SEEK_CUR) != 0)
            break;
        if (at)
            return at[1];
    }
    return EOF;
}

/* Returns false if there is no end to be found. */
static bool walk_to_end(decoding *job)
{
    for (int marker = JPEG_SCAN; marker != JPEG_END; marker = marker_after_scan(job->file)) {
        uint8_t length[2];
        if (marker == EOF || !read_exactly(job->file, length, sizeof length, NULL) ||
            load_be(length, 2) < 2 || fseeko(job->file, load_be(length, 2) - 2, SEEK_CUR) != 0)
            return false;
        if (marker >= JPEG_APP0)
            note_loss(&job->result->meta.unread,
                      "the metadata after the JPEG's first scan is lost");
    }
    return true;
}

/* Phones put the MP4 file of a motion photo there, after at most a short header of their own. */
static bool has_video_at(FILE *file, int64_t start)
{
    uint8_t head[256];
    size_t size = fseeko(file, start, SEEK_SET) == 0 ? fread(head, 1, sizeof head, file) : 0;
    return bytes_contain(head, size, "ftyp");
}

void jpeg_note_trailer(decoding *job, const jpeg_frame *frame)
{
    if (fseeko(job->file, frame->scan_at, SEEK_SET) != 0 || !walk_to_end(job))
        return;
    int64_t end = ftello(job->file);
    if (frame->listed_end > end)
        end = frame->listed_end;
    if (has_video_at(job->file, end))
        note_loss(job->lost, "the video of this motion photo is lost");
    else
        note_trailer(job, end);
}
