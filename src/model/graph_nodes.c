#include "model/graph_nodes.h"

#include "base/memory.h"
#include "model/json.h"
#include "model/model_file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 48, MAX_JOINED_CHANNELS = 1024 };

typedef enum activation {
    AS_NONE,
    AS_RELU,
    AS_LEAKY_RELU,
    AS_PRELU,
    AS_SIGMOID,
    AS_SILU,
    AS_TANH,
    AS_CLIP
} activation;

typedef struct node_entry {
    const cJSON *json;
    const char *name;
    char title[MAX_NAME_LENGTH + sizeof "node "]; /* for messages */
} node_entry;

static const char *name_of(const cJSON *entry)
{
    return cJSON_GetStringValue(json_member(entry, "name"));
}

static int find_node(const graph_reader *self, const char *name)
{
    for (int i = 0; i < self->net->node_count; i++)
        if (self->names[i] && strcmp(self->names[i], name) == 0)
            return i;
    return -1;
}

static bool read_name(const graph_reader *self, node_entry *entry, srcnn_error *error)
{
    entry->name = name_of(entry->json);
    if (!entry->name || !*entry->name)
        return FAIL_DATA(error, "the node after %s has no \"name\"",
                         self->names[self->net->node_count - 1]);
    if (strlen(entry->name) > MAX_NAME_LENGTH)
        return FAIL(error, SRCNN_ERROR_LIMIT, "the name %.60s is past the limit of %d bytes",
                    entry->name, MAX_NAME_LENGTH);
    snprintf(entry->title, sizeof entry->title, "node %s", entry->name);
    return find_node(self, entry->name) < 0 ||
           FAIL_DATA(error, "the name %s is taken twice", entry->name);
}

static bool fail_missing(const node_entry *entry, const char *wanted, srcnn_error *error)
{
    for (const cJSON *later = entry->json; later; later = later->next)
        if (name_of(later) && strcmp(name_of(later), wanted) == 0)
            return FAIL_DATA(error,
                             "%s reads %.60s, which does not come before it: the graph has a "
                             "cycle, or is out of order",
                             entry->title, wanted);
    return FAIL_DATA(error, "%s reads %.60s, which is missing", entry->title, wanted);
}

static bool read_operands(const graph_reader *self, const node_entry *entry, node *made,
                          srcnn_error *error)
{
    const cJSON *list = json_member(entry->json, "inputs");
    int count = cJSON_IsArray(list) ? cJSON_GetArraySize(list) : 0;
    int most = made->op == CONVOLVE ? MAX_OPERANDS : 2;
    if (count == 0)
        return FAIL_DATA(error, "%s needs \"inputs\": an array of names", entry->title);
    if (count > most)
        return FAIL(error, SRCNN_ERROR_LIMIT, "%s has %d inputs; the limit is %d", entry->title,
                    count, most);
    for (const cJSON *item = list->child; item; item = item->next) {
        if (!cJSON_IsString(item))
            return FAIL_DATA(error, "%s has an input that is not a name", entry->title);
        int operand = find_node(self, item->valuestring);
        if (operand < 0)
            return fail_missing(entry, item->valuestring, error);
        made->operands[made->operand_count++] = operand;
    }
    return true;
}

static bool read_joined(graph_reader *self, const node_entry *entry, node *made, srcnn_error *error)
{
    for (int i = 0; i < made->operand_count; i++)
        made->inputs += self->net->nodes[made->operands[i]].outputs;
    if (made->inputs > MAX_JOINED_CHANNELS)
        return FAIL(error, SRCNN_ERROR_LIMIT, "%s joins %d channels; the limit is %d", entry->title,
                    made->inputs, MAX_JOINED_CHANNELS);
    return read_convolution(made, self->file, entry->name, error);
}

static bool read_elementwise(graph_reader *self, const node_entry *entry, node *made,
                             srcnn_error *error)
{
    made->inputs = made->outputs = self->net->nodes[made->operands[0]].outputs;
    if (made->operand_count == 1) {
        made->constants = read_channels(self->file, entry->name, "constant", made->outputs, error);
        return made->constants != NULL;
    }
    int others = self->net->nodes[made->operands[1]].outputs;
    return others == made->outputs ||
           FAIL_DATA(error, "%s takes %d channels from %s, but %d from %s", entry->title,
                     made->outputs, self->names[made->operands[0]], others,
                     self->names[made->operands[1]]);
}

