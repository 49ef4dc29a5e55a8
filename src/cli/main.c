#include "cli/commands.h"
#include "cli/console.h"
#include "cli/hardware.h"
#include "cli/models.h"
#include "cli/options.h"
#include "cli/process.h"

#include <stdlib.h>

static int run(settings *given)
{
    if (given->threads == 0)
        given->threads = srcnn_default_threads();
    if (given->help)
        print_help(given->command);
    else if (given->version)
        printf("srcnn %s\n", srcnn_version());
    else if (given->list_devices)
        list_devices();
    else if (given->list_models)
        list_models();
    else
        return commands[given->command].run(given);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments)
{
    static char message_buffer[BUFSIZ]; /* whole lines, so that parallel runs can share a log */
    setvbuf(stderr, message_buffer, _IOLBF, sizeof message_buffer);
    srcnn_error error;
    if (!prepare_process(&error))
        return give_up(&error);

    settings given;
    int status;
    if (parse_arguments(count - 1, arguments + 1, &given, &error))
        status = run(&given);
    else
        status = give_up(&error);
    free(given.inputs);
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        say("cannot write to standard output");
        return EXIT_FAILURE;
    }
    return status;
}
