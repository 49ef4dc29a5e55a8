#include "engine/schedule.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS_PER_OPERAND = 3 }; /* shares, a gather and a sum */

/* With few channels, mixing the rows costs more than it saves. */
static bool winograd_pays(const node *conv)
{
    return conv->kernel == 3 && conv->inputs >= 8 && conv->outputs >= 8;
}

/* Engines compute four outputs at a time, so a single one would leave most of them idle. */
static bool gathering_pays(const node *conv)
{
    return conv->outputs == 1 && conv->kernel > 1 && conv->inputs > 4;
}

static step *append(schedule *self, node work)
{
    step *added = &self->steps[self->count++];
    added->node = work;
    return added;
}

/* Appends a convolution with zeroed weights and biases of its own, or returns NULL. */
static node *append_blank(schedule *self, node conv, srcnn_error *error)
{
    step *added = append(self, conv);
    added->storage = allocate(node_weight_count(&conv) + conv.outputs, sizeof(float), error);
    if (!added->storage)
        return NULL;
    added->node.weights = added->storage;
    added->node.constants = added->storage + node_weight_count(&conv);
    return &added->node;
}

/* Turns the last step, a convolution with one output, into two. A 1x1 convolution finds the share
 * that a pixel gives at each place of the kernel, as a channel apiece, and a gather adds those. */
static bool split_into_shares(schedule *self, srcnn_error *error)
{
    step whole = self->steps[--self->count];
    int inputs = whole.node.inputs, places = whole.node.kernel * whole.node.kernel;
    node *shares =
        append_blank(self, convolution_of(whole.node.operands[0], inputs, places, 1), error);
    for (int place = 0; shares && place < places; place++)
        for (int input = 0; input < inputs; input++)
            shares->weights[place * inputs + input] = whole.node.weights[input * places + place];

    whole.method = GATHER;
    whole.node.operands[0] = self->count - 1;
    whole.node.inputs = places;
    whole.node.weights = NULL;
    self->steps[self->count++] = whole;
    return shares != NULL;
}

static bool rewrite_last(schedule *self, rewrites allowed, srcnn_error *error)
{
    step *last = &self->steps[self->count - 1];
    if (gathering_pays(&last->node) && last->node.kernel <= allowed.largest_gather)
        return split_into_shares(self, error);
    if (winograd_pays(&last->node) && allowed.winograd)
        last->method = WINOGRAD;
    return true;
}

/* The part of a convolution that reads one operand, whose channels start at `first_input`. */
static bool append_part(schedule *self, const node *whole, int operand, int first_input,
                        srcnn_error *error)
{
    int inputs = self->steps[operand].node.outputs;
    node *part =
        append_blank(self, convolution_of(operand, inputs, whole->outputs, whole->kernel), error);
    size_t places = (size_t)whole->kernel * whole->kernel;
    for (size_t output = 0; part && output < (size_t)whole->outputs; output++) {
        memcpy(part->weights + output * inputs * places,
               whole->weights + (output * whole->inputs + first_input) * places,
               inputs * places * sizeof(float));
        part->constants[output] = first_input == 0 ? whole->constants[output] : 0;
    }
    return part != NULL;
}

/* A convolution of several values joined is the sum of one for each. */
static bool append_joined(schedule *self, const node *conv, rewrites allowed, srcnn_error *error)
{
    for (int i = 0, first_input = 0; i < conv->operand_count; i++) {
        int sum_so_far = self->count - 1;
        if (!append_part(self, conv, conv->operands[i], first_input, error) ||
            !rewrite_last(self, allowed, error))
            return false;
        first_input += self->steps[conv->operands[i]].node.outputs;
        if (i > 0)
            append(self, (node){.op = ADD,
                                .operand_count = 2,
                                .operands = {sum_so_far, self->count - 1},
                                .outputs = conv->outputs,
                                .kernel = 1,
                                .ending = NO_ENDING});
    }
    self->steps[self->count - 1].node.ending = conv->ending;
    return true;
}

