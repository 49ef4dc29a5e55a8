#include "cli/upscale/verifier.h"

#include "base/system.h"
#include "image/metrics.h"

#include <math.h>

srcnn_backend checker_of(srcnn_backend checked)
{
    return checked == SRCNN_BACKEND_CPU ? SRCNN_BACKEND_REFERENCE : SRCNN_BACKEND_CPU;
}

bool verifier_start(verifier *self, const srcnn_upscaler *checked, int threads,
                    const srcnn_request *request, srcnn_error *error)
{
    self->checked = srcnn_get_info(checked)->backend;
    srcnn_options options = {
        .size = sizeof options, .backend = checker_of(self->checked), .threads = threads};
    if (!self->upscaler && !(self->upscaler = srcnn_open(&options, error)))
        return false;
    srcnn_end(self->stream);
    self->stream = srcnn_begin(self->upscaler, request, error);
    return self->stream != NULL;
}

bool verifier_check(verifier *self, const order *served, int spare_bits, srcnn_error *error)
{
    srcnn_image expected = served->band;
    double start = clock_seconds();
    if (!image_place(&expected, &self->band, error) || !srcnn_read(self->stream, &expected, error))
        return false;
    verification *found = &self->found;
    found->checker = checker_of(self->checked);
    found->checker_seconds += clock_seconds() - start;
    found->engine_seconds += served->seconds;

    difference apart = {0};
    difference_add(&apart, &served->band, &expected);
    found->largest = fmax(found->largest, ldexp(difference_largest(&apart), spare_bits));
    return found->largest <= 1 ||
           FAIL(error, SRCNN_ERROR_DEVICE, "--verify failed: %s and %s differ by %.3g levels; %s",
                srcnn_backend_name(served->backend), srcnn_backend_name(found->checker),
                found->largest,
                found->checker == SRCNN_BACKEND_CPU ? "use --cpu, or update the graphics driver"
                                                    : "use --backend reference");
}

void verifier_finish(verifier *self, verification *total)
{
    if (self->found.checker != SRCNN_BACKEND_AUTO)
        *total =
            (verification){.checker = self->found.checker,
                           .largest = fmax(total->largest, self->found.largest),
                           .engine_seconds = total->engine_seconds + self->found.engine_seconds,
                           .checker_seconds = total->checker_seconds + self->found.checker_seconds};
    srcnn_end(self->stream);
    srcnn_close(self->upscaler);
    buffer_free(&self->band);
}
