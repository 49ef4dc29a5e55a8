#include "io/files/os.h"

#include "base/numbers.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

enum { MOST_LINKS = 40 }; /* in a row, as Linux allows */

static file_status status_from(const struct stat *found)
{
    file_kind kind = S_ISREG(found->st_mode)   ? FILE_REGULAR
                     : S_ISDIR(found->st_mode) ? FILE_FOLDER
                                               : FILE_SPECIAL;
    return (file_status){.kind = kind,
                         .identity = {found->st_dev, found->st_ino},
                         .is_empty = kind == FILE_REGULAR && found->st_size == 0,
                         .is_fifo = S_ISFIFO(found->st_mode)};
}

file_status os_status(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 ? status_from(&found) : (file_status){.kind = FILE_MISSING};
}

file_status os_status_of(FILE *file)
{
    struct stat found;
    return fstat(fileno(file), &found) == 0 ? status_from(&found)
                                            : (file_status){.kind = FILE_MISSING};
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

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

static bool set_tail(char path[PATH_MAX], size_t kept, const char *tail)
{
    if (snprintf(path + kept, PATH_MAX - kept, "%s", tail) < (int)(PATH_MAX - kept))
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Replaces the path of a link with the path of what it points at. */
static bool follow_link(char path[PATH_MAX])
{
    char target[PATH_MAX] = "";
    return readlink(path, target, sizeof target - 1) > 0 &&
           set_tail(path, *target == '/' ? 0 : folder_length(path), target);
}

char *os_follow_links(const char *path)
{
    char end[PATH_MAX];
    /* A link that the system will not follow, such as a stranger's in /tmp, we do not either. */
    if ((os_status(path).kind == FILE_MISSING && errno != ENOENT) || !set_tail(end, 0, path))
        return NULL;
    for (int links = 0; links < MOST_LINKS && os_is_link(end); links++)
        if (!follow_link(end))
            return NULL;
    return strdup(end);
}

static bool is_in_descriptor_folder(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/", "/proc/thread-self/fd/"};
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)folder_length(path), path);
    for (int i = 0; i < COUNT_OF(folders); i++)
        if (strcmp(folder, folders[i]) == 0 ||
            is_same_file(os_status(folder), os_status(folders[i])))
            return true;
    return false;
}

int os_named_descriptor(const char *path)
{
    char step[PATH_MAX];
    bool goes_on = set_tail(step, 0, path);
    for (int links = 0; goes_on && links < MOST_LINKS; links++, goes_on = follow_link(step)) {
        char *name = step + folder_length(step), *end;
        long number = strtol(name, &end, 10);
        if (end > name && !*end && number >= 0 && number <= INT_MAX &&
            is_in_descriptor_folder(step))
            return (int)number;
    }
    return -1;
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

#ifdef __linux__
/* Access control lists are among them. */
static void copy_extended_attributes(const char *from, int to_descriptor)
{
    static const char ABOUT_THE_OLD_BYTES[] = "security.capability security.evm security.ima";
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    (void)fremovexattr(to_descriptor, "system.posix_acl_access"); /* the folder's default */
    ssize_t length = listxattr(from, names, sizeof names);
    for (const char *name = names; name - names < length; name += strlen(name) + 1) {
        ssize_t size = getxattr(from, name, value, sizeof value);
        if (size >= 0 && !is_among_words(name, ABOUT_THE_OLD_BYTES))
            (void)fsetxattr(to_descriptor, name, value, (size_t)size, 0);
    }
}
#endif

/* The owner comes last, as a file that has been given away may take no more changes. */
void os_copy_attributes(const char *from, int to_descriptor)
{
    struct stat found;
    if (stat(from, &found) != 0)
        return;
#ifdef __linux__
    copy_extended_attributes(from, to_descriptor);
#endif
    (void)!fchown(to_descriptor, (uid_t)-1, found.st_gid);
    (void)fchmod(to_descriptor, found.st_mode & 0777);
    (void)!fchown(to_descriptor, found.st_uid, (gid_t)-1);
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
