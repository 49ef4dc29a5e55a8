#include "cli/assess/page.h"

#include "base/embedded.h"
#include "cli/console.h"
#include "cli/json.h"
#include "io/picture_file.h"

#include <string.h>

static const double MOST_PICTURE_BYTES = 150e6; /* browsers struggle with more */

static bool is_open(const page *self)
{
    return self->to.file && self->failure.status == SRCNN_OK;
}

static void put_own_file(const page *self, const char *name)
{
    fputs(embedded_find(embedded_page, name)->bytes, self->to.file);
}

/* No "<" gets through, so that no text can end the script element. Leaves that open. */
static void start_data(page *self, const char *kind, const cJSON *value)
{
    char *json = value ? cJSON_PrintUnformatted(value) : NULL;
    if (!json) {
        FAIL_MEMORY(&self->failure);
        return;
    }
    FILE *file = self->to.file;
    fprintf(file, "<script type=\"application/json\" class=\"%s\" data-item=\"%zu\">[", kind,
            self->item);
    for (const char *next = json; *next; next++)
        *next == '<' ? fputs("\\u003c", file) : putc(*next, file);
    cJSON_free(json);
}

static void start_text(page *self, const char *kind, const char *text)
{
    cJSON *value = json_text(text);
    start_data(self, kind, value);
    cJSON_Delete(value);
}

static void end_data(page *self)
{
    if (fputs("]</script>\n", self->to.file) < 0 || ferror(self->to.file))
        fail_errno(&self->failure, "cannot write");
}

void page_start(page *self, const char *kind, const char *title)
{
    if (!is_open(self))
        return;
    put_own_file(self, "page.html");
    start_text(self, "title", title);
    fprintf(self->to.file, ",\"%s\"", kind);
    end_data(self);
}

void page_add_line(page *self, const cJSON *line)
{
    if (!is_open(self))
        return;
    start_data(self, "line", line);
    end_data(self);
}

static bool put_base64(FILE *from, FILE *to, srcnn_error *error)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { GROUPS = 1024 };
    for (size_t size = 1; size > 0;) {
        uint8_t bytes[3 * GROUPS] = {0};
        char text[4 * GROUPS];
        size_t length = 0;
        size = fread(bytes, 1, sizeof bytes, from);
        for (size_t at = 0; at < size; at += 3) {
            int group = bytes[at] << 16 | bytes[at + 1] << 8 | bytes[at + 2];
            for (size_t i = 0; i < 4; i++)
                text[length++] = at + i > size ? '=' : digits[group >> (18 - 6 * i) & 63];
        }
        if (!write_exactly(to, text, length, error))
            return false;
    }
    return !ferror(from) || fail_reading(from, error);
}

static bool has_room(page *self, FILE *png)
{
    self->picture_bytes += (double)ftello(png);
    self->is_full = self->picture_bytes > MOST_PICTURE_BYTES;
    if (self->is_full)
        say("warning: a report holds %.0f MB of pictures; the rest are in its table only",
            MOST_PICTURE_BYTES / 1e6);
    return !self->is_full;
}

void page_add_picture(page *self, const char *label, const srcnn_image *image,
                      const metadata *colours)
{
    if (!is_open(self) || self->is_full)
        return;
    srcnn_error *error = &self->failure;
    metadata meta = {.icc = colours->icc, .space = colours->space};
    FILE *png = scratch_open(error);
    if (!png)
        return;
    if (image_write(image, &meta, &png_codec, 0, png, error) && has_room(self, png) &&
        scratch_rewind(png, error)) {
        start_text(self, "picture", label);
        fprintf(self->to.file, ",%d,%d,\"data:image/png;base64,", image->width, image->height);
        if (put_base64(png, self->to.file, error)) {
            putc('"', self->to.file);
            end_data(self);
        }
    }
    fclose(png);
}

bool page_finish(page *self, srcnn_error *error)
{
    if (!is_open(self))
        return !self->to.file || fail_with(error, &self->failure);
    fputs("<script>\n", self->to.file);
    put_own_file(self, "page.js");
    fputs("</script>\n</body>\n</html>\n", self->to.file);
    return ferror(self->to.file) ? fail_errno(error, "cannot write")
                                 : output_commit(&self->to, error);
}
