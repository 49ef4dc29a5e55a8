#include "base/numbers.h"
#include "cli/console.h"
#include "cli/process.h"
#include "io/files/output.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

/* The shells leave *.jpg to the C library, which asks this. */
int _dowildcard = -1; /* NOLINT(bugprone-reserved-identifier) */

static UINT earlier_code_page;

static void restore_console(void)
{
    SetConsoleOutputCP(earlier_code_page);
}

/* Runs on a thread of its own. Declining the event lets it end the process. */
static BOOL WINAPI on_interrupt(DWORD event)
{
    output_abandon_all();
    console_set_status("");
    if (event == CTRL_C_EVENT)
        say(INTERRUPTED);
    restore_console();
    return FALSE;
}

/* The C library keeps the first three descriptors taken, even if their handles are missing. */
bool prepare_process(srcnn_error *error)
{
    (void)error;
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);

    earlier_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    if (GetConsoleMode(console, &mode))
        SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    SetConsoleCtrlHandler(on_interrupt, TRUE);
    return true;
}

int spare_descriptors(int enough)
{
    enum { STANDARD_STREAMS = 3 };
    return min_int(enough, _getmaxstdio() - STANDARD_STREAMS);
}

int terminal_columns(void)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen) ? screen.dwSize.X
                                                                               : 0;
}
