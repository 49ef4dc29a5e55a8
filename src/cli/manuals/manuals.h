/* The man page and the shells' completions, written at build time from the program's own tables. */
#pragma once

#include "cli/commands.h"
#include "cli/options.h"

/* Each prints to standard output. */
void print_man_page(void);
void print_bash_completion(void);
void print_zsh_completion(void);
void print_fish_completion(void);
