/* Poses as a simple file system, such as FAT: one with neither unnamed files nor hard links.
 *
 * With FILE_ATTRIBUTES set, it has extended attributes, whatever the real one has. Every file then
 * bears the names in that list, each with its name as its value, and what is set is printed. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

int open64(const char *path, int flags, ...)
{
    if ((flags & O_TMPFILE) == O_TMPFILE) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    int (*real)(const char *, int, ...) = dlsym(RTLD_NEXT, "open64");
    return real(path, flags, mode);
}

int link(const char *from, const char *to)
{
    (void)from, (void)to;
    errno = EPERM;
    return -1;
}

ssize_t listxattr(const char *path, char *list, size_t size)
{
    (void)path;
    const char *names = getenv("FILE_ATTRIBUTES");
    if (!names) {
        errno = ENOTSUP;
        return -1;
    }
    ssize_t length = snprintf(list, size, "%s", names) + 1;
    for (char *space = list; (space = strchr(space, ' '));)
        *space++ = '\0';
    return length;
}

ssize_t getxattr(const char *path, const char *name, void *value, size_t size)
{
    (void)path;
    return snprintf(value, size, "%s", name);
}

/* Only the privileged may set those that are "trusted". */
int fsetxattr(int descriptor, const char *name, const void *value, size_t size, int flags)
{
    (void)descriptor, (void)flags;
    if (strstr(name, "trusted.") == name) {
        errno = EPERM;
        return -1;
    }
    fprintf(stderr, "[attribute] %s=%.*s\n", name, (int)size, (const char *)value);
    return 0;
}
