/* The file system, where POSIX and Windows differ. Paths are UTF-8 on Windows. Failures set errno.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
#define PATH_SEPARATORS "/\\:"
#else
#define PATH_SEPARATORS "/"
#endif

typedef enum file_kind { FILE_MISSING, FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL } file_kind;

typedef struct file_identity {
    uint64_t device, number;
} file_identity;

typedef struct file_status {
    file_kind kind; /* pipes and devices are special */
    file_identity identity;
    bool is_empty; /* a regular file of no bytes */
    bool is_fifo;
} file_status;

static inline bool is_same_file(file_status a, file_status b)
{
    return a.kind != FILE_MISSING && a.kind == b.kind && a.identity.device == b.identity.device &&
           a.identity.number == b.identity.number;
}

/* Of what a link leads to. */
file_status os_status(const char *path);
file_status os_status_of(FILE *file);

bool os_is_link(const char *path);
bool os_is_terminal(FILE *file);

/* Whether every write goes to the file's end, wherever it has sought. */
bool os_appends(FILE *file);

/* An existing file's absolute path without links, for free(), or NULL. */
char *os_real_path(const char *path);

/* The path at the end of any links, though nothing be there, for free(), or NULL. */
char *os_follow_links(const char *path);

/* The descriptor of ours that a path stands for, as /dev/stdout and /dev/fd/63 do, or -1. */
int os_named_descriptor(const char *path);

bool os_make_folder(const char *path);

/* ---- Drafts. Those that return a descriptor fail with -1 ---- */

/* Fails with EEXIST if the name is taken. The file may be removed while it is open. */
int os_create_new(const char *path);

/* A file that vanishes, even if the process is killed, unless it is named. Few systems have them.
 */
int os_create_unnamed(const char *folder);
bool os_name_unnamed(int descriptor, const char *path);

/* Permissions, owner, group and extended attributes, as far as the system allows. */
void os_copy_attributes(const char *from, int to_descriptor);

/* Waits until what was written is on the disk. */
bool os_sync(int descriptor);

/* In one step. It may leave `from` as a second name. */
bool os_move(const char *from, const char *to, bool may_replace);

/* ---- Streams ---- */

/* A temporary file that vanishes when it is closed, or NULL. */
FILE *os_open_scratch(void);

/* For reading. The bytes must outlive it. */
FILE *os_open_bytes(void *bytes, size_t size);

/* Returns false if a read would still block after that long. */
bool os_await_input(int descriptor, int milliseconds);

/* Asks for a larger buffer, if it is a pipe. */
void os_widen_pipe(FILE *file, int bytes);
