/* The bytes as EXIF, XMP, Photoshop's resources and a TIFF's tags, through all our edits. */
#include "fuzz.h"

#include "io/metadata/exif.h"
#include "io/metadata/geotiff.h"
#include "io/metadata/ifd.h"
#include "io/metadata/photoshop.h"
#include "io/metadata/xmp.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const reshaping how = {
        .orientation = 6, .stored = {9, 5}, .result = {70000, 300}, .new_resolution = true};
    losses lost = {0};
    metadata meta = {.dpi = resolution_make(300, 72.5, true), .colours_from = COLOURS_CONVERTED};
    require(exif_adopt(&meta, data, size, NULL));
    exif_complete(&meta);
    require(meta.orientation >= 0 && meta.orientation <= 8);
    (void)exif_colour_space(&meta.exif);
    exif_declare_srgb(&meta.exif);
    exif_reshape(&meta.exif, &how, &lost);
    (void)exif_set_resolution(&meta.exif, meta.dpi, NULL);

    require(buffer_append(&meta.xmp, data, size, NULL));
    require(photoshop_sift(&meta.xmp, &meta.extras, &lost, NULL));
    require(xmp_reshape(&meta, &how, &lost, NULL));
    metadata_free(&meta);

    FILE *tiff = file_with(data, size);
    size_t first_page = ifd_first(&(buffer){(uint8_t *)data, size}).at;
    if (exif_from_tiff(tiff, first_page, &meta, NULL)) {
        exif_reshape(&meta.exif, &how, &lost);
        geotiff_reshape(&meta.extras, &how);
    }
    fclose(tiff);
    metadata_free(&meta);
    return 0;
}
