/* Jobs that get in each other's way. */
#include "cli/console.h"
#include "cli/options.h"
#include "cli/upscale/jobs.h"
#include "io/files/paths.h"

#include <stdlib.h>
#include <string.h>

/* A job, with one spelling for each of its files. */
typedef struct claim {
    job *owner;
    char *input, *output;
} claim;

static int by_output(const void *a, const void *b)
{
    return strcmp(((const claim *)a)->output, ((const claim *)b)->output);
}

static int by_output_and_input(const void *a, const void *b)
{
    int order = by_output(a, b);
    return order != 0 ? order : strcmp(((const claim *)a)->input, ((const claim *)b)->input);
}

static bool is_output_of_another(const claim *self, const claim *sorted, size_t count)
{
    const claim *found =
        bsearch(&(claim){.output = self->input}, sorted, count, sizeof *sorted, by_output);
    while (found && found > sorted && by_output(found - 1, found) == 0)
        found--;
    for (; found && found < sorted + count && strcmp(found->output, self->input) == 0; found++)
        if (strcmp(found->input, self->input) != 0)
            return true;
    return false;
}

static size_t report_collisions(const claim *sorted, size_t count)
{
    size_t collisions = 0;
    for (const claim *last = NULL, *next = sorted; next < sorted + count; next++) {
        if (next->owner->redundant)
            continue;
        if (last && by_output(last, next) == 0) {
            say("%s and %s would both be written to %s", last->owner->input, next->owner->input,
                next->owner->output);
            collisions++;
        }
        last = next;
    }
    return collisions;
}

static bool check_claims(claim *claims, size_t count, srcnn_error *error)
{
    qsort(claims, count, sizeof *claims, by_output_and_input);
    for (claim *next = claims; next < claims + count; next++)
        next->owner->redundant = (next > claims && by_output_and_input(next - 1, next) == 0) ||
                                 is_output_of_another(next, claims, count);
    return report_collisions(claims, count) == 0 ||
           FAIL_USAGE(
               error,
               "outputs collide, so nothing was done; rename them, or give them separate runs");
}

bool find_conflicts(job *jobs, size_t count, srcnn_error *error)
{
    claim *claims = allocate(count, sizeof *claims, error);
    bool sound = claims != NULL;
    for (size_t i = 0; sound && i < count; i++) {
        claims[i] = (claim){&jobs[i], path_canonical(jobs[i].input, error),
                            path_canonical(jobs[i].output, error)};
        sound = claims[i].input && claims[i].output;
    }
    sound = sound && check_claims(claims, count, error);
    for (size_t i = 0; claims && i < count; i++) {
        free(claims[i].input);
        free(claims[i].output);
    }
    free(claims);
    return sound;
}
