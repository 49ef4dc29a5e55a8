#include "cli/assess/scoring.h"

#include "image/metrics.h"
#include "io/picture_file.h"

#include <math.h>

static bool reduce(const specimen *self, srcnn_upscaler *resizer, picture *to, srcnn_error *error)
{
    to->image = (srcnn_image){.width = self->truth.width / self->scale,
                              .height = self->truth.height / self->scale,
                              .channels = self->truth.channels};
    srcnn_model *bicubic = srcnn_model_builtin("bicubic", error);
    bool done = bicubic && image_place(&to->image, &to->storage, error) &&
                srcnn_upscale(resizer, bicubic, &self->truth, &to->image, error);
    srcnn_model_free(bicubic);
    return done;
}

static bool reduce_through_jpeg(specimen *self, srcnn_upscaler *resizer, int quality,
                                srcnn_error *error)
{
    picture clean = {0};
    bool done = reduce(self, resizer, &clean, error) &&
                picture_through_jpeg(&self->reduced, &clean.image, quality, error);
    picture_free(&clean);
    return done;
}

static bool is_copy_at(const srcnn_image *small, const srcnn_image *original, int scale)
{
    return small->width == original->width / scale && small->height == original->height / scale;
}

int scale_between(const srcnn_image *small, const srcnn_image *original)
{
    int scale = original->width / small->width;
    return scale >= 2 && scale <= SRCNN_MAX_SCALE && is_copy_at(small, original, scale) ? scale : 0;
}

static bool make_opaque(picture *self, srcnn_error *error)
{
    static const float white[3] = {1, 1, 1};
    return !has_alpha(&self->image) ||
           picture_flatten(self, colour_channels(&self->image), white, error);
}

static bool find_reduced(specimen *self, srcnn_upscaler *resizer, int jpeg_quality,
                         srcnn_error *error)
{
    const srcnn_image *given = &self->reduced.image, *truth = &self->truth;
    if (given->pixels && !is_copy_at(given, truth, self->scale))
        return FAIL_DATA(error, "its source is %dx%d, where x%d needs %dx%d", given->width,
                         given->height, self->scale, truth->width / self->scale,
                         truth->height / self->scale);
    if (given->pixels)
        return make_opaque(&self->reduced, error);
    if (jpeg_quality)
        return reduce_through_jpeg(self, resizer, jpeg_quality, error);
    return reduce(self, resizer, &self->reduced, error);
}

bool specimen_prepare(specimen *self, srcnn_upscaler *resizer, int scale, int jpeg_quality,
                      srcnn_error *error)
{
    const srcnn_image *whole = &self->original.image;
    if (whole->width < 3 * scale || whole->height < 3 * scale)
        return FAIL_DATA(error, "%dx%d is too small to score at x%d, which needs %d pixels a side",
                         whole->width, whole->height, scale, 3 * scale);
    if (!make_opaque(&self->original, error))
        return false;
    self->scale = scale;
    self->truth = image_crop(
        whole, (rect){0, 0, whole->width / scale * scale, whole->height / scale * scale});
    if (!find_reduced(self, resizer, jpeg_quality, error))
        return false;
    self->enlarged = (srcnn_image){.width = self->truth.width,
                                   .height = self->truth.height,
                                   .channels = self->reduced.image.channels};
    return image_place(&self->enlarged, &self->enlarged_storage, error);
}

/* The part of an image that is scored, as luma (1 channel) or as RGB (3). */
static bool scored_part(const specimen *self, const srcnn_image *image, int channels,
                        srcnn_image *part, buffer *storage, srcnn_error *error)
{
    int border = self->scale;
    *part = (srcnn_image){.width = image->width - 2 * border,
                          .height = image->height - 2 * border,
                          .channels = channels};
    if (!image_place(part, storage, error))
        return false;
    bool is_grey = self->truth.channels == 1;
    for (int y = 0; y < part->height; y++) {
        for (int x = 0; x < part->width; x++) {
            uint8_t *levels = pixel_at(part, x, y);
            float pixel[3];
            image_load(image, x + border, y + border, 1, pixel);
            double luma = luma_of(pixel, image->channels);
            if (channels == 1)
                levels[0] = (uint8_t)lround(is_grey ? 255 * luma : 16 + 219 * luma);
            for (int c = 0; channels == 3 && c < 3; c++)
                levels[c] = (uint8_t)lroundf(255 * pixel[c % image->channels]);
        }
    }
    return true;
}

/* `similarity` may be NULL. */
static bool measure(specimen *self, int channels, pool *threads, double *psnr, double *similarity,
                    srcnn_error *error)
{
    srcnn_image truth, result;
    if (!scored_part(self, &self->truth, channels, &truth, &self->parts[0], error) ||
        !scored_part(self, &self->enlarged, channels, &result, &self->parts[1], error))
        return false;
    difference apart = {0};
    difference_add(&apart, &truth, &result);
    *psnr = difference_psnr(&apart);
    return !similarity || ssim(&truth, &result, threads, similarity, error);
}

bool specimen_score(specimen *self, pool *threads, score *found, srcnn_error *error)
{
    return measure(self, 3, threads, &found->rgb_psnr, NULL, error) &&
           measure(self, 1, threads, &found->psnr, &found->ssim, error);
}

void specimen_free(specimen *self)
{
    picture_free(&self->original);
    picture_free(&self->reduced);
    buffer_free(&self->enlarged_storage);
    buffer_free(&self->parts[0]);
    buffer_free(&self->parts[1]);
}
