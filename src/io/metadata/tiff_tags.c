#include "io/metadata/tiff_tags.h"

#include "base/numbers.h"

static const struct {
    int first, last;
    tag_kind kind;
} ranges[] = {
    {254, 266, TAG_SETTLED},         /* size, depth, compression */
    {269, 272, TAG_DESCRIPTIVE},     /* name, description, make, model */
    {273, 284, TAG_SETTLED},         /* strips, orientation, resolution */
    {285, 285, TAG_DESCRIPTIVE},     /* the page's name */
    {286, 297, TAG_SETTLED},         /* the page's place and number, options for faxes */
    {305, 306, TAG_DESCRIPTIVE},     /* software, date */
    {315, 316, TAG_DESCRIPTIVE},     /* artist, computer */
    {317, 328, TAG_SETTLED},         /* predictor, primaries, palette, tiles */
    {332, 341, TAG_SETTLED},         /* inks, extra samples, the samples' format */
    {347, 347, TAG_SETTLED},         /* JPEG's tables */
    {512, 532, TAG_SETTLED},         /* the old kind of JPEG, YCbCr */
    {700, 700, TAG_SETTLED},         /* XMP */
    {18246, 18249, TAG_DESCRIPTIVE}, /* Windows' rating */
    {32995, 32998, TAG_SETTLED},     /* SGI's forerunners of 338 and 339 */
    {33432, 33432, TAG_DESCRIPTIVE}, /* copyright */
    {33550, 33550, TAG_GEOGRAPHIC},  /* the size of a pixel */
    {33922, 33922, TAG_GEOGRAPHIC},  /* tie points */
    {34264, 34264, TAG_GEOGRAPHIC},  /* a matrix in place of those */
    {34377, 34377, TAG_SETTLED},     /* Photoshop's resources */
    {34665, 34665, TAG_SETTLED},     /* EXIF's details */
    {34675, 34675, TAG_SETTLED},     /* the profile */
    {34735, 34737, TAG_GEOGRAPHIC},  /* keys, and their values */
    {34853, 34853, TAG_SETTLED},     /* GPS */
    {40091, 40095, TAG_DESCRIPTIVE}, /* Windows' title, comment, author, keywords and subject */
    {42113, 42113, TAG_GEOGRAPHIC},  /* the value that stands for no data */
    {50341, 50341, TAG_SETTLED},     /* a camera's hints to Epson's printers */
    {50674, 50674, TAG_SETTLED},     /* options for LERC compression */
    {59932, 59933, TAG_SETTLED},     /* Windows' padding */
};

tag_kind kind_of_tag(int tag)
{
    for (int i = 0; i < COUNT_OF(ranges); i++)
        if (tag >= ranges[i].first && tag <= ranges[i].last)
            return ranges[i].kind;
    return TAG_UNKNOWN;
}

void note_lost_tag(losses *lost, int tag)
{
    enum { IPTC = 33723, LAYERS = 37724 };
    if (tag == IPTC)
        note_loss(lost, "the TIFF's IPTC record is lost");
    else if (tag == LAYERS)
        note_loss(lost, "Photoshop's layers are lost");
    else
        note_loss(lost, "tag %d (0x%04X) is lost", tag, (unsigned)tag);
}
