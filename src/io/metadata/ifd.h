/* The directories of tagged values that TIFF and EXIF are made of, in a block of memory. Every
 * offset is checked, and what points outside the block counts as absent. */
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

enum { IFD_HEADER_SIZE = 8, IFD_ENTRY_SIZE = 12 };
enum { IFD_BYTE = 1, IFD_ASCII, IFD_SHORT, IFD_LONG, IFD_RATIONAL, IFD_DOUBLE = 12, IFD_POINTER };

typedef struct ifd {
    buffer *block;
    byte_order order;
    size_t at; /* 0 if there is no such directory */
    int count;
} ifd;

typedef struct ifd_field {
    size_t entry; /* 0 if there is no such field */
    int type;
    uint8_t *bytes;
    size_t size, count;
    byte_order order;
} ifd_field;

/* 0 for a type that is not known. */
int ifd_type_size(int type);

ifd ifd_first(buffer *block);
ifd ifd_child(const ifd *self, int tag);

/* The next directory, which this one then no longer leads to. */
ifd ifd_unlink_next(const ifd *self);

int ifd_tag_at(const ifd *self, int index);
ifd_field ifd_find(const ifd *self, int tag);

/* One of a field's unsigned integers, ratios or doubles; NaN for anything else. */
double ifd_value(const ifd_field *field, size_t index);

/* Fails if the field's type cannot hold it. */
bool ifd_set_value(const ifd_field *field, size_t index, double value);

void ifd_remove(ifd *self, int tag);

/* A field's first integer or ratio, or `otherwise`. */
double ifd_number(const ifd *self, int tag, double otherwise);

/* Changes an integer field, if the directory has it. */
void ifd_update(const ifd *self, int tag, uint32_t value);

/* Sets a field of the first directory to a SHORT or a RATIONAL, and makes whatever is missing. */
bool ifd_put(buffer *block, int tag, int type, double value, srcnn_error *error);