static bool append_nodes(schedule *self, const network *net, rewrites allowed, srcnn_error *error)
{
    int step_for_node[COUNT_OF(net->nodes)];
    for (int i = 0; i < net->node_count; i++) {
        node work = net->nodes[i];
        for (int j = 0; j < work.operand_count; j++)
            work.operands[j] = step_for_node[work.operands[j]];
        if (work.op == CONVOLVE && work.operand_count > 1) {
            if (!append_joined(self, &work, allowed, error))
                return false;
        } else {
            append(self, work);
            if (!rewrite_last(self, allowed, error))
                return false;
        }
        step_for_node[i] = self->count - 1;
    }
    return true;
}

/* From the output back, each step asks of its operands what it needs. */
static void settle_needs(schedule *self, bool zero_border)
{
    for (int i = self->count - 1; i > 0; i--) {
        const step *reader = &self->steps[i];
        for (int j = 0; j < reader->node.operand_count; j++) {
            step *operand = &self->steps[reader->node.operands[j]];
            operand->margin = max_int(operand->margin, reader->margin + reader->node.kernel / 2);
            operand->zeroed |= zero_border && reader->node.kernel > 1;
            operand->last_reader = max_int(operand->last_reader, i);
        }
    }
}

static bool end_alike(const ending *a, const ending *b)
{
    return a->low == b->low && a->high == b->high && a->curve == b->curve &&
           !a->slopes == !b->slopes;
}

static bool can_be_tail(const schedule *self, int index, int widest)
{
    const step *head = &self->steps[index - 1];
    const node *tail = &self->steps[index].node;
    int channels = max_int(head->node.inputs, max_int(tail->inputs, tail->outputs));
    return head->node.op == CONVOLVE && !head->is_tail && head->last_reader == index &&
           tail->op == CONVOLVE && tail->kernel == 1 && channels <= widest &&
           end_alike(&head->node.ending, &tail->ending);
}

/* A tail is written while its head's operand is still being read. */
static void find_tails(schedule *self, int widest)
{
    for (int i = 2; i < self->count; i++) {
        if (!can_be_tail(self, i, widest))
            continue;
        self->steps[i].is_tail = true;
        step *operand = &self->steps[self->steps[i - 1].node.operands[0]];
        operand->last_reader = max_int(operand->last_reader, i);
    }
}

static bool assign_buffers(schedule *self, srcnn_error *error)
{
    int *busy_until = allocate((size_t)self->count, sizeof(int), error);
    if (!busy_until)
        return false;
    for (int i = 0; i < self->count; i++) {
        step *next = &self->steps[i];
        if (tail_of(self, next))
            continue;
        int index = min_int(i, 1);
        while (index < self->buffer_count && busy_until[index] >= i)
            index++;
        next->buffer = index;
        busy_until[index] = next->last_reader;
        self->buffer_count = max_int(self->buffer_count, index + 1);
        self->buffer_channels[index] = max_int(self->buffer_channels[index], next->node.outputs);
    }
    free(busy_until);
    return true;
}

bool schedule_make(schedule *self, const network *net, rewrites allowed, srcnn_error *error)
{
    size_t most_steps = 1;
    for (int i = 0; i < net->node_count; i++)
        most_steps += (size_t)MOST_STEPS_PER_OPERAND * net->nodes[i].operand_count;
    self->steps = allocate(most_steps, sizeof(step), error);
    self->buffer_channels = allocate(most_steps, sizeof(int), error);
    if (!self->steps || !self->buffer_channels || !append_nodes(self, net, allowed, error))
        return false;
    settle_needs(self, net->zero_border);
    find_tails(self, allowed.widest_tail);
    return assign_buffers(self, error);
}

void schedule_free(schedule *self)
{
    for (int i = 0; i < self->count; i++)
        free(self->steps[i].storage);
    free(self->steps);
    free(self->buffer_channels);
}

int schedule_widest(const schedule *self)
{
    int widest = 0;
    for (int i = 0; i < self->buffer_count; i++)
        widest = max_int(widest, self->buffer_channels[i]);
    return widest;
}

int schedule_channels(const schedule *self)
{
    int total = 0;
    for (int i = 0; i < self->buffer_count; i++)
        total += self->buffer_channels[i];
    return total;
}
