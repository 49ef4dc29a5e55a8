/* libtiff cannot hand over EXIF as a block, so this copies the directories out of the file. */
#include "base/numbers.h"
#include "io/files/files.h"
#include "io/metadata/exif.h"
#include "io/metadata/ifd.h"
#include "io/metadata/tiff_tags.h"

#include <string.h>

enum { MAX_FIELDS = 256, BIG_TIFF = 43, MAX_DEPTH = 2, MAKER_NOTE = 0x927C };

typedef struct copier {
    FILE *file;
    byte_order order;
    int word;        /* the bytes in an offset: 8 in BigTIFF */
    tag_kind wanted; /* of the first directory */
    buffer *exif;
    losses *lost;
    srcnn_error *error;
} copier;

typedef struct field {
    int tag, type;
    uint64_t count, at; /* `at` is the value's place in the file */
} field;

static bool read_at(const copier *self, uint64_t at, void *bytes, size_t size)
{
    return at < INT64_MAX && fseeko(self->file, (off_t)at, SEEK_SET) == 0 &&
           fread(bytes, 1, size, self->file) == size;
}

static uint64_t number_at(const copier *self, uint64_t at, int size)
{
    uint8_t bytes[8];
    return read_at(self, at, bytes, (size_t)size) ? load_uint(bytes, size, self->order) : 0;
}

static bool leads_to_directory(int tag)
{
    return tag == EXIF_DETAILS || tag == EXIF_GPS || tag == EXIF_INTEROPERABILITY;
}

static bool is_wanted(const copier *self, int tag, int depth)
{
    if (leads_to_directory(tag))
        return self->wanted == TAG_DESCRIPTIVE && depth < MAX_DEPTH;
    if (depth == 0 && kind_of_tag(tag) == TAG_UNKNOWN)
        note_lost_tag(self->lost, tag);
    return depth > 0 || kind_of_tag(tag) == self->wanted;
}

/* Most makers' notes count their offsets from the start of the file. These count from their own. */
static bool can_move(const copier *self, const field *note)
{
    static const char starts[][8] = {"Nikon\0\2", "OLYMPUS", "OM SYST",
                                     "FUJIFIL",   "Apple i", "PENTAX "};
    char start[7] = {0};
    read_at(self, note->at, start, sizeof start);
    for (int i = 0; i < COUNT_OF(starts); i++)
        if (memcmp(start, starts[i], sizeof start) == 0)
            return true;
    return false;
}

static bool is_in_file(const copier *self, uint64_t at, uint64_t size)
{
    return size == 0 || (at < INT64_MAX && read_at(self, at + size - 1, &(uint8_t){0}, 1));
}

/* Finds the field's value, or else notes why it cannot be copied. */
static bool locate(const copier *self, field *found)
{
    int size = ifd_type_size(found->type);
    if (leads_to_directory(found->tag)) {
        found->at = number_at(self, found->at, size ? size : self->word);
        return true;
    }
    bool sensible = size > 0 && found->count < MAX_METADATA_BYTES / 8;
    if (sensible && found->count * size > (uint64_t)self->word)
        found->at = number_at(self, found->at, self->word);
    if (!sensible || !is_in_file(self, found->at, found->count * size))
        note_lost_tag(self->lost, found->tag);
    else if (found->tag == MAKER_NOTE && !can_move(self, found))
        note_loss(self->lost, "EXIF's maker note is lost: it only holds at its place in the TIFF");
    else
        return true;
    return false;
}

/* Links that repeat would let a small file be copied many thousand times over. */
static bool repeats_link(const field *first, const field *last)
{
    for (const field *earlier = first; leads_to_directory(last->tag) && earlier < last; earlier++)
        if (earlier->tag == last->tag)
            return true;
    return false;
}

