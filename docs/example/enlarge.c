/* Enlarges a grey disc three times, and prints it as a PGM file. It compiles as C and as C++. */
#include <srcnn.h>
#include <stdio.h>

enum { SIDE = 32, LARGE = 3 * SIDE };

int main(void)
{
    static unsigned char disc[SIDE][SIDE], enlarged[LARGE][LARGE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            disc[y][x] = (x - 16) * (x - 16) + (y - 16) * (y - 16) < 100 ? 220 : 40;
    srcnn_image source = {disc, sizeof disc[0], SIDE, SIDE, 1, SRCNN_U8};
    srcnn_image result = {enlarged, sizeof enlarged[0], LARGE, LARGE, 1, SRCNN_U8};

    srcnn_error error;
    srcnn_model *model = srcnn_model_builtin("srcnn", &error);
    srcnn_upscaler *upscaler = model ? srcnn_open(NULL, &error) : NULL;
    bool done = upscaler && srcnn_upscale(upscaler, model, &source, &result, &error);
    srcnn_close(upscaler);
    srcnn_model_free(model);

    if (!done) {
        fprintf(stderr, "enlarge: %s\n", error.message);
        return 1;
    }
    printf("P5 %d %d 255\n", LARGE, LARGE);
    return fwrite(enlarged, sizeof enlarged, 1, stdout) != 1;
}
