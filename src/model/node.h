/* One operation of a network, which yields one value: a map for each of its channels. */
#pragma once

#include "base/error.h"

#include <float.h>
#include <math.h>

enum { MAX_CHANNELS = 256, MAX_KERNEL = 15, MAX_OPERANDS = 8 };

typedef enum operation { TAKE_INPUT, CONVOLVE, ADD, MULTIPLY } operation;

typedef enum curve { NO_CURVE, SIGMOID, SILU, TANH } curve;

/* What becomes of a node's result. Every activation is some of these three, in this order. */
typedef struct ending {
    float *slopes; /* a factor for each channel's negative values; may be NULL */
    float low, high;
    curve curve;
} ending;

#define NO_ENDING ((ending){.low = -FLT_MAX, .high = FLT_MAX})
#define RELU_ENDING ((ending){.low = 0, .high = FLT_MAX})

static inline bool is_lower_bound(const ending *self, float low)
{
    return !self->slopes && self->low == low && self->high == FLT_MAX && self->curve == NO_CURVE;
}

static inline bool is_linear(const ending *self)
{
    return is_lower_bound(self, -FLT_MAX);
}

static inline bool is_relu(const ending *self)
{
    return is_lower_bound(self, 0);
}

static inline double after_ending(const ending *self, int channel, double x)
{
    if (self->slopes && x < 0)
        x *= self->slopes[channel];
    x = fmin(fmax(x, self->low), self->high);
    switch (self->curve) {
    case SIGMOID:
        return 1 / (1 + exp(-x));
    case SILU:
        return x / (1 + exp(-x));
    case TANH:
        return tanh(x);
    default:
        return x;
    }
}

typedef struct node {
    operation op;
    int operand_count;
    int operands[MAX_OPERANDS]; /* earlier nodes; a convolution joins their channels */
    int inputs, outputs;        /* channels */
    int kernel;                 /* 1 unless it convolves */
    float *weights;             /* (outputs, inputs, kernel, kernel) */
    float *constants;           /* for each output: its bias, or the operand that is missing */
    ending ending;
} node;

static inline size_t node_weight_count(const node *self)
{
    return self->op == CONVOLVE ? (size_t)self->outputs * self->inputs * self->kernel * self->kernel
                                : 0;
}

static inline float node_weight(const node *self, int output, int input, int y, int x)
{
    return self->weights[((output * self->inputs + input) * self->kernel + y) * self->kernel + x];
}

/* A convolution of one operand, with no ending and no weights yet. */
static inline node convolution_of(int operand, int inputs, int outputs, int kernel)
{
    return (node){.op = CONVOLVE,
                  .operand_count = 1,
                  .operands = {operand},
                  .inputs = inputs,
                  .outputs = outputs,
                  .kernel = kernel,
                  .ending = NO_ENDING};
}

/* Each fills `self`, which must be freed even if that fails. */
bool node_copy(node *self, const node *original, srcnn_error *error);
bool node_identity(node *self, int operand, int channels, srcnn_error *error);

void node_free(node *self);
