/* Matches two folders' pictures by their paths, or failing that by all but their extensions. */
#pragma once

#include "cli/assess/listing.h"

typedef struct pair {
    const listed *first, *second; /* the second is NULL if the first has no partner */
    bool shares_stem;             /* with another pair */
} pair;

/* Sorts the listing, whose operands are 0 and 1, and appends its pairs to `pairs`. */
bool find_pairs(listing *both, buffer *pairs, srcnn_error *error);
