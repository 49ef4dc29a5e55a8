#include "io/metadata/ifd.h"

#include "base/numbers.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { TAG = 0, TYPE = 2, COUNT = 4, VALUE = 8 }; /* within an entry */
enum { FIRST_POINTER = 4, COUNT_SIZE = 2, POINTER_SIZE = 4 };

int ifd_type_size(int type)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    return type < COUNT_OF(sizes) ? sizes[type] : 0;
}

static bool holds(const ifd *self, uint64_t offset, uint64_t size)
{
    return offset + size <= self->block->size;
}

static uint32_t load(const ifd *self, size_t offset, int size)
{
    return holds(self, offset, size)
               ? (uint32_t)load_uint(self->block->data + offset, size, self->order)
               : 0;
}

static void store(const ifd *self, size_t offset, int size, uint64_t value)
{
    if (holds(self, offset, size))
        store_uint(self->block->data + offset, size, self->order, value);
}

static size_t entry_at(const ifd *self, int index)
{
    return self->at + COUNT_SIZE + (size_t)index * IFD_ENTRY_SIZE;
}

static ifd directory_at(const ifd *other, size_t offset)
{
    ifd found = {.block = other->block,
                 .order = other->order,
                 .at = offset,
                 .count = (int)load(other, offset, COUNT_SIZE)};
    if (offset < IFD_HEADER_SIZE || !holds(&found, entry_at(&found, found.count), 0))
        found.at = found.count = 0;
    return found;
}

ifd ifd_first(buffer *block)
{
    ifd header = {.block = block,
                  .order = block->size > 0 && *block->data == 'M' ? BIG_END : LITTLE_END};
    return directory_at(&header, load(&header, 2, 2) == 42 ? load(&header, FIRST_POINTER, 4) : 0);
}

ifd ifd_child(const ifd *self, int tag)
{
    return directory_at(self, (size_t)ifd_number(self, tag, 0));
}

ifd ifd_unlink_next(const ifd *self)
{
    if (!self->at)
        return *self;
    size_t pointer = entry_at(self, self->count), next = load(self, pointer, POINTER_SIZE);
    store(self, pointer, POINTER_SIZE, 0);
    return directory_at(self, next == self->at ? 0 : next);
}

int ifd_tag_at(const ifd *self, int index)
{
    return (int)load(self, entry_at(self, index) + TAG, 2);
}

/* The entry of `tag`, or 0. */
static size_t entry_of(const ifd *self, int tag)
{
    for (int i = 0; i < self->count; i++)
        if (ifd_tag_at(self, i) == tag)
            return entry_at(self, i);
    return 0;
}

ifd_field ifd_find(const ifd *self, int tag)
{
    size_t entry = entry_of(self, tag);
    int type = (int)load(self, entry + TYPE, 2);
    uint64_t size = (uint64_t)ifd_type_size(type) * load(self, entry + COUNT, 4);
    size_t offset = size <= 4 ? entry + VALUE : load(self, entry + VALUE, 4);
    if (!entry || size == 0 || !holds(self, offset, size))
        return (ifd_field){0};
    return (ifd_field){.entry = entry,
                       .type = type,
                       .bytes = self->block->data + offset,
                       .size = size,
                       .count = load(self, entry + COUNT, 4),
                       .order = self->order};
}

static bool is_integer(int type)
{
    return type == IFD_SHORT || type == IFD_LONG || type == IFD_POINTER;
}

double ifd_value(const ifd_field *field, size_t index)
{
    if (index >= field->count)
        return NAN;
    int size = ifd_type_size(field->type);
    const uint8_t *bytes = field->bytes + index * size;
    uint64_t bits = load_uint(bytes, size, field->order);
    double value = NAN;
    if (is_integer(field->type))
        value = (double)bits;
    else if (field->type == IFD_DOUBLE)
        memcpy(&value, &bits, sizeof value);
    else if (field->type == IFD_RATIONAL)
        value = (double)load_uint(bytes, 4, field->order) /
                (double)load_uint(bytes + 4, 4, field->order);
    return isfinite(value) ? value : NAN;
}

