#include "cli/walk.h"

#include "base/text.h"
#include "io/codec.h"
#include "io/output.h"
#include "io/paths.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* These have a TIFF's signature. */
static const char CAMERA_RAW[] = "3fr arw cr2 dcr dng erf iiq kdc mef mos nef nrw pef sr2 srf srw";

/* A picture's name is enough, so that a damaged one is reported. Otherwise its content decides. */
static bool is_picture(const char *path)
{
    const char *name = path_name(path), *extension = path_extension(path);
    if (strncmp(name, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0 ||
        is_among_words(extension, CAMERA_RAW))
        return false;
    const codec *format = *name == '.' ? NULL : codec_by_extension(extension);
    if (!format && (format = input_peek_format(path)) == &tga_codec)
        return is_among_words(extension, tga_codec.extensions); /* too much else looks like one */
    return format && !format->is_video;
}

static bool is_avoided(const walk *self, const struct stat *folder)
{
    struct stat avoided;
    return self->avoided && stat(self->avoided, &avoided) == 0 &&
           avoided.st_dev == folder->st_dev && avoided.st_ino == folder->st_ino;
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool visit_children(const walk *self, const char *folder, size_t root_length,
                           srcnn_error *error);

// NOLINTNEXTLINE(misc-no-recursion): as deep as a path can be long
static bool visit(const walk *self, const char *path, size_t root_length, srcnn_error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return self->found(self->context, path, path + root_length, error);
    if (S_ISDIR(status.st_mode))
        return !self->recursive || is_avoided(self, &status) ||
               visit_children(self, path, root_length, error);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !is_picture(path))
        return true;
    return self->found(self->context, path, path + root_length, error);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool visit_children(const walk *self, const char *folder, size_t root_length,
                           srcnn_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_child, alphasort);
    bool sound = count >= 0 || self->found(self->context, folder, path_name(folder), error);
    for (int i = 0; i < count; i++) {
        char *path = sound ? path_join(folder, entries[i]->d_name, error) : NULL;
        sound = path && visit(self, path, root_length, error);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return sound;
}

bool walk_folder(const walk *self, const char *root, srcnn_error *error)
{
    return visit_children(self, root, strlen(root) + (*path_name(root) != '\0'), error);
}
