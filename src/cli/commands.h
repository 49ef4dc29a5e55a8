#pragma once

#include "cli/settings.h"

/* Each returns the exit status. */
int upscale_command(settings *given);

/* Prints the error that stopped a command, and returns the exit status for it. */
int give_up(const srcnn_error *error);
