/* Parses the command line against the table of options. getopt_long() would accept shortened
 * names, and every new option could then break someone's script. */
#include "cli/options.h"

#include <string.h>

typedef struct parser {
    char **next, **end;
    settings *to;
    srcnn_error *error;
} parser;

/* `attached` is a value that came in the option's own argument, or NULL. */
static bool apply(parser *self, const option *found, const char *attached)
{
    const char *value = attached;
    if (!found->value_name && value)
        return FAIL_USAGE(self->error, "--%s takes no value", found->name);
    if (found->value_name && !value) {
        if (self->next == self->end)
            return FAIL_USAGE(self->error, "--%s needs a value", found->name);
        value = *self->next++;
    }
    return found->set(found, value, self->to, self->error);
}

static bool parse_name(parser *self, const char *text)
{
    size_t length = strcspn(text, "=");
    for (const option *row = options; row->help; row++)
        if (row->name && strlen(row->name) == length && strncmp(row->name, text, length) == 0)
            return apply(self, row, text[length] ? text + length + 1 : NULL);
    return FAIL_USAGE(self->error, "unknown option --%.*s", (int)length, text);
}

static bool parse_letters(parser *self, const char *text)
{
    for (const char *letter = text; *letter; letter++) {
        const option *row = options;
        while (row->help && row->letter != *letter)
            row++;
        if (!row->help)
            return FAIL_USAGE(self->error, "unknown option -%s; put -- before a file of that name",
                              text);
        if (row->value_name)
            return apply(self, row, letter[1] ? letter + 1 + (letter[1] == '=') : NULL);
        if (!apply(self, row, NULL))
            return false;
    }
    return true;
}

static bool check_together(const settings *given, srcnn_error *error)
{
    bool on_cpu = given->backend == SRCNN_BACKEND_CPU || given->backend == SRCNN_BACKEND_REFERENCE;
    if (on_cpu && given->device >= 0)
        return FAIL_USAGE(error, "--device picks a GPU, which the %s backend does not use",
                          srcnn_backend_name(given->backend));
    return true;
}

bool parse_arguments(int count, char **arguments, settings *to, srcnn_error *error)
{
    *to = (settings){.quality = 95, .max_pixels = 250e6, .model = "srcnn", .device = -1};
    to->inputs = allocate((size_t)count, sizeof *to->inputs, error);
    if (!to->inputs)
        return false;
    parser self = {arguments, arguments + count, to, error};
    for (bool options_ended = false; self.next < self.end;) {
        const char *text = *self.next++;
        if (options_ended || text[0] != '-' || !text[1])
            to->inputs[to->input_count++] = text;
        else if (strcmp(text, "--") == 0)
            options_ended = true;
        else if (!(text[1] == '-' ? parse_name(&self, text + 2) : parse_letters(&self, text + 1)))
            return false;
    }
    return check_together(to, error);
}
