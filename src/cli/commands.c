#include "cli/commands.h"

#include "cli/console.h"

#include <limits.h>
#include <stdlib.h>

const command commands[COMMAND_COUNT] = {
    [UPSCALE] = {"", "INPUT...", "enlarge files, folders, or - for standard input", 1, INT_MAX,
                 upscale_command},
    [COMPARE] = {"compare", "A B", "show how two pictures, or two folders, differ", 2, 2,
                 compare_command},
    [EVAL] = {"eval", "FOLDER...", "score models on originals, beside bicubic", 1, INT_MAX,
              eval_command},
    [BENCH] = {"bench", "", "measure the speed of this machine", 0, 0, bench_command},
};

const char *command_title(command_id id)
{
    return id == UPSCALE ? "upscaling" : commands[id].name;
}

int give_up(const srcnn_error *error)
{
    bool misused = error->status == SRCNN_ERROR_ARGUMENT;
    say("%s%s", error->message, misused ? " (see srcnn --help)" : "");
    return misused ? EXIT_USAGE : EXIT_FAILURE;
}
