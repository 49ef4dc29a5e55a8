#include "unit.h"

#include "io/metadata/xmp.h"
#include "io/picture_file.h"

#include <stdlib.h>
#include <string.h>

/* ISA-L can hash an address of its own along with the data. */
TEST(a_png_has_the_same_bytes_wherever_its_memory_lies)
{
    enum { ROUNDS = 300, APART = 70000 };
    uint8_t pixels[60]; /* whose third byte starts a run that comes again */
    for (int i = 0; i < 60; i++)
        pixels[i] = (uint8_t)(i > 30 && i < 45 ? pixels[i - 1] + pixels[i - 30] - pixels[i - 31]
                                               : random_below(4));
    srcnn_image image = {.pixels = pixels, .stride = 60, .width = 60, .height = 1, .channels = 1};
    buffer first = {0};
    void *spacers[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        spacers[round] = malloc(APART);
        buffer bytes = {0};
        FILE *file = scratch_open(NULL);
        assert_true(image_write(&image, NULL, &png_codec, 0, file, NULL) &&
                    scratch_rewind(file, NULL) &&
                    read_to_end(file, APART, round == 0 ? &first : &bytes, NULL));
        fclose(file);
        if (round > 0)
            assert_memory_equal(bytes.data, first.data, first.size);
        buffer_free(&bytes);
    }
    for (int round = 0; round < ROUNDS; round++)
        free(spacers[round]);
    buffer_free(&first);
}

/* The first with Exempi, and the second without it. */
TEST(xmp_is_brought_up_to_date_or_else_named)
{
    static const char packet[] =
        "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><rdf:Description "
        "xmlns:t='http://ns.adobe.com/tiff/1.0/' t:ImageWidth='4'/></rdf:RDF>";
    metadata meta = {0};
    losses lost = {0};
    reshaping how = {.stored = {4, 4}, .result = {8, 8}};
    assert_true(buffer_append(&meta.xmp, packet, strlen(packet), NULL) &&
                xmp_reshape(&meta, &how, &lost, NULL) && buffer_append(&meta.xmp, "", 1, NULL));
    if (lost.count == 0) {
        assert_non_null(strstr((char *)meta.xmp.data, "ImageWidth=\"8\""));
    } else {
        assert_non_null(strstr(lost.notes[0], "libexempi-dev"));
        assert_string_equal(meta.xmp.data, "");
    }
    metadata_free(&meta);
}

int test_formats(void)
{
    const struct CMUnitTest formats[] = {
        cmocka_unit_test(a_png_has_the_same_bytes_wherever_its_memory_lies),
        cmocka_unit_test(xmp_is_brought_up_to_date_or_else_named),
    };
    return cmocka_run_group_tests(formats, NULL, NULL);
}
