/* Matches two folders' pictures by their paths, or failing that by all but their extensions. */
#pragma once

#include "cli/assess/listing.h"

typedef struct pair {
    const listed *first, *second; /* the second is NULL if the first has no partner */
    bool shares_stem;             /* with another pair */
} pair;

/* The one picture that operand `operand` has under the stem of `file`, or else NULL. The listing
 * must be sorted. */
const listed *find_namesake(const listing *among, int operand, const listed *file,
                            srcnn_error *error);

void sort_by_stem(listing *files);

/* Sorts the listing, whose operands are 0 and 1, and appends its pairs to `pairs`. */
bool find_pairs(listing *both, buffer *pairs, srcnn_error *error);
