#include "io/files/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static file_status status_from(const struct stat *found)
{
    file_kind kind = S_ISREG(found->st_mode)   ? FILE_REGULAR
                     : S_ISDIR(found->st_mode) ? FILE_FOLDER
                                               : FILE_SPECIAL;
    return (file_status){kind, {found->st_dev, found->st_ino}};
}

file_status os_status(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 ? status_from(&found) : (file_status){FILE_MISSING};
}

file_status os_status_of(FILE *file)
{
    struct stat found;
    return fstat(fileno(file), &found) == 0 ? status_from(&found) : (file_status){FILE_MISSING};
}

bool os_is_link(const char *path)
{
    struct stat found;
    return lstat(path, &found) == 0 && S_ISLNK(found.st_mode);
}

bool os_is_terminal(FILE *file)
{
    return isatty(fileno(file));
}

bool os_appends(FILE *file)
{
    return fcntl(fileno(file), F_GETFL) & O_APPEND;
}

char *os_real_path(const char *path)
{
    return realpath(path, NULL);
}

bool os_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0;
}

int os_create_new(const char *path)
{
    return open(path, O_CREAT | O_EXCL | O_RDWR, 0666);
}

int os_create_unnamed(const char *folder)
{
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0)
        return open(folder, O_TMPFILE | O_RDWR, 0666);
#endif
    (void)folder;
    errno = ENOSYS;
    return -1;
}

bool os_name_unnamed(int descriptor, const char *path)
{
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

void os_copy_permissions(const char *from, int to_descriptor)
{
    struct stat found;
    if (stat(from, &found) == 0)
        (void)fchmod(to_descriptor, found.st_mode & 0777);
}

bool os_sync(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL; /* not every file system can */
}

/* Unlike rename(), link() refuses a name that is taken, but some file systems lack it. */
bool os_move(const char *from, const char *to, bool may_replace)
{
    if (!may_replace && link(from, to) == 0)
        return true;
    if (may_replace || access(to, F_OK) != 0)
        return rename(from, to) == 0;
    errno = EEXIST;
    return false;
}

/* tmpfile() would ignore TMPDIR. */
FILE *os_open_scratch(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/srcnn-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        return NULL;
    unlink(path);
    FILE *file = fdopen(descriptor, "w+b");
    if (!file)
        close(descriptor);
    return file;
}

FILE *os_open_bytes(void *bytes, size_t size)
{
    return fmemopen(bytes, size, "rb");
}

bool os_await_input(int descriptor, int milliseconds)
{
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, milliseconds) != 0;
}

void os_widen_pipe(FILE *file, int bytes)
{
#ifdef F_SETPIPE_SZ
    (void)fcntl(fileno(file), F_SETPIPE_SZ, bytes);
#endif
    (void)file, (void)bytes;
}
