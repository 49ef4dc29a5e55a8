/* The functions for narrow text take UTF-8, since cli/windows.manifest asks for that. */
#include "io/files/os.h"

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* Returns false. */
static bool set_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        errno = ENOENT;
        break;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        errno = EACCES;
        break;
    case ERROR_DISK_FULL:
        errno = ENOSPC;
        break;
    default:
        errno = EINVAL;
    }
    return false;
}

static HANDLE handle_of(FILE *file)
{
    return (HANDLE)_get_osfhandle(_fileno(file)); /* NOLINT(performance-no-int-to-ptr) */
}

static file_status status_from(HANDLE handle)
{
    BY_HANDLE_FILE_INFORMATION found;
    if (GetFileType(handle) != FILE_TYPE_DISK || !GetFileInformationByHandle(handle, &found))
        return (file_status){.kind = FILE_SPECIAL};
    bool is_folder = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    uint64_t number = (uint64_t)found.nFileIndexHigh << 32 | found.nFileIndexLow;
    return (file_status){.kind = is_folder ? FILE_FOLDER : FILE_REGULAR,
                         .identity = {found.dwVolumeSerialNumber, number},
                         .is_empty = !is_folder && !found.nFileSizeHigh && !found.nFileSizeLow};
}

file_status os_status(const char *path)
{
    static const char pipes[] = "\\\\.\\pipe\\";
    if (_strnicmp(path, pipes, strlen(pipes)) == 0) /* opening one would use it up */
        return (file_status){.kind = FILE_SPECIAL};
    HANDLE handle =
        CreateFileA(path, 0, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        set_errno();
        return (file_status){.kind = FILE_MISSING};
    }
    file_status status = status_from(handle);
    CloseHandle(handle);
    return status;
}

file_status os_status_of(FILE *file)
{
    return status_from(handle_of(file));
}

/* Folders that are kept in the cloud are reparse points too, and only the tag tells them apart. */
bool os_is_link(const char *path)
{
    WIN32_FIND_DATAA found;
    HANDLE search = FindFirstFileA(path, &found);
    return search != INVALID_HANDLE_VALUE && FindClose(search) &&
           found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
           IsReparseTagNameSurrogate(found.dwReserved0);
}

/* _isatty() would take NUL for one. */
bool os_is_terminal(FILE *file)
{
    return GetConsoleMode(handle_of(file), &(DWORD){0});
}

/* A shell's >> starts a file at its end, but does not keep it there. */
bool os_appends(FILE *file)
{
    (void)file;
    return false;
}

/* Links stay as they are. */
char *os_real_path(const char *path)
{
    return os_status(path).kind == FILE_MISSING ? NULL : _fullpath(NULL, path, 0);
}

/* Links stay as they are here too. */
char *os_follow_links(const char *path)
{
    return _strdup(path);
}

int os_named_descriptor(const char *path)
{
    (void)path;
    return -1;
}

bool os_make_folder(const char *path)
{
    return _mkdir(path) == 0;
}

static int create(const char *path, DWORD disposition, DWORD flags)
{
    HANDLE handle =
        CreateFileA(path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, disposition, flags, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        set_errno();
        return -1;
    }
    int descriptor = _open_osfhandle((intptr_t)handle, _O_RDWR | _O_BINARY);
    if (descriptor < 0)
        CloseHandle(handle);
    return descriptor;
}

int os_create_new(const char *path)
{
    return create(path, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
}

int os_create_unnamed(const char *folder)
{
    (void)folder;
    errno = ENOSYS;
    return -1;
}

bool os_name_unnamed(int descriptor, const char *path)
{
    (void)descriptor, (void)path;
    errno = ENOSYS;
    return false;
}

/* A new file inherits its folder's permissions. */
void os_copy_attributes(const char *from, int to_descriptor)
{
    (void)from, (void)to_descriptor;
}

bool os_sync(int descriptor)
{
    return _commit(descriptor) == 0;
}

bool os_move(const char *from, const char *to, bool may_replace)
{
    return MoveFileExA(from, to, may_replace ? MOVEFILE_REPLACE_EXISTING : 0) || set_errno();
}

/* tmpfile() would ask for the drive's root folder. */
FILE *os_open_scratch(void)
{
    char folder[MAX_PATH + 1], path[MAX_PATH + 1];
    bool named =
        (GetTempPathA(sizeof folder, folder) && GetTempFileNameA(folder, "src", 0, path)) ||
        set_errno();
    int descriptor =
        named ? create(path, OPEN_EXISTING, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE)
              : -1;
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, "w+b");
    if (!file && descriptor >= 0)
        _close(descriptor);
    return file;
}

FILE *os_open_bytes(void *bytes, size_t size)
{
    FILE *file = os_open_scratch();
    if (!file || (fwrite(bytes, 1, size, file) == size && fseeko(file, 0, SEEK_SET) == 0))
        return file;
    fclose(file);
    return NULL;
}

/* A pipe cannot be waited for, so the read itself must block. */
bool os_await_input(int descriptor, int milliseconds)
{
    (void)descriptor, (void)milliseconds;
    return true;
}

/* Only the process that makes a pipe can set its size. */
void os_widen_pipe(FILE *file, int bytes)
{
    (void)file, (void)bytes;
}
