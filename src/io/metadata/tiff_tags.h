/* What the tags of a TIFF's first directory are to us. EXIF's first directory has the same ones. */
#pragma once

#include "io/losses.h"

typedef enum tag_kind {
    TAG_UNKNOWN,
    TAG_SETTLED,     /* it tells how the old pixels were stored, or is read in some other way */
    TAG_DESCRIPTIVE, /* it holds for the result too, and goes into EXIF */
    TAG_GEOGRAPHIC,
} tag_kind;

tag_kind kind_of_tag(int tag);

void note_lost_tag(losses *lost, int tag);
