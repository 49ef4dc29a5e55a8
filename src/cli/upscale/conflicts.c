/* Jobs that get in each other's way. */
#include "base/text.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/upscale/jobs.h"
#include "io/files/os.h"
#include "io/files/paths.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A job, with one spelling for each of its files. */
typedef struct claim {
    job *owner;
    char *input, *output;
    char *target; /* the same for all outputs that are links to one file */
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

static int by_target_and_output(const void *a, const void *b)
{
    int order = strcmp(((const claim *)a)->target, ((const claim *)b)->target);
    return order != 0 ? order : by_output_and_input(a, b);
}

/* IMG.jpg and IMG.JPG are one file on many disks. */
static int by_output_in_any_case(const void *a, const void *b)
{
    return strcasecmp(((const claim *)a)->output, ((const claim *)b)->output);
}

static bool take_second_choice(claim *self, srcnn_error *error)
{
    job *owner = self->owner;
    free(owner->output);
    owner->output = owner->second_choice;
    owner->second_choice = NULL;
    free(self->output);
    self->output = path_canonical(owner->output, error);
    return self->output != NULL;
}

static bool give_way(claim *claims, size_t count, srcnn_error *error)
{
    qsort(claims, count, sizeof *claims, by_output_in_any_case);
    for (claim *group = claims, *end = group; group < claims + count; group = end) {
        bool is_contested = false;
        for (; end < claims + count && by_output_in_any_case(group, end) == 0; end++)
            is_contested |= strcmp(group->input, end->input) != 0;
        for (claim *next = group; is_contested && next < end; next++)
            if (next->owner->second_choice && !take_second_choice(next, error))
                return false;
    }
    return true;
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

/* Files are looked at again, since another run may have replaced one and reused its number. */
static bool collide(const claim *one, const claim *other)
{
    if (strcmp(one->target, other->target) != 0)
        return false;
    file_status found = os_status(one->output);
    return by_output(one, other) == 0 || found.kind == FILE_MISSING ||
           is_same_file(found, os_status(other->output));
}

static void report_collision(const claim *one, const claim *other)
{
    const job *a = one->owner, *b = other->owner;
    if (by_output(one, other) == 0)
        say("%s and %s would both be written to %s", a->input, b->input, b->output);
    else
        say("%s and %s would both be written to one file, as %s and %s are linked", a->input,
            b->input, a->output, b->output);
}

static size_t report_collisions(claim *claims, size_t count)
{
    size_t collisions = 0;
    qsort(claims, count, sizeof *claims, by_target_and_output);
    for (const claim *last = NULL, *next = claims; next < claims + count; next++) {
        if (next->owner->repeated || next->owner->passed_over)
            continue;
        if (last && collide(last, next)) {
            report_collision(last, next);
            collisions++;
        }
        last = next;
    }
    return collisions;
}

static char *dangling_target(const char *link, srcnn_error *error)
{
    char *end = os_follow_links(link);
    char *target = end ? path_canonical(end, error) : NULL;
    if (!end)
        fail_errno(error, link);
    free(end);
    return target;
}

/* Links matter only where a file will be written through them. */
static char *target_of(const char *output, const settings *given, srcnn_error *error)
{
    file_status found = os_status(output);
    if (found.kind == FILE_MISSING && errno == ENOENT && os_is_link(output))
        return dangling_target(output, error);
    if (found.kind == FILE_REGULAR && !is_skipped(given, output))
        return text_format(error, "%" PRIu64 " %" PRIu64, found.identity.device,
                           found.identity.number);
    return text_format(error, "%s", output);
}

static bool check_claims(claim *claims, size_t count, const settings *given, srcnn_error *error)
{
    qsort(claims, count, sizeof *claims, by_output_and_input);
    for (claim *next = claims; next < claims + count; next++) {
        /* Another run may make the file at any moment, so each name is looked up only once. */
        bool same_name = next > claims && by_output(next - 1, next) == 0;
        if (same_name)
            next->target = text_format(error, "%s", next[-1].target);
        else
            next->target = target_of(next->output, given, error);
        if (!next->target)
            return false;
        next->owner->repeated = same_name && by_output_and_input(next - 1, next) == 0;
        next->owner->passed_over = is_output_of_another(next, claims, count);
    }
    return report_collisions(claims, count) == 0 ||
           FAIL_USAGE(
               error,
               "outputs collide, so nothing was done; rename them, or give them separate runs");
}

bool find_conflicts(job *jobs, size_t count, const settings *given, srcnn_error *error)
{
    claim *claims = allocate(count, sizeof *claims, error);
    bool sound = claims != NULL;
    for (size_t i = 0; sound && i < count; i++) {
        claims[i] = (claim){.owner = &jobs[i],
                            .input = path_canonical(jobs[i].input, error),
                            .output = path_canonical(jobs[i].output, error)};
        sound = claims[i].input && claims[i].output;
    }
    sound = sound && give_way(claims, count, error) && check_claims(claims, count, given, error);
    for (size_t i = 0; claims && i < count; i++) {
        free(claims[i].input);
        free(claims[i].output);
        free(claims[i].target);
    }
    free(claims);
    return sound;
}
