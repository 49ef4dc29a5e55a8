#include "cli/commands.h"

#include "cli/console.h"

#include <limits.h>
#include <stdlib.h>

const command commands[COMMAND_COUNT] = {
    [UPSCALE] = {.name = "",
                 .operands = "INPUT...",
                 .help = "enlarge files, folders, or - for standard input",
                 .purpose = "Enlarges pictures with a super-resolution network",
                 .example = "srcnn input.jpg -o output.jpg --scale 3",
                 .least_inputs = 1,
                 .most_inputs = INT_MAX,
                 .run = upscale_command},
    [COMPARE] = {.name = "compare",
                 .operands = "A B",
                 .help = "show how two pictures, or two folders, differ",
                 .purpose = "Measures how two pictures differ, and draws where",
                 .example = "srcnn compare auto.png cpu.png --diff diff.png",
                 .least_inputs = 2,
                 .most_inputs = 2,
                 .run = compare_command},
    [EVAL] = {.name = "eval",
              .operands = "FOLDER...",
              .help = "score models on originals, beside bicubic",
              .purpose = "Reduces your pictures, and scores how well each model restores them",
              .example = "srcnn eval photos -s 3 -m srcnn -m fast --report report.html",
              .least_inputs = 1,
              .most_inputs = INT_MAX,
              .run = eval_command},
    [BENCH] = {.name = "bench",
               .operands = "",
               .help = "measure the speed of this machine",
               .purpose = "Times each engine that this machine has, on a synthetic picture",
               .example = "srcnn bench -m fast -s 2 --width 640 --height 360",
               .run = bench_command},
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