static int list_fields(const copier *self, uint64_t at, int depth, field fields[MAX_FIELDS])
{
    int count_size = self->word == 8 ? 8 : 2, kept = 0;
    uint64_t count = number_at(self, at, count_size);
    at += count_size;
    if (count > MAX_FIELDS)
        note_loss(self->lost, "the tags after the first %d are lost", MAX_FIELDS);
    for (uint64_t i = 0; i < count && i < MAX_FIELDS; i++, at += 4 + 2 * self->word) {
        field *found = &fields[kept];
        *found = (field){.tag = (int)number_at(self, at, 2),
                         .type = (int)number_at(self, at + 2, 2),
                         .count = number_at(self, at + 4, self->word),
                         .at = at + 4 + self->word};
        kept += is_wanted(self, found->tag, depth) && !repeats_link(fields, found) &&
                locate(self, found);
    }
    return kept;
}

static bool add_zeros(const copier *self, size_t size)
{
    size += size % 2;
    if (self->exif->size + size > MAX_METADATA_BYTES)
        return FAIL(self->error, SRCNN_ERROR_LIMIT, "the EXIF is over the limit of %d MB",
                    MAX_METADATA_BYTES / 1000000);
    return buffer_append_zeros(self->exif, size, self->error);
}

static void put(const copier *self, size_t at, int size, uint64_t value)
{
    store_uint(self->exif->data + at, size, self->order, value);
}

/* Up to four bytes lie in the entry itself. More go at the end, and the entry says where. */
static bool copy_value(const copier *self, const field *from, size_t entry)
{
    size_t size = from->count * ifd_type_size(from->type), place = entry + 8;
    put(self, entry + 2, 2, from->type);
    put(self, entry + 4, 4, from->count);
    if (size > 4) {
        place = self->exif->size;
        put(self, entry + 8, 4, place);
        if (!add_zeros(self, size))
            return false;
    }
    return size == 0 || read_at(self, from->at, self->exif->data + place, size) ||
           fail_reading(self->file, self->error);
}

// NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH
static bool copy_directory(const copier *self, uint64_t at, int depth)
{
    field fields[MAX_FIELDS];
    int count = list_fields(self, at, depth, fields);
    size_t entry = self->exif->size + 2;
    if (!add_zeros(self, 2 + (size_t)count * IFD_ENTRY_SIZE + 4))
        return false;
    put(self, entry - 2, 2, count);
    for (const field *from = fields; from < fields + count; from++, entry += IFD_ENTRY_SIZE) {
        put(self, entry, 2, from->tag);
        if (!leads_to_directory(from->tag)) {
            if (!copy_value(self, from, entry))
                return false;
            continue;
        }
        put(self, entry + 2, 2, IFD_LONG);
        put(self, entry + 4, 4, 1);
        put(self, entry + 8, 4, self->exif->size);
        if (!copy_directory(self, from->at, depth + 1))
            return false;
    }
    return true;
}

static bool gather(FILE *file, uint64_t page, tag_kind wanted, buffer *exif, losses *lost,
                   srcnn_error *error)
{
    copier self = {.file = file, .wanted = wanted, .exif = exif, .lost = lost, .error = error};
    self.order = number_at(&self, 0, 1) == 'M' ? BIG_END : LITTLE_END;
    self.word = number_at(&self, 2, 2) == BIG_TIFF ? 8 : 4;
    const char *header = self.order == BIG_END ? "MM\0*\0\0\0\10" : "II*\0\10\0\0\0";
    if (!buffer_append(exif, header, IFD_HEADER_SIZE, error) || !copy_directory(&self, page, 0))
        return false;
    if (ifd_first(exif).count == 0)
        buffer_free(exif);
    return true;
}

bool exif_from_tiff(FILE *file, uint64_t page, metadata *meta, srcnn_error *error)
{
    if (!gather(file, page, TAG_DESCRIPTIVE, &meta->exif, &meta->unread, error) ||
        !gather(file, page, TAG_GEOGRAPHIC, &meta->extras, &meta->unread, error))
        return false;
    if (meta->extras.size > 0)
        meta->extra_kinds |= EXTRA_GEOGRAPHY;
    return true;
}
