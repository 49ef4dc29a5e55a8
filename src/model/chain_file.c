/* The srcnn/1 format: a chain of convolutions on luma, with ReLU after all but the last. */
#include "base/numbers.h"
#include "model/levels.h"
#include "model/model_file.h"

#include <stdio.h>

enum { MAX_LAYERS = 64 };

static bool read_metadata(network *self, const safetensors *file, bool *studio, srcnn_error *error)
{
    enum { BICUBIC, SHUFFLE, SUBPIXEL };
    enum { FULL, STUDIO };
    static const char *const upsamples[] = {
        [BICUBIC] = "bicubic", [SHUFFLE] = "shuffle", [SUBPIXEL] = "subpixel", NULL};
    static const char *const lumas[] = {[FULL] = "full", [STUDIO] = "studio", NULL};
    int upsample, luma;
    if (!read_scale(file, 2, &self->scale, error) ||
        !read_choice(file, "upsample", upsamples, &upsample, error) ||
        !read_choice(file, "luma", lumas, &luma, error))
        return false;
    self->reads_enlarged = upsample == BICUBIC;
    self->base = upsample == SHUFFLE ? BICUBIC_BASE : NO_BASE;
    *studio = luma == STUDIO;
    return true;
}

static bool read_layers(network *self, safetensors *file, srcnn_error *error)
{
    /* Counting every weight makes a stray layer, which we would not run, an error. */
    int count = max_int(1, safetensors_count(file, ".weight"));
    if (count > MAX_LAYERS)
        return FAIL(error, SRCNN_ERROR_LIMIT, "%d layers; the limit is %d", count, MAX_LAYERS);
    for (int number = 1; number <= count; number++) {
        char name[32];
        snprintf(name, sizeof name, "conv%d", number);
        node *layer = &self->nodes[self->node_count++];
        *layer = convolution_of(number - 1, self->nodes[number - 1].outputs, 0, 0);
        if (number < count)
            layer->ending = RELU_ENDING;
        if (!read_convolution(layer, file, name, error))
            return false;
    }
    return true;
}

bool read_chain(network *self, safetensors *file, srcnn_error *error)
{
    network_start(self, 1);
    bool studio = false;
    return read_metadata(self, file, &studio, error) && read_layers(self, file, error) &&
           network_finish(self, "the last layer", error) &&
           (!studio || network_absorb_levels(self, 16.0 / 255, 219.0 / 255, error));
}
