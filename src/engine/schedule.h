/* A network as steps that an engine only has to run in order. Every rewrite is made here, and
 * each value's margin, lifetime and buffer are settled.
 *
 * A step is a convolution of one operand, or is elementwise. It yields its value for a tile's
 * cells and a margin around them, stored from the corner of that margin on. */
#pragma once

#include "model/network.h"

typedef enum step_method {
    DIRECT,
    WINOGRAD, /* see winograd.h */
    GATHER,   /* takes channel i at place i of the kernel, and has no weights */
} step_method;

typedef struct step {
    node node; /* whose operands are steps */
    step_method method;
    bool is_tail; /* a 1x1 convolution that runs with the step before, whose value is not stored */
    int margin;
    bool zeroed;     /* beyond the picture's edges, for the kernels that read it */
    int last_reader; /* 0 for the output */
    int buffer;      /* shared by values whose lives do not overlap; 0 is the input's alone */
    float *storage;  /* the weights and constants that are not the network's own */
} step;

typedef struct schedule {
    int count;
    step *steps; /* first the input, and last the output */
    int buffer_count;
    int *buffer_channels; /* of the widest value in each */
} schedule;

/* What an engine can run. */
typedef struct rewrites {
    bool winograd;
    int largest_gather; /* the side of its kernel */
    int widest_tail;    /* in channels, from its head's input to its own output */
} rewrites;

/* Fills a zeroed schedule, which must be freed even if this fails. It borrows the network's
 * weights, but may be freed after the network is. */
bool schedule_make(schedule *self, const network *net, rewrites allowed, srcnn_error *error);

void schedule_free(schedule *self);

static inline const step *schedule_output(const schedule *self)
{
    return &self->steps[self->count - 1];
}

static inline const step *operand_of(const schedule *self, const step *reader, int index)
{
    return &self->steps[reader->node.operands[index]];
}

/* NULL if it has none. */
static inline const step *tail_of(const schedule *self, const step *head)
{
    return head != schedule_output(self) && head[1].is_tail ? head + 1 : NULL;
}

/* How far right and down in an operand the reader's first pixel finds its first tap. */
static inline int operand_offset(const step *reader, const step *operand)
{
    return operand->margin - reader->margin - reader->node.kernel / 2;
}

/* The channels of the widest buffer, and of all together. */
int schedule_widest(const schedule *self);
int schedule_channels(const schedule *self);
