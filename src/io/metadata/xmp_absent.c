/* For a build without Exempi. */
#include "io/metadata/xmp.h"

bool xmp_edit(metadata *meta, const reshaping *how, losses *lost, srcnn_error *error)
{
    (void)how, (void)error;
    note_loss(lost, "XMP is lost, since it would describe the old picture; "
                    "install libexempi-dev and build srcnn again");
    buffer_free(&meta->xmp);
    return true;
}
