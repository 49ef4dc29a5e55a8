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

bool specimen_prepare(specimen *self, srcnn_upscaler *resizer, int scale, int jpeg_quality,
                      srcnn_error *error)
{
    static const float white[3] = {1, 1, 1};
    const srcnn_image *whole = &self->original.image;
    if (whole->width < 3 * scale || whole->height < 3 * scale)
        return FAIL_DATA(error, "%dx%d is too small to score at x%d, which needs %d pixels a side",
                         whole->width, whole->height, scale, 3 * scale);
    if (has_alpha(whole) && !picture_flatten(&self->original, colour_channels(whole), white, error))
        return false;
    self->scale = scale;
    self->truth = image_crop(
        whole, (rect){0, 0, whole->width / scale * scale, whole->height / scale * scale});
    if (jpeg_quality ? !reduce_through_jpeg(self, resizer, jpeg_quality, error)
                     : !reduce(self, resizer, &self->reduced, error))
        return false;
    self->enlarged = (srcnn_image){.width = self->truth.width,
                                   .height = self->truth.height,
                                   .channels = self->reduced.image.channels};
    return image_place(&self->enlarged, &self->enlarged_storage, error);
}

static bool scored_plane(const specimen *self, const srcnn_image *image, srcnn_image *plane,
                         buffer *storage, srcnn_error *error)
{
    int border = self->scale;
    *plane = (srcnn_image){
        .width = image->width - 2 * border, .height = image->height - 2 * border, .channels = 1};
    if (!image_place(plane, storage, error))
        return false;
    bool is_grey = self->truth.channels == 1;
    for (int y = 0; y < plane->height; y++) {
        uint8_t *levels = pixel_at(plane, 0, y);
        for (int x = 0; x < plane->width; x++) {
            float pixel[3];
            image_load(image, x + border, y + border, 1, pixel);
            double luma = luma_of(pixel, image->channels);
            levels[x] = (uint8_t)lround(is_grey ? 255 * luma : 16 + 219 * luma);
        }
    }
    return true;
}

bool specimen_score(specimen *self, pool *threads, score *found, srcnn_error *error)
{
    srcnn_image truth, result;
    if (!scored_plane(self, &self->truth, &truth, &self->planes[0], error) ||
        !scored_plane(self, &self->enlarged, &result, &self->planes[1], error))
        return false;
    difference apart = {0};
    difference_add(&apart, &truth, &result);
    found->psnr = difference_psnr(&apart);
    return ssim(&truth, &result, threads, &found->ssim, error);
}

void specimen_free(specimen *self)
{
    picture_free(&self->original);
    picture_free(&self->reduced);
    buffer_free(&self->enlarged_storage);
    buffer_free(&self->planes[0]);
    buffer_free(&self->planes[1]);
}
