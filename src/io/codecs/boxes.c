#include "io/codecs/boxes.h"

#include "base/bytes.h"
#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define PROPERTIES "meta/iprp/ipco"

enum { TYPE_SIZE = 4, BOX_HEAD = 8, LONG_BOX_HEAD = 16, MAIN_BRAND = 8, FURTHER_BRANDS = 16 };

static bool is_brand(const uint8_t head[HEAD_SIZE], size_t at, const char *brands)
{
    return memcmp(head + 4, "ftyp", TYPE_SIZE) == 0 && at < load_be(head, 4) &&
           is_among_words(plain_name_of(head + at, TYPE_SIZE).text, brands);
}

bool has_main_brand(const uint8_t head[HEAD_SIZE], const char *brands)
{
    return is_brand(head, MAIN_BRAND, brands);
}

bool has_any_brand(const uint8_t head[HEAD_SIZE], const char *brands)
{
    for (size_t at = FURTHER_BRANDS; at < HEAD_SIZE; at += TYPE_SIZE)
        if (is_brand(head, at, brands))
            return true;
    return has_main_brand(head, brands);
}

/* Takes the first box off `rest`, unless that does not hold a whole one. */
static box take_box(box *rest)
{
    enum { TO_THE_END = 0, IN_64_BITS = 1 };
    if (rest->size < BOX_HEAD)
        return (box){0};
    uint64_t size = load_be(rest->contents, 4), head = BOX_HEAD;
    if (size == TO_THE_END) {
        size = rest->size;
    } else if (size == IN_64_BITS && rest->size >= LONG_BOX_HEAD) {
        size = load_uint(rest->contents + BOX_HEAD, 8, BIG_END);
        head = LONG_BOX_HEAD;
    }
    if (size < head || size > rest->size)
        return (box){0};
    box taken = {rest->contents + head, size - head};
    *rest = (box){rest->contents + size, rest->size - size};
    return taken;
}

/* Takes boxes off `rest`, up to the first of that type. */
static box take_child(box *rest, const char *type)
{
    for (;;) {
        const uint8_t *start = rest->contents;
        box child = take_box(rest);
        if (!child.contents || memcmp(start + 4, type, TYPE_SIZE) == 0)
            return child;
    }
}

box box_find(box parent, const char *path)
{
    enum { VERSION_AND_FLAGS = 4 }; /* which come before the children of `meta` */
    for (;; path += TYPE_SIZE + 1) {
        parent = take_child(&parent, path);
        if (!path[TYPE_SIZE])
            return parent;
        if (strncmp(path, "meta", TYPE_SIZE) == 0 && parent.size >= VERSION_AND_FLAGS)
            parent = (box){parent.contents + VERSION_AND_FLAGS, parent.size - VERSION_AND_FLAGS};
    }
}

static void note_passed_over(decoding *job, box whole)
{
    losses *unread = &job->result->meta.unread;
    box properties = box_find(whole, PROPERTIES), items = box_find(whole, "meta/iinf");
    if (box_find(properties, "clli").contents || box_find(properties, "mdcv").contents)
        note_loss(unread, "the %s's light levels for HDR are lost", job->format->name);
    if (bytes_contain(items.contents, items.size, "tmap"))
        note_loss(job->lost, "the gain map for HDR is lost");
    if (box_find(whole, "mpvd").contents)
        note_loss(job->lost, "the motion photo's video is lost");
}

/* Every picture in the file, and every tile, states its size among the properties. */
static bool check_sizes(decoding *job, box properties, srcnn_error *error)
{
    enum { WIDTH = 4, HEIGHT = 8, END = 12 };
    for (box extent; (extent = take_child(&properties, "ispe")).size >= END;)
        if (!check_source_size(load_be(extent.contents + WIDTH, 4),
                               load_be(extent.contents + HEIGHT, 4), job->max_pixels, error))
            return false;
    job->size_passed = properties.contents != NULL;
    return !job->only_size;
}

bool boxes_read(decoding *job, buffer *file, srcnn_error *error)
{
    if (!read_to_end(job->file, UINT32_MAX, file, error))
        return false;
    box whole = {file->data, file->size}, rest = whole;
    if (!check_sizes(job, box_find(whole, PROPERTIES), error))
        return false;
    while (take_box(&rest).contents)
        continue;
    if (rest.size >= BOX_HEAD &&
        is_among_words(plain_name_of(rest.contents + 4, TYPE_SIZE).text, "ftyp meta moov mdat"))
        return fail_reading(job->file, error);
    file->size -= rest.size;
    note_trailer(job, (int64_t)file->size);
    note_passed_over(job, whole);
    return true;
}

/* A duration in a box, where its version settles the place and the size. */
static double duration_in(box holder, size_t short_at, size_t long_at)
{
    bool is_long = holder.size > 0 && holder.contents[0] == 1;
    size_t at = is_long ? long_at : short_at, size = is_long ? 8 : 4;
    return at + size <= holder.size ? (double)load_uint(holder.contents + at, (int)size, BIG_END)
                                    : 0;
}

/* An edit list may repeat until its track ends. */
int boxes_count_plays(const buffer *file)
{
    enum { FLAGS = 3, REPEATS = 1 };
    box track = box_find((box){file->data, file->size}, "moov/trak");
    box edits = box_find(track, "edts/elst");
    if (edits.size <= FLAGS)
        return 0;
    if (!(edits.contents[FLAGS] & REPEATS))
        return 1;
    double whole = duration_in(box_find(track, "tkhd"), 20, 28), once = duration_in(edits, 8, 8);
    return once > 0 && whole != UINT32_MAX && whole / once < INT_MAX ? (int)ceil(whole / once) : 0;
}
