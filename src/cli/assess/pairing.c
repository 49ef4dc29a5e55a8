#include "cli/assess/pairing.h"

#include "base/numbers.h"
#include "io/codec.h"

#include <stdlib.h>
#include <string.h>

static int by_stem(const listed *a, const listed *b)
{
    int ours = picture_stem_length(a->relative), theirs = picture_stem_length(b->relative);
    int order = strncmp(a->relative, b->relative, (size_t)min_int(ours, theirs));
    return order != 0 ? order : ours - theirs;
}

static int by_stem_name_and_operand(const void *left, const void *right)
{
    const listed *a = left, *b = right;
    int order = by_stem(a, b);
    if (order == 0)
        order = strcmp(a->relative, b->relative);
    return order != 0 ? order : a->operand - b->operand;
}

static bool add_pair(buffer *pairs, pair found, srcnn_error *error)
{
    return buffer_append(pairs, &found, sizeof found, error);
}

/* Files of one stem. Among more than two, only whole names can say which belong together. */
static bool pair_group(const listed *group, const listed *end, buffer *pairs, srcnn_error *error)
{
    if (end - group == 2 && group[0].operand != group[1].operand) {
        pair by_operand = {.first = &group[group[0].operand], .second = &group[group[1].operand]};
        return add_pair(pairs, by_operand, error);
    }
    for (const listed *next = group; next < end; next++) {
        pair found = {.first = next, .shares_stem = true};
        if (next + 1 < end && strcmp(next[0].relative, next[1].relative) == 0)
            found.second = ++next;
        if (!add_pair(pairs, found, error))
            return false;
    }
    return true;
}

void sort_by_stem(listing *files)
{
    qsort(files->files, files->count, sizeof *files->files, by_stem_name_and_operand);
}

static int by_stem_alone(const void *left, const void *right)
{
    return by_stem(left, right);
}

const listed *find_namesake(const listing *among, int operand, const listed *file,
                            srcnn_error *error)
{
    const listed *first = among->files, *end = first + among->count, *found = NULL;
    const listed *next = bsearch(file, first, among->count, sizeof *first, by_stem_alone);
    while (next && next > first && by_stem(next - 1, file) == 0)
        next--;
    for (; next && next < end && by_stem(next, file) == 0; next++) {
        if (next->operand == operand && found) {
            FAIL_DATA(error, "both %s and %s could be its source", found->path, next->path);
            return NULL;
        }
        if (next->operand == operand)
            found = next;
    }
    if (!found)
        FAIL_DATA(error, "no source has its name");
    return found;
}

bool find_pairs(listing *both, buffer *pairs, srcnn_error *error)
{
    sort_by_stem(both);
    const listed *last = both->files + both->count;
    for (const listed *group = both->files, *end = group; group < last; group = end) {
        while (end < last && by_stem(group, end) == 0)
            end++;
        if (!pair_group(group, end, pairs, error))
            return false;
    }
    return true;
}
