/* One node of a srcnn/2 file. */
#pragma once

#include "model/network.h"
#include "model/safetensors.h"

typedef struct graph_reader {
    network *net;
    safetensors *file;
    const char *names[MAX_NODES + IMPLIED_NODES]; /* NULL for a node that the file cannot name */
} graph_reader;

/* Appends the node that an entry of the graph's array describes. */
bool read_node(graph_reader *self, const struct cJSON *entry, srcnn_error *error);
