/* Parses the command line against the table of options. getopt_long() would accept shortened
 * names, and every new option could then break someone's script. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/suggestion.h"
#include "cli/upscale/sizing.h"

#include <math.h>
#include <string.h>

typedef struct parser {
    char **next, **end;
    settings *to;
    srcnn_error *error;
    const option *misplaced[COMMAND_COUNT]; /* the command may be named after its options */
} parser;

/* `attached` is a value that came in the option's own argument, or NULL. */
static bool apply(parser *self, const option *found, const char *attached)
{
    for (command_id id = 0; id < COMMAND_COUNT; id++)
        if (!option_serves(found, id))
            self->misplaced[id] = found;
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
    suggestion nearest = {.typed = text};
    for (const option *row = options; row->help; row++) {
        if (!row->name)
            continue;
        if (strlen(row->name) == length && strncmp(row->name, text, length) == 0)
            return apply(self, row, text[length] ? text + length + 1 : NULL);
        suggestion_consider(&nearest, "--", row->name);
    }
    return FAIL_USAGE(self->error, "unknown option --%.*s%s", (int)length, text, nearest.words);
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
        if (row->value_name && letter[1])
            return apply(self, row, letter[1] == '=' ? letter + 2 : letter + 1);
        if (!apply(self, row, NULL))
            return false;
    }
    return true;
}

static bool parse_option(parser *self, const char *text)
{
    if (text[1] == '-')
        return parse_name(self, text + 2);
    return parse_letters(self, text + 1);
}

/* The first operand may name a subcommand. A file of such a name is ./NAME, or follows --. */
static void take_operand(settings *to, const char *text)
{
    if (to->command == UPSCALE && to->input_count == 0)
        for (command_id id = UPSCALE + 1; id < COMMAND_COUNT; id++)
            if (strcmp(text, commands[id].name) == 0) {
                to->command = id;
                return;
            }
    to->inputs[to->input_count++] = text;
}

static bool check_command(const parser *self)
{
    const settings *given = self->to;
    const command *chosen = &commands[given->command];
    const option *misplaced = self->misplaced[given->command];
    if (given->help || given->version || given->list_devices || given->list_models)
        return true;
    if (misplaced)
        return FAIL_USAGE(self->error, "--%s does not apply to %s", misplaced->name,
                          command_title(given->command));
    if (given->input_count >= chosen->least_inputs && given->input_count <= chosen->most_inputs)
        return true;
    if (given->command == UPSCALE)
        return FAIL_USAGE(self->error, "name a picture, as in: %s", chosen->example);
    return FAIL_USAGE(self->error, "%s takes %s", chosen->name,
                      *chosen->operands ? chosen->operands : "no files");
}

static bool count_pixels(const settings *given, double inches, int *pixels, srcnn_error *error)
{
    if (inches == 0)
        return true;
    double dpi = given->dpi > 0 ? given->dpi : DEFAULT_PRINT_DPI, side = nearest_side(inches * dpi);
    if (side > SRCNN_MAX_SIDE)
        return FAIL_USAGE(error, "%g inches at %g dpi are over the limit of %d pixels a side",
                          inches, dpi, SRCNN_MAX_SIDE);
    *pixels = (int)side;
    return true;
}

static bool check_together(const settings *given, srcnn_error *error)
{
    if (given->command == UPSCALE && given->scale && (given->width || given->height))
        return FAIL_USAGE(error, "give either --scale, or --width and --height");
    if (given->command != EVAL && given->scale_count > 1)
        return FAIL_USAGE(
            error, "--scale takes a number from 1 to 16, such as 1.5; only eval takes several");
    if (given->sources && given->jpeg)
        return FAIL_USAGE(error, "give either --sources or --jpeg");
    if (given->sources && strstr(given->sources, "{}") && !given->scale)
        return FAIL_USAGE(error, "{} in --sources needs --scale");
    if (given->cover && !(given->width && given->height))
        return FAIL_USAGE(error, "--cover needs both --width and --height");
    if (given->scale_dpi && is_printed(given))
        return FAIL_USAGE(error,
                          "give either a printed size, or --dpi scale, which keeps the old one");
    if (given->overwrite && given->skip_existing)
        return FAIL_USAGE(error, "give either --overwrite or --skip-existing");
    if (given->report && strcmp(given->report, "-") == 0)
        return FAIL_USAGE(error, "--report takes a file's name, such as report.html");
    if (avoids_opengl(given) && given->device >= 0)
        return FAIL_USAGE(error, "--device picks a GPU, which the %s backend does not use",
                          srcnn_backend_name(given->backend));
    return true;
}

bool parse_arguments(int count, char **arguments, settings *to, srcnn_error *error)
{
    *to = (settings){.shard = 1,
                     .shard_count = 1,
                     .background = {1, 1, 1},
                     .max_pixels = 250e6,
                     .tolerance = INFINITY,
                     .device = -1};
    to->inputs = allocate((size_t)count, sizeof *to->inputs, error);
    if (!to->inputs)
        return false;
    parser self = {.next = arguments, .end = arguments + count, .to = to, .error = error};
    for (bool options_ended = false; self.next < self.end;) {
        const char *text = *self.next++;
        if (options_ended)
            to->inputs[to->input_count++] = text;
        else if (text[0] != '-' || !text[1])
            take_operand(to, text);
        else if (strcmp(text, "--") == 0)
            options_ended = true;
        else if (!parse_option(&self, text))
            return false;
    }
    if (to->model_count == 0)
        to->models[to->model_count++] = srcnn_model_builtin_name(0);
    if (!to->output && to->input_count == 1 && strcmp(to->inputs[0], "-") == 0)
        to->output = "-";
    return check_command(&self) && count_pixels(to, to->printed.width, &to->width, error) &&
           count_pixels(to, to->printed.height, &to->height, error) && check_together(to, error);
}