static bool read_operation(graph_reader *self, const node_entry *entry, node *made,
                           srcnn_error *error)
{
    if (made->op == CONVOLVE)
        return read_joined(self, entry, made, error);
    return read_elementwise(self, entry, made, error);
}

static bool read_number(const node_entry *entry, const char *key, float *number, srcnn_error *error)
{
    double value = cJSON_GetNumberValue(json_member(entry->json, key));
    if (!(fabs(value) <= FLT_MAX))
        return FAIL_DATA(error, "%s needs a finite number as its \"%s\"", entry->title, key);
    *number = (float)value;
    return true;
}

static bool read_leak(const node_entry *entry, node *made, srcnn_error *error)
{
    float slope;
    if (!read_number(entry, "slope", &slope, error))
        return false;
    made->ending.slopes = allocate((size_t)made->outputs, sizeof(float), error);
    for (int i = 0; made->ending.slopes && i < made->outputs; i++)
        made->ending.slopes[i] = slope;
    return made->ending.slopes != NULL;
}

static bool read_clip(const node_entry *entry, ending *end, srcnn_error *error)
{
    return read_number(entry, "low", &end->low, error) &&
           read_number(entry, "high", &end->high, error) &&
           (end->low <= end->high ||
            FAIL_DATA(error, "%s has a \"low\" above its \"high\"", entry->title));
}

static bool read_ending(graph_reader *self, const node_entry *entry, activation kind, node *made,
                        srcnn_error *error)
{
    static const curve curves[AS_CLIP + 1] = {
        [AS_SIGMOID] = SIGMOID, [AS_SILU] = SILU, [AS_TANH] = TANH};
    ending *end = &made->ending;
    *end = kind == AS_RELU ? RELU_ENDING : NO_ENDING;
    end->curve = curves[kind];
    if (kind == AS_LEAKY_RELU)
        return read_leak(entry, made, error);
    if (kind == AS_CLIP)
        return read_clip(entry, end, error);
    if (kind != AS_PRELU)
        return true;
    end->slopes = read_channels(self->file, entry->name, "slope", made->outputs, error);
    return end->slopes != NULL;
}

static bool check_members(const node_entry *entry, activation kind, srcnn_error *error)
{
    enum { COMMON_KEYS = 4 };
    const char *keys[COMMON_KEYS + 3] = {"name", "op", "inputs", "ending"};
    if (kind == AS_LEAKY_RELU)
        keys[COMMON_KEYS] = "slope";
    if (kind == AS_CLIP) {
        keys[COMMON_KEYS] = "low";
        keys[COMMON_KEYS + 1] = "high";
    }
    for (const cJSON *member = entry->json->child; member; member = member->next)
        if (!json_check_member(entry->json, entry->title, member, keys, error))
            return false;
    return true;
}

bool read_node(graph_reader *self, const cJSON *json, srcnn_error *error)
{
    static const char *const operation_names[] = {"conv", "add", "multiply", NULL};
    static const operation operations[] = {CONVOLVE, ADD, MULTIPLY};
    static const char *const activations[] = {
        [AS_NONE] = "none",   [AS_RELU] = "relu",       [AS_LEAKY_RELU] = "leaky_relu",
        [AS_PRELU] = "prelu", [AS_SIGMOID] = "sigmoid", [AS_SILU] = "silu",
        [AS_TANH] = "tanh",   [AS_CLIP] = "clip",       NULL};
    node_entry entry = {.json = json};
    int op, kind = AS_NONE;
    if (!read_name(self, &entry, error) ||
        !json_choice(json, entry.title, "op", operation_names, &op, error) ||
        (json_member(json, "ending") &&
         !json_choice(json, entry.title, "ending", activations, &kind, error)) ||
        !check_members(&entry, (activation)kind, error))
        return false;

    /* Counted before it is filled, so that it is freed in any case; named only afterwards. */
    int index = self->net->node_count++;
    node *made = &self->net->nodes[index];
    *made = (node){.op = operations[op], .kernel = 1};
    if (!read_operands(self, &entry, made, error))
        return false;
    self->names[index] = entry.name;
    return read_operation(self, &entry, made, error) &&
           read_ending(self, &entry, (activation)kind, made, error);
}
