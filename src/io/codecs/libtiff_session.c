/* libtiff on a FILE, with its messages caught. */
#include "io/codecs/libtiff.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

DEFINE_LIBRARY(libtiff, TIFF_FUNCTIONS, LIBTIFF_FILES)

/* Before version 4.5, libtiff has only handlers for the whole process. */
static _Thread_local tiff_session *current;

static srcnn_error *first_trouble(tiff_session *self)
{
    return self && self->trouble.status == SRCNN_OK ? &self->trouble : NULL;
}

static bool is_about_one_line(const char *module, const char *format)
{
    return module && strncmp(module, "Fax", 3) == 0 && strstr(format, " at line ") &&
           !strstr(format, "EOF");
}

__attribute__((format(printf, 2, 0))) static void hear_error(const char *module, const char *format,
                                                             va_list arguments)
{
    if (current && current->mends_lines && is_about_one_line(module, format)) {
        current->mended_a_line = true;
        return;
    }
    if (errno == ENOMEM)
        FAIL_MEMORY(first_trouble(current));
    char message[300];
    vsnprintf(message, sizeof message, format, arguments);
    FAIL_DATA(first_trouble(current), "the TIFF is damaged or cut off: %s", message);
}

/* These decoders only warn of damage, and fill in what is missing. */
__attribute__((format(printf, 2, 0))) static void
hear_warning(const char *module, const char *format, va_list arguments)
{
    if (module && (strcmp(module, "JPEGLib") == 0 || strncmp(module, "Fax", 3) == 0))
        hear_error(module, format, arguments);
}

static void listen(void)
{
    libtiff.TIFFSetErrorHandler(hear_error);
    libtiff.TIFFSetWarningHandler(hear_warning);
}

static tmsize_t read_some(thandle_t handle, void *bytes, tmsize_t size)
{
    return (tmsize_t)fread(bytes, 1, (size_t)size, ((tiff_session *)handle)->file);
}

static tmsize_t write_some(thandle_t handle, void *bytes, tmsize_t size)
{
    tiff_session *self = handle;
    if (!bytes && size > 0) { /* a copy that libtiff failed to make */
        FAIL_MEMORY(first_trouble(self));
        return -1;
    }
    return write_exactly(self->file, bytes, (size_t)size, first_trouble(self)) ? size : -1;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    tiff_session *self = handle;
    if (fseeko(self->file, (off_t)offset, whence) == 0)
        return (toff_t)ftello(self->file);
    if (ferror(self->file)) /* seeking flushes */
        fail_errno(first_trouble(self), "cannot write");
    return (toff_t)-1;
}

static toff_t size_of(thandle_t handle)
{
    toff_t here = seek(handle, 0, SEEK_CUR), size = seek(handle, 0, SEEK_END);
    seek(handle, here, SEEK_SET);
    return size;
}

static int leave_open(thandle_t handle)
{
    (void)handle;
    return 0;
}

void tiff_resume(tiff_session *self)
{
    current = self;
    errno = 0;
}

bool tiff_open(tiff_session *self, FILE *file, const char *mode, srcnn_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    *self = (tiff_session){.file = file};
    if (!load_libtiff(error))
        return false;
    pthread_once(&once, listen);
    tiff_resume(self);
    self->tiff = libtiff.TIFFClientOpen("TIFF", mode, self, read_some, write_some, seek, leave_open,
                                        size_of, NULL, NULL);
    return self->tiff || tiff_fail(self, error);
}

void tiff_close(tiff_session *self)
{
    tiff_resume(self);
    if (self->tiff)
        libtiff.TIFFClose(self->tiff);
    self->tiff = NULL;
    current = NULL;
}

bool tiff_fail(const tiff_session *self, srcnn_error *error)
{
    const srcnn_error *trouble = &self->trouble;
    if (trouble->status != SRCNN_OK)
        return fail_with(error, trouble);
    return FAIL_DATA(error, "the TIFF is damaged or cut off");
}
