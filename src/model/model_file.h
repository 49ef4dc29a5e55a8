/* Model files (docs/model-files.md): what their formats share, and a reader for each. */
#pragma once

#include "model/network.h"
#include "model/safetensors.h"

enum { WARNING_SIZE = 400 };

/* Reads a model file into a zeroed network, which must be freed even if this fails. If the file
 * holds more than is used, and its format allows that, `warning` says so. */
bool network_parse(network *self, const void *bytes, size_t size, char warning[WARNING_SIZE],
                   srcnn_error *error);

/* srcnn/1 and srcnn/2. Each takes out of the file the tensors that it uses. */
bool read_chain(network *self, safetensors *file, srcnn_error *error);
bool read_graph(network *self, safetensors *file, srcnn_error *error);

/* ---- For those two ---- */

bool read_choice(const safetensors *file, const char *key, const char *const *choices, int *choice,
                 srcnn_error *error);
bool read_scale(const safetensors *file, int smallest, int *scale, srcnn_error *error);

/* The values of tensor `name`.`part`, one for each channel, for free(); or NULL. */
float *read_channels(safetensors *file, const char *name, const char *part, int channels,
                     srcnn_error *error);

/* Gives a convolution that has its inputs the shape and values of `name`.weight and .bias. */
bool read_convolution(node *conv, safetensors *file, const char *name, srcnn_error *error);
