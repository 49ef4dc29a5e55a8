/* The bytes as EXIF and as XMP, through every edit that we make to those. */
#include "fuzz.h"

#include "io/metadata/exif.h"
#include "io/metadata/xmp.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    metadata meta = {0};
    require(exif_adopt(&meta, data, size, NULL));
    exif_complete(&meta);
    require(meta.orientation >= 0 && meta.orientation <= 8);
    exif_update(&meta.exif, 70000, 300);
    (void)exif_set_resolution(&meta.exif, resolution_make(300, 72.5, true), NULL);

    require(buffer_append(&meta.xmp, data, size, NULL) && xmp_set_upright(&meta.xmp, NULL) &&
            xmp_update(&meta.xmp, 70000, 300, NULL));

    buffer gathered = {0};
    FILE *tiff = file_with(data, size);
    if (exif_from_tiff(tiff, &gathered, NULL))
        exif_update(&gathered, 1, 1);
    fclose(tiff);
    buffer_free(&gathered);
    metadata_free(&meta);
    return 0;
}
