#include "api/checks.h"

bool check_size(int width, int height, const char *role, srcnn_error *error)
{
    if (width < 1 || height < 1)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the %s is empty: %dx%d", role, width, height);
    return (width <= SRCNN_MAX_SIDE && height <= SRCNN_MAX_SIDE) ||
           FAIL(error, SRCNN_ERROR_LIMIT, "the %s is %dx%d; the limit is %d pixels a side", role,
                width, height, SRCNN_MAX_SIDE);
}

bool check_image(const srcnn_image *image, const char *role, srcnn_error *error)
{
    if (!image || !image->pixels)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the %s has no pixels", role);
    if (!check_size(image->width, image->height, role, error))
        return false;
    if (image->channels < 1 || image->channels > 4 || (unsigned)image->sample > SRCNN_F32)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the %s has an unknown pixel format", role);
    if (image->stride < row_bytes(image))
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the %s's stride is less than a row", role);
    return ((uintptr_t)image->pixels | image->stride) % sample_bytes(image->sample) == 0 ||
           FAIL(error, SRCNN_ERROR_ARGUMENT, "the %s is not aligned to its samples", role);
}
