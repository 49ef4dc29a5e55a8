/* The directories of tagged values that TIFF and EXIF are made of, in a block of memory. Every
 * offset is checked, and what points outside the block counts as absent. */
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

enum { IFD_HEADER_SIZE = 8, IFD_ENTRY_SIZE = 12 };
enum { IFD_ASCII = 2, IFD_SHORT = 3, IFD_LONG = 4, IFD_RATIONAL = 5, IFD_POINTER = 13 };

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
    size_t size;
} ifd_field;

/* 0 for a type that is not known. */
int ifd_type_size(int type);

ifd ifd_first(buffer *block);
ifd ifd_child(const ifd *self, int tag);

/* The next directory, which this one then no longer leads to. */
ifd ifd_unlink_next(const ifd *self);

ifd_field ifd_find(const ifd *self, int tag);

/* A field's first value, or `otherwise`. */
double ifd_number(const ifd *self, int tag, double otherwise);

/* Changes an integer field, if the directory has it. */
void ifd_update(const ifd *self, int tag, uint32_t value);

/* Sets a field of the first directory to a SHORT or a RATIONAL, and makes whatever is missing. */
bool ifd_put(buffer *block, int tag, int type, double value, srcnn_error *error);
