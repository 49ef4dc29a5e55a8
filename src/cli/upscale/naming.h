/* The rules for outputs' names. Functions that return `char *` allocate it, or return NULL. */
#pragma once

#include "cli/settings.h"

/* Whether -o names one file, and not a folder. */
bool output_is_one_file(const settings *given);

/* Whether the name ends as a picture, video, document or archive would. */
bool has_known_extension(const char *path);

/* What a result's name starts with: IMG_1, or IMG_1.heic. */
typedef enum stem { BARE_STEM, WITH_EXTENSION } stem;

/* Whether the input is of a kind that often lies beside a converted copy, which then has the first
 * right to the output's name. */
bool may_keep_extension(const char *input, const char *output);

/* NAME_x3.EXT, beside the input. */
char *name_beside(const settings *given, const char *input, stem kind, srcnn_error *error);

/* FOLDER_x3, beside the folder. */
char *folder_beside(const settings *given, const char *folder, srcnn_error *error);

/* The input's `relative` name under `folder`, with a new extension only if the format changes. */
char *name_inside(const settings *given, const char *folder, const char *input,
                  const char *relative, stem kind, srcnn_error *error);

/* The format to write `output` in, for a picture that came as `source`. */
const codec *output_format(const settings *given, const char *output, const codec *source);

/* The same for a derived name, which may have a video's extension only because a picture had. */
const codec *derived_format(const settings *given, const char *output, const codec *source);
