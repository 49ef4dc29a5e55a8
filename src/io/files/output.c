#include "io/files/output.h"

#include "base/text.h"
#include "io/files/files.h"
#include "io/files/os.h"
#include "io/files/paths.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t drafts_lock = PTHREAD_MUTEX_INITIALIZER;
static output_file *with_drafts;

int output_descriptor(const char *path)
{
    return strcmp(path, "-") == 0 ? STDOUT_FILENO : os_named_descriptor(path);
}

bool output_is_direct(const char *path)
{
    /* A descriptor may lead to a regular file, but to one that must not be swapped. */
    return output_descriptor(path) >= 0 || os_status(path).kind == FILE_SPECIAL;
}

bool output_shares(const char *path, FILE *stream)
{
    file_status target = operand_status(path, stdout);
    bool keeps_bytes = target.kind == FILE_REGULAR || target.is_fifo;
    return output_descriptor(path) == fileno(stream) ||
           (keeps_bytes && output_is_direct(path) && is_same_file(target, os_status_of(stream)));
}

bool output_exists(const char *path)
{
    file_status found = os_status(path);
    return ((found.kind == FILE_REGULAR && !found.is_empty) || found.is_fifo) &&
           output_descriptor(path) < 0;
}

static bool may_replace(const output_file *self)
{
    return self->replaces == REPLACE_ANY ||
           (self->replaces == REPLACE_EMPTY && os_status(self->path).is_empty);
}

/* Names the unnamed file `descriptor`, or creates a file if that is -1. Returns its descriptor. */
static int make_draft(output_file *self, int descriptor, srcnn_error *error)
{
    static unsigned drafts_made;
    int folder_length = (int)(path_name(self->path) - self->path), named = -1;
    pthread_mutex_lock(&drafts_lock);
    for (bool taken = true; taken;) {
        char *draft = text_format(error, "%.*s" DRAFT_PREFIX "%ld-%u", folder_length, self->path,
                                  (long)getpid(), drafts_made++);
        if (!draft)
            break;
        if (descriptor < 0)
            named = os_create_new(draft);
        else if (os_name_unnamed(descriptor, draft))
            named = descriptor;
        taken = named < 0 && errno == EEXIST;
        if (named < 0) {
            fail_errno(error, "cannot create");
            free(draft);
        } else {
            self->draft = draft;
            self->next_with_draft = with_drafts;
            with_drafts = self;
        }
    }
    pthread_mutex_unlock(&drafts_lock);
    return named;
}

/* Takes over the descriptor, which may be -1 from a failure. */
static bool adopt(output_file *self, int descriptor, const char *mode, srcnn_error *error)
{
    self->file = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (self->file)
        return true;
    fail_errno(error, "cannot open");
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

static bool open_stream(output_file *self, const char *path, srcnn_error *error)
{
    /* Opening a descriptor by its name would empty the file behind it. */
    int descriptor = output_descriptor(path);
    if (descriptor >= 0 && descriptor != STDOUT_FILENO)
        return adopt(self, dup(descriptor), "wb", error);
    self->file = descriptor == STDOUT_FILENO ? stdout : fopen(path, "wb");
    return self->file || fail_errno(error, "cannot open");
}

static bool open_direct(output_file *self, const char *path, srcnn_error *error)
{
    if (!open_stream(self, path, error))
        return false;
    return !os_is_terminal(self->file) ||
           FAIL(error, SRCNN_ERROR_ARGUMENT,
                "it is a terminal; redirect it, or name a file with -o");
}

static bool open_beside(output_file *self, srcnn_error *error)
{
    file_kind earlier = os_status(self->path).kind;
    bool exists = earlier != FILE_MISSING;
    if (earlier == FILE_FOLDER)
        return FAIL(error, SRCNN_ERROR_SYSTEM, "a folder has that name");
    if (exists && !may_replace(self))
        return FAIL(error, SRCNN_ERROR_SYSTEM, "it exists; add --overwrite or --skip-existing");
    if (exists ? access(self->path, W_OK) != 0 : errno != ENOENT)
        return fail_errno(error, exists ? "cannot replace" : "cannot create");

    char *folder = path_folder(self->path, error);
    if (!folder)
        return false;
    int descriptor = os_create_unnamed(folder);
    free(folder);
    if (descriptor < 0 && (descriptor = make_draft(self, -1, error)) < 0)
        return false;
    if (exists)
        os_copy_attributes(self->path, descriptor);
    return adopt(self, descriptor, "w+b", error);
}

bool output_open(output_file *self, const char *path, replacing replaces, srcnn_error *error)
{
    *self = (output_file){.replaces = replaces};
    if (output_is_direct(path))
        return open_direct(self, path, error);
    self->path = os_follow_links(path); /* a link keeps pointing at the result */
    if (!self->path)
        return fail_errno(error, "cannot create");
    return open_beside(self, error);
}

bool output_hold_back(output_file *self, srcnn_error *error)
{
    if (self->path)
        return true;
    self->held_back = self->file;
    self->file = scratch_open(error);
    return self->file != NULL;
}

static void drop_scratch(output_file *self)
{
    if (!self->held_back)
        return;
    if (self->file)
        fclose(self->file);
    self->file = self->held_back;
    self->held_back = NULL;
}

static bool close_file(output_file *self)
{
    drop_scratch(self);
    FILE *file = self->file;
    self->file = NULL;
    return !file || file == stdout || fclose(file) == 0;
}

bool output_commit(output_file *self, srcnn_error *error)
{
    if (self->held_back && !scratch_copy(self->file, self->held_back, error))
        return false;
    drop_scratch(self);
    if (fflush(self->file) != 0 || ferror(self->file))
        return fail_errno(error, "cannot write");
    if (!self->path)
        return close_file(self) || fail_errno(error, "cannot write");

    /* A power cut must not swap an earlier file for an empty one. New files skip the wait. */
    int descriptor = fileno(self->file);
    if (access(self->path, F_OK) == 0 && !os_sync(descriptor))
        return fail_errno(error, "cannot write");
    if (!self->draft && os_name_unnamed(descriptor, self->path))
        return true;
    if (!self->draft && make_draft(self, descriptor, error) < 0)
        return false;
    if (!close_file(self))
        return fail_errno(error, "cannot write");
    return os_move(self->draft, self->path, may_replace(self)) ||
           fail_errno(error, "cannot create");
}

void output_close(output_file *self)
{
    close_file(self);
    if (self->draft) {
        pthread_mutex_lock(&drafts_lock);
        unlink(self->draft);
        output_file **link = &with_drafts;
        while (*link != self)
            link = &(*link)->next_with_draft;
        *link = self->next_with_draft;
        pthread_mutex_unlock(&drafts_lock);
    }
    free(self->draft);
    free(self->path);
    *self = (output_file){0};
}

void output_abandon_all(void)
{
    pthread_mutex_lock(&drafts_lock);
    for (const output_file *open = with_drafts; open; open = open->next_with_draft)
        unlink(open->draft);
}
