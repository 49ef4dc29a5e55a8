/* How coarsely a lossy WebP was quantised, which libwebp does not tell. The header's fields are in
 * RFC 6386. */
#include "base/numbers.h"
#include "io/codecs/webp_file.h"

#include <math.h>

enum { PLAIN_BYTES = 10, SEGMENTS = 4 };

/* VP8's arithmetic decoder, for even odds alone. */
typedef struct bit_reader {
    const uint8_t *bytes;
    size_t size, next_bit;
    unsigned value, range;
} bit_reader;

static void shift_in(bit_reader *self)
{
    size_t at = self->next_bit++;
    self->value =
        self->value << 1 | (at / 8 < self->size && self->bytes[at / 8] >> (7 - at % 8) & 1);
}

static int read_bits(bit_reader *self, int count)
{
    int number = 0;
    while (count-- > 0) {
        unsigned split = (self->range + 1) / 2;
        bool bit = self->value >= split;
        self->value -= bit ? split : 0;
        for (self->range = bit ? self->range - split : split; self->range < 128; self->range *= 2)
            shift_in(self);
        number = number << 1 | bit;
    }
    return number;
}

static bool read_flag(bit_reader *self)
{
    return read_bits(self, 1);
}

/* The sum of `count` signed numbers, each of which may be absent. */
static int sum_optional(bit_reader *self, int count, int bits)
{
    int sum = 0;
    while (count-- > 0) {
        if (read_flag(self)) {
            int size = read_bits(self, bits);
            sum += read_flag(self) ? -size : size;
        }
    }
    return sum;
}

typedef struct segments {
    bool are_absolute; /* else their quantisers are added to the frame's */
    double mean_quantiser;
} segments;

static segments read_segments(bit_reader *bits)
{
    segments found = {0};
    bool has_map = read_flag(bits);
    bool has_values = read_flag(bits);
    if (has_values) {
        found.are_absolute = read_flag(bits);
        found.mean_quantiser = (double)sum_optional(bits, SEGMENTS, 7) / SEGMENTS;
        sum_optional(bits, SEGMENTS, 6); /* their loop filters */
    }
    for (int i = 0; has_map && i < SEGMENTS - 1; i++)
        if (read_flag(bits))
            read_bits(bits, 8); /* a probability */
    return found;
}

static double mean_quantiser(bit_reader *bits)
{
    read_bits(bits, 2); /* colour space and clamping */
    segments parts = {0};
    if (read_flag(bits))
        parts = read_segments(bits);
    read_bits(bits, 10); /* the loop filter */
    bool adjusts_filter = read_flag(bits);
    bool states_adjustments = adjusts_filter && read_flag(bits);
    if (states_adjustments)
        sum_optional(bits, 8, 6);
    read_bits(bits, 2); /* partitions */
    return parts.mean_quantiser + (parts.are_absolute ? 0 : read_bits(bits, 7));
}

int vp8_jpeg_quality(const uint8_t *frame, size_t size)
{
    bit_reader bits = {
        .bytes = frame, .size = size, .next_bit = (size_t)8 * PLAIN_BYTES, .range = 255};
    for (int i = 0; i < 8; i++)
        shift_in(&bits);
    /* A line through the measurements in docs/models.md. */
    return clamp_int((int)lround(98 - 0.45 * mean_quantiser(&bits)), 1, 100);
}
