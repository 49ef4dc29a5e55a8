/* Winograd's F(2, 3) makes two rows of a 3x3 convolution from four rows of input, a to d, with
 * four lines of products for six. The lines take a - c, b + c, c - b and b - d. The upper row is
 * then lines 0 + 1 + 2, and the lower 1 - 2 - 3. */
#pragma once

#include "model/node.h"

enum { PAIR_LINES = 4, PAIR_BIAS_LINE = 1 };

static inline float line_weight(int line, const float three[3])
{
    if (line == 0)
        return three[0];
    if (line == 3)
        return three[2];
    return (three[0] + (line == 1 ? three[1] : -three[1]) + three[2]) / 2;
}

static inline float pair_weight(const node *self, int output, int input, int line, int x)
{
    float column[3];
    for (int y = 0; y < 3; y++)
        column[y] = node_weight(self, output, input, y, x);
    return line_weight(line, column);
}

/* The same along the rows as well: 16 lines make a square of four pixels. */
static inline float square_weight(const node *self, int output, int input, int down, int across)
{
    float row[3];
    for (int x = 0; x < 3; x++)
        row[x] = pair_weight(self, output, input, down, x);
    return line_weight(across, row);
}
