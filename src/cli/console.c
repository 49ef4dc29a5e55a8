#include "cli/console.h"

#include "cli/process.h"
#include "io/files/os.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_MESSAGE = 10000 }; /* two paths and a cause */

static const char ERASE_LINE[] = "\r\x1b[K";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char status[128];

int utf8_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    int length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    unsigned code = bytes[0] & 0xFF >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return bytes[0] >= 0xC0 && code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

static bool is_control(const unsigned char *bytes)
{
    return bytes[0] < ' ' || bytes[0] == 0x7F || (bytes[0] == 0xC2 && bytes[1] < 0xA0);
}

static void put_escaped(const char *text, FILE *stream)
{
    while (*text) {
        int length = utf8_length(text);
        if (length == 0 || is_control((const unsigned char *)text)) {
            fprintf(stream, "\\x%02x", (unsigned char)*text++);
        } else {
            fwrite(text, 1, (size_t)length, stream);
            text += length;
        }
    }
}

void print_text(const char *text)
{
    put_escaped(text, stdout);
}

void say(const char *format, ...)
{
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&lock);
    fprintf(stderr, "%ssrcnn: ", *status ? ERASE_LINE : "");
    put_escaped(message, stderr);
    fprintf(stderr, "\n%s", status);
    fflush(stderr);
    pthread_mutex_unlock(&lock);
}

void console_set_status(const char *line)
{
    pthread_mutex_lock(&lock);
    if (*status || *line) {
        int columns = terminal_columns(); /* a line that wrapped could not be erased */
        snprintf(status, sizeof status, "%.*s", (columns > 0 ? columns : 80) - 1, line);
        fprintf(stderr, "%s%s", ERASE_LINE, status);
        fflush(stderr);
    }
    pthread_mutex_unlock(&lock);
}

bool console_is_terminal(void)
{
    const char *kind = getenv("TERM");
    return os_is_terminal(stderr) && !(kind && strcmp(kind, "dumb") == 0);
}
