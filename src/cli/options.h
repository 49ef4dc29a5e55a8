/* The table of options, from which both the parser and the help are made. */
#pragma once

#include "cli/phrase.h"
#include "cli/settings.h"

typedef struct option option;
struct option {
    const char *name; /* NULL for a heading, which has only `help` */
    char letter;
    const char *value_name; /* NULL if it takes no value */
    unsigned commands;      /* a bit for each command_id that takes it */
    const char *help;
    bool (*set)(const option *self, const char *value, settings *to, srcnn_error *error);
    size_t offset; /* of its member in the settings */
    double least, most;
    const char *choices; /* the usual values, separated by spaces, or NULL */

    /* For values that another table has, with the default first. Its help then lists them, and
     * `help` is only what follows that list. */
    phrase (*list_choices)(void);
};

/* Ends with a row of zeros. */
extern const option options[];

static inline bool option_serves(const option *self, command_id id)
{
    return self->commands >> id & 1;
}

phrase option_help(const option *self);

/* Separated by spaces; empty if it has none. */
phrase option_choices(const option *self);

/* Free `to->inputs` even if this fails. */
bool parse_arguments(int count, char **arguments, settings *to, srcnn_error *error);

#define EXIT_STATUSES "0 if all is done, 1 if a file failed, 2 for wrong usage."

void print_help(command_id subject);

#define FAIL_USAGE(error, ...) FAIL(error, SRCNN_ERROR_ARGUMENT, __VA_ARGS__)
