#include "cli/assess/page.h"

#include "base/embedded.h"
#include "cli/console.h"
#include "cli/json.h"

#include <assert.h>
#include <string.h>

static bool is_open(const page *self)
{
    return self->to.file && self->failure.status == SRCNN_OK;
}

static const char *own_file(const char *name)
{
    return embedded_find(embedded_page, name)->bytes;
}

/* No "<" gets through, so that no text can end the script element. Leaves that open. */
static void start_data(page *self, const char *kind, size_t item, const cJSON *value)
{
    char *json = value ? cJSON_PrintUnformatted(value) : NULL;
    if (!json) {
        FAIL_MEMORY(&self->failure);
        return;
    }
    FILE *file = self->to.file;
    fprintf(file, "<script type=\"application/json\" class=\"%s\" data-item=\"%zu\">[", kind, item);
    for (const char *next = json; *next; next++) {
        if (*next == '<')
            fputs("\\u003c", file);
        else
            putc(*next, file);
    }
    cJSON_free(json);
}

static void end_data(page *self)
{
    if (fputs("]</script>\n", self->to.file) < 0 || ferror(self->to.file))
        fail_errno(&self->failure, "cannot write");
}

static void put_data(page *self, const char *kind, const cJSON *value)
{
    if (!is_open(self))
        return;
    start_data(self, kind, self->item, value);
    end_data(self);
}

void page_start(page *self, const cJSON *run)
{
    static const char mark[] = "/* viewer.css */";
    const char *html = own_file("page.html"), *styles = strstr(html, mark);
    assert(styles && is_open(self));
    fprintf(self->to.file, "%.*s%s%s", (int)(styles - html), html, own_file("viewer.css"),
            styles + strlen(mark));
    put_data(self, "run", run);
}

void page_add_line(page *self, const cJSON *line)
{
    put_data(self, "line", line);
}

void page_add_picture(page *self, const char *label, const srcnn_image *image,
                      const metadata *colours)
{
    if (is_open(self))
        gallery_add(&self->pictures, label, image, colours, &self->failure);
}

void page_rank_item(page *self, ranking rank)
{
    if (!is_open(self) || !gallery_offer(&self->pictures, self->item, rank, &self->failure))
        return;
    cJSON *value = cJSON_CreateObject();
    bool complete = json_add(value, "badness", cJSON_CreateNumber(rank.badness)) &&
                    json_add(value, "psnr", cJSON_CreateNumber(rank.psnr));
    put_data(self, "rank", complete ? value : NULL);
    cJSON_Delete(value);
}

void page_next_item(page *self)
{
    gallery_discard(&self->pictures);
    self->item++;
}

static void put_base64(const buffer *bytes, FILE *to)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[4 * 1024];
    size_t length = 0;
    for (size_t at = 0; at < bytes->size; at += 3) {
        size_t left = bytes->size - at;
        const uint8_t *three = bytes->data + at;
        int group = three[0] << 16 | (left > 1 ? three[1] << 8 : 0) | (left > 2 ? three[2] : 0);
        for (size_t i = 0; i < 4; i++)
            text[length++] = i > left ? '=' : digits[group >> (18 - 6 * i) & 63];
        if (length == sizeof text || left <= 3) {
            fwrite(text, 1, length, to);
            length = 0;
        }
    }
}

static void put_picture(page *self, size_t item, const held_picture *held)
{
    cJSON *value = cJSON_CreateObject();
    bool complete = json_add_text(value, "label", held->label) &&
                    json_add_number(value, "width", held->width, 0) &&
                    json_add_number(value, "height", held->height, 0);
    start_data(self, "picture", item, complete ? value : NULL);
    cJSON_Delete(value);
    fputs(",\"data:image/png;base64,", self->to.file);
    put_base64(&held->png, self->to.file);
    putc('"', self->to.file);
    end_data(self);
}

static void put_gallery(page *self)
{
    gallery *all = &self->pictures;
    gallery_trim(all);
    for (size_t i = 0; i < exhibit_count(all); i++) {
        const exhibit *each = (const exhibit *)all->exhibits.data + i;
        for (size_t j = 0; j < picture_count(each) && is_open(self); j++)
            put_picture(self, each->item, (const held_picture *)each->pictures.data + j);
    }
    if (all->left_out > 0)
        say("warning: a report holds %d MB of pictures, from the worst; %zu of %zu are in its "
            "table only",
            GALLERY_MEGABYTES, all->left_out, all->left_out + exhibit_count(all));
}

bool page_finish(page *self, srcnn_error *error)
{
    if (is_open(self))
        put_gallery(self);
    if (!is_open(self))
        return !self->to.file || fail_with(error, &self->failure);
    fprintf(self->to.file, "<script>\n%s</script>\n<script>\n%s</script>\n</body>\n</html>\n",
            own_file("viewer.js"), own_file("page.js"));
    if (ferror(self->to.file))
        return fail_errno(error, "cannot write");
    return output_commit(&self->to, error);
}

void page_close(page *self)
{
    output_close(&self->to);
    gallery_free(&self->pictures);
}
