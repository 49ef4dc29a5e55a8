/* The subcommands. Each returns the exit status. */
#pragma once

#include "cli/settings.h"

typedef struct command {
    const char *name; /* "" for upscaling, which needs none */
    const char *operands, *help;
    const char *purpose, *example; /* the first lines of its --help */
    int least_inputs, most_inputs;
    int (*run)(settings *given);
} command;

/* By command_id. */
extern const command commands[COMMAND_COUNT];

/* For messages: its name, or "upscaling". */
const char *command_title(command_id id);

int upscale_command(settings *given);
int compare_command(settings *given);
int eval_command(settings *given);
int bench_command(settings *given);

/* Prints the error that stopped a command, and returns the exit status for it. */
int give_up(const srcnn_error *error);
