#pragma once

#include "base/error.h"

/* A built-in model, or else a model file. An unknown name is an ARGUMENT error. */
srcnn_model *load_model(const char *name_or_path, srcnn_error *error);
