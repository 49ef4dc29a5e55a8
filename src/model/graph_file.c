/* The srcnn/2 format: a graph, whose nodes the metadata lists as JSON. */
#include "base/numbers.h"
#include "model/graph_nodes.h"
#include "model/json.h"
#include "model/model_file.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LIVE_CHANNELS = 2048 };

static bool is_free_text(const char *key)
{
    return strcmp(key, "about") == 0 || strncmp(key, "about.", strlen("about.")) == 0;
}

static bool read_metadata(network *self, const safetensors *file, srcnn_error *error)
{
    static const char *const keys[] = {"format", "scale", "input", "reads",
                                       "border", "base",  "graph", NULL};
    static const char *const inputs[] = {"luma", "rgb", NULL};
    static const char *const sizes[] = {"source", "enlarged", NULL};
    static const char *const borders[] = {"repeat", "zero", NULL};
    static const char *const bases[] = {[NO_BASE] = "none",
                                        [NEAREST_BASE] = "nearest",
                                        [BILINEAR_BASE] = "bilinear",
                                        [BICUBIC_BASE] = "bicubic",
                                        NULL};
    for (const cJSON *member = file->metadata->child; member; member = member->next)
        if (!is_free_text(member->string) &&
            !json_check_member(file->metadata, "the metadata", member, keys, error))
            return false;
    int is_rgb, is_enlarged, is_zero, base;
    if (!read_scale(file, 1, &self->scale, error) ||
        !read_choice(file, "input", inputs, &is_rgb, error) ||
        !read_choice(file, "reads", sizes, &is_enlarged, error) ||
        !read_choice(file, "border", borders, &is_zero, error) ||
        !read_choice(file, "base", bases, &base, error))
        return false;
    network_start(self, is_rgb ? 3 : 1);
    self->reads_enlarged = is_enlarged;
    self->zero_border = is_zero;
    self->base = (base_kind)base;
    return true;
}

/* The input's gain and offset become a node, so that engines need not know of them. */
static bool read_input_levels(network *self, safetensors *file, srcnn_error *error)
{
    bool has_gain = safetensors_has(file, "input.gain");
    bool has_offset = safetensors_has(file, "input.offset");
    if (!has_gain && !has_offset)
        return true;
    int colours = network_colours(self);
    node *levels = &self->nodes[self->node_count++];
    if (!node_identity(levels, 0, colours, error))
        return false;
    if (has_gain) {
        float *gains = read_channels(file, "input", "gain", colours, error);
        if (!gains)
            return false;
        for (int i = 0; i < colours; i++)
            levels->weights[i * colours + i] = gains[i];
        free(gains);
    }
    if (has_offset) {
        free(levels->constants);
        levels->constants = read_channels(file, "input", "offset", colours, error);
    }
    return levels->constants != NULL;
}

/* Every value must be read, and only so many may wait for their readers at once. */
static bool check_lifetimes(const graph_reader *reader, srcnn_error *error)
{
    const network *net = reader->net;
    int last_readers[COUNT_OF(net->nodes)] = {0};
    for (int i = 1; i < net->node_count; i++)
        for (int j = 0; j < net->nodes[i].operand_count; j++)
            last_readers[net->nodes[i].operands[j]] = i;

    for (int i = 1; i < net->node_count; i++) {
        if (last_readers[i] == 0 && i < net->node_count - 1)
            return FAIL_DATA(error, "nothing reads node %s; only the last node is the output",
                             reader->names[i]);
        int alive = net->nodes[i].outputs;
        for (int earlier = 0; earlier < i; earlier++)
            alive += last_readers[earlier] >= i ? net->nodes[earlier].outputs : 0;
        if (alive > MAX_LIVE_CHANNELS)
            return FAIL(error, SRCNN_ERROR_LIMIT,
                        "%d channels are alive at node %s; the limit is %d", alive,
                        reader->names[i], MAX_LIVE_CHANNELS);
    }
    return true;
}

static bool read_nodes(network *self, safetensors *file, const cJSON *list, srcnn_error *error)
{
    int count = list && cJSON_IsArray(list) ? cJSON_GetArraySize(list) : 0;
    if (count == 0)
        return FAIL_DATA(error, "the metadata needs a \"graph\": a JSON array of nodes, as text");
    if (count > MAX_NODES)
        return FAIL(error, SRCNN_ERROR_LIMIT, "%d nodes; the limit is %d", count, MAX_NODES);
    graph_reader reader = {.net = self, .file = file};
    reader.names[self->node_count - 1] = "input";
    for (const cJSON *entry = list->child; entry; entry = entry->next)
        if (!read_node(&reader, entry, error))
            return false;
    return check_lifetimes(&reader, error) &&
           network_finish(self, reader.names[self->node_count - 1], error);
}

bool read_graph(network *self, safetensors *file, srcnn_error *error)
{
    file->forbids_overlap = true;
    if (!read_metadata(self, file, error) || !read_input_levels(self, file, error))
        return false;
    const char *text = safetensors_metadata(file, "graph");
    cJSON *list = text ? json_parse(text, strlen(text), true) : NULL;
    bool done = read_nodes(self, file, list, error);
    cJSON_Delete(list);
    return done;
}
