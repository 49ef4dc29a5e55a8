/* The terminal, shared by all threads. File names and other users' text cannot control it. */
#pragma once

#include "base/error.h"

/* Prints "srcnn: ", the message and a newline. */
PRINTF_LIKE(1) void say(const char *format, ...);

/* Prints users' text on standard output, with its control characters spelt out. */
void print_text(const char *text);

/* Keeps a line of our own text at the foot of a terminal, under any messages. "" removes it. */
void console_set_status(const char *line);

bool console_is_terminal(void);

/* The length of the UTF-8 character that starts `text`, or 0 if none does. */
int utf8_length(const char *text);
