#include "cli/process.h"

#include "base/numbers.h"
#include "cli/console.h"
#include "io/files/output.h"

#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

static sigset_t fatal;

static void *await_fatal(void *unused)
{
    int number;
    if (sigwait(&fatal, &number) == 0) {
        output_abandon_all();
        console_set_status("");
        pthread_sigmask(SIG_UNBLOCK, &fatal, NULL);
        raise(number); /* so that a shell's loop stops too */
    }
    return unused;
}

void prepare_process(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&fatal);
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction inherited; /* nohup's choice stands */
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaddset(&fatal, numbers[i]);
    }
    pthread_t waiter;
    pthread_sigmask(SIG_BLOCK, &fatal, NULL);
    if (pthread_create(&waiter, NULL, await_fatal, NULL) == 0)
        pthread_detach(waiter);
    else
        pthread_sigmask(SIG_UNBLOCK, &fatal, NULL);
}

int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
