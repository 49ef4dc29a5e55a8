#include "cli/process.h"

#include "base/numbers.h"
#include "cli/console.h"
#include "io/files/output.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static sigset_t fatal;

static void *await_fatal(void *unused)
{
    int number;
    if (sigwait(&fatal, &number) == 0) {
        output_abandon_all();
        console_set_status("");
        if (number == SIGINT)
            say(INTERRUPTED);
        pthread_sigmask(SIG_UNBLOCK, &fatal, NULL);
        raise(number); /* so that a shell's loop stops too */
    }
    return unused;
}

static void watch_fatal_signals(void)
{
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

static bool is_closed(int descriptor)
{
    return fcntl(descriptor, F_GETFD) < 0;
}

/* Each stand-in is open the wrong way round, so that using the stream still fails. */
static bool occupy_closed_streams(srcnn_error *error)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (is_closed(stream) &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            return fail_errno(error, "cannot open /dev/null in place of a closed standard stream");
    return true;
}

bool prepare_process(srcnn_error *error)
{
    if (!occupy_closed_streams(error))
        return false;
    setenv("SVT_LOG", "1", false); /* that encoder of AV1 has no other way to print only errors */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    watch_fatal_signals();
    return true;
}

int spare_descriptors(int enough)
{
    long limit = sysconf(_SC_OPEN_MAX);
    int spare = 0;
    for (int descriptor = 0; spare < enough && (limit < 0 || descriptor < limit); descriptor++)
        spare += is_closed(descriptor);
    return spare;
}

int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