bool ifd_set_value(const ifd_field *field, size_t index, double value)
{
    assert(index < field->count);
    int size = ifd_type_size(field->type);
    uint8_t *bytes = field->bytes + index * size;
    bool fits = value >= 0 && value <= (size == 2 ? UINT16_MAX : UINT32_MAX);
    if (field->type == IFD_DOUBLE) {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        store_uint(bytes, size, field->order, bits);
    } else if (field->type == IFD_RATIONAL && fits) {
        double divisor =
            fmin(value == floor(value) ? 1 : 10000, floor(UINT32_MAX / fmax(value, 1)));
        store_uint(bytes, 4, field->order, (uint64_t)round(value * divisor));
        store_uint(bytes + 4, 4, field->order, (uint64_t)divisor);
    } else if (is_integer(field->type) && fits) {
        store_uint(bytes, size, field->order, (uint64_t)round(value));
    } else {
        return false;
    }
    return true;
}

double ifd_number(const ifd *self, int tag, double otherwise)
{
    ifd_field field = ifd_find(self, tag);
    double value = ifd_value(&field, 0);
    return field.type == IFD_DOUBLE || isnan(value) ? otherwise : value;
}

/* What follows the entry moves up, with the pointer to the next directory. */
void ifd_remove(ifd *self, int tag)
{
    size_t entry = entry_of(self, tag);
    if (!entry)
        return;
    size_t end = entry_at(self, self->count);
    uint32_t next = load(self, end, POINTER_SIZE);
    uint8_t *bytes = self->block->data;
    memmove(bytes + entry, bytes + entry + IFD_ENTRY_SIZE, end - entry - IFD_ENTRY_SIZE);
    store(self, self->at, COUNT_SIZE, --self->count);
    store(self, entry_at(self, self->count), POINTER_SIZE, next);
}

/* `value` is a SHORT or LONG itself, or else where the value is. */
static void store_entry(const ifd *self, size_t entry, int tag, int type, uint64_t value)
{
    store(self, entry + TAG, 2, tag);
    store(self, entry + TYPE, 2, type);
    store(self, entry + COUNT, 4, 1);
    store(self, entry + VALUE, 4, 0);
    store(self, entry + VALUE, type == IFD_SHORT ? 2 : 4, value);
}

void ifd_update(const ifd *self, int tag, uint32_t value)
{
    ifd_field field = ifd_find(self, tag);
    if (is_integer(field.type))
        store_entry(self, field.entry, tag, value > UINT16_MAX ? IFD_LONG : field.type, value);
}

/* Returns the offset of `size` new zeros, on an even byte, or 0. */
static size_t grow(buffer *block, size_t size, srcnn_error *error)
{
    return buffer_append_zeros(block, size + block->size % 2, error) ? block->size - size : 0;
}

/* Nothing else may move: makers' notes point into the block. So a larger copy of the directory
 * goes at the end. Returns the new entry, which is in its sorted place, or 0. */
static size_t insert_entry(const ifd *old, int tag, srcnn_error *error)
{
    ifd larger = *old;
    larger.count++;
    larger.at =
        grow(old->block, COUNT_SIZE + (size_t)larger.count * IFD_ENTRY_SIZE + POINTER_SIZE, error);
    if (!larger.at)
        return 0;
    int place = 0;
    while (place < old->count && ifd_tag_at(old, place) < tag)
        place++;
    uint8_t *bytes = old->block->data;
    for (int i = 0; i < old->count; i++)
        memcpy(bytes + entry_at(&larger, i + (i >= place)), bytes + entry_at(old, i),
               IFD_ENTRY_SIZE);
    store(&larger, larger.at, COUNT_SIZE, larger.count);
    store(&larger, FIRST_POINTER, POINTER_SIZE, larger.at);
    return entry_at(&larger, place);
}

bool ifd_put(buffer *block, int tag, int type, double value, srcnn_error *error)
{
    assert(type == IFD_SHORT || type == IFD_RATIONAL);
    if (!ifd_first(block).at) {
        block->size = 0;
        if (!buffer_append(block, "MM\0*\0\0\0", IFD_HEADER_SIZE, error))
            return false;
    }
    ifd first = ifd_first(block);
    size_t entry = entry_of(&first, tag);
    if (!entry)
        entry = insert_entry(&first, tag, error);
    if (!entry)
        return false;
    size_t stored = (size_t)value;
    if (type == IFD_RATIONAL) {
        stored = grow(block, 8, error);
        if (!stored)
            return false;
        int divisor = value == floor(value) ? 1 : 100;
        store(&first, stored, 4, (uint64_t)round(value * divisor));
        store(&first, stored + 4, 4, divisor);
    }
    store_entry(&first, entry, tag, type, stored);
    return true;
}
