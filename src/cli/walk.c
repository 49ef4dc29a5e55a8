#include "cli/walk.h"

#include "base/text.h"
#include "io/codec.h"
#include "io/files/os.h"
#include "io/files/output.h"
#include "io/files/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* These have a TIFF's signature. */
static const char CAMERA_RAW[] = "3fr arw cr2 dcr dng erf iiq kdc mef mos nef nrw pef sr2 srf srw";

/* A picture's name is enough, so that a damaged one is reported. Otherwise its content decides.
 * A video goes by its name alone, since files of sound look the same. */
static bool is_picture(const walk *self, const char *path)
{
    const char *name = path_name(path), *extension = path_extension(path);
    if (strncmp(name, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0 ||
        is_among_words(extension, CAMERA_RAW))
        return false;
    const codec *format = *name == '.' ? NULL : input_named_format(path);
    if (format && codec_holds(format, VIDEO))
        return self->videos;
    if (!format && (format = input_peek_format(path)) == &tga_codec)
        return is_among_words(extension, tga_codec.extensions); /* too much else looks like one */
    return format && codec_holds(format, STILL);
}

static bool is_avoided(const walk *self, file_status folder)
{
    return self->avoided && is_same_file(os_status(self->avoided), folder);
}

/* Appends the path of each entry, for free(). */
static bool list_children(DIR *entries, const char *folder, buffer *paths, srcnn_error *error)
{
    for (const struct dirent *entry; errno = 0, (entry = readdir(entries));) {
        if (is_among_words(entry->d_name, ". .."))
            continue;
        char *path = path_join(folder, entry->d_name, error);
        if (!path || !buffer_append(paths, &path, sizeof path, error)) {
            free(path);
            return false;
        }
    }
    return errno == 0 || fail_errno(error, folder);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool visit_children(const walk *self, const char *folder, size_t root_length,
                           srcnn_error *error);

// NOLINTNEXTLINE(misc-no-recursion): as deep as a path can be long
static bool visit(const walk *self, const char *path, size_t root_length, srcnn_error *error)
{
    file_status status = os_status(path);
    if (status.kind == FILE_FOLDER)
        return !self->recursive || os_is_link(path) || is_avoided(self, status) ||
               visit_children(self, path, root_length, error);
    bool is_unreachable = status.kind == FILE_MISSING && !os_is_link(path);
    if (is_unreachable || (status.kind == FILE_REGULAR && is_picture(self, path)))
        return self->found(self->context, path, path + root_length, error);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool visit_children(const walk *self, const char *folder, size_t root_length,
                           srcnn_error *error)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return self->found(self->context, folder, path_name(folder), error);
    buffer children = {0};
    bool sound = list_children(entries, folder, &children, error);
    closedir(entries);
    char **paths = (char **)children.data;
    size_t count = children.size / sizeof *paths;
    if (count > 0)
        qsort(paths, count, sizeof *paths, by_text);
    for (size_t i = 0; i < count; i++) {
        sound = sound && visit(self, paths[i], root_length, error);
        free(paths[i]);
    }
    buffer_free(&children);
    return sound;
}

bool walk_folder(const walk *self, const char *root, srcnn_error *error)
{
    return visit_children(self, root, strlen(root) + (*path_name(root) != '\0'), error);
}
