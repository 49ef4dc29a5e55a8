#include "engine/vulkan/weights.h"

enum { ALIGNMENT = 256 }; /* the most that a driver may ask for */

stored_weights *weights_append(buffer *packed, size_t halves, srcnn_error *error)
{
    size_t start = packed->size, size = sizeof(stored_weights) + halves * sizeof(uint16_t);
    if (!buffer_append_zeros(packed, (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, error))
        return NULL;
    return (stored_weights *)(packed->data + start);
}
