#include "base/numbers.h"
#include "cli/assess/evaluation.h"
#include "cli/console.h"
#include "io/files/paths.h"

#include <string.h>

enum { LEAST_COLUMN = 18 };

static void print_cell(const contestant *column, const char *text)
{
    int width = max_int(LEAST_COLUMN, (int)strlen(path_name(column->models.name)));
    printf("%*s", max_int(0, width - (int)strlen(text)), "");
    print_text(text);
    printf("   ");
}

void print_heading(const evaluation *self)
{
    console_set_status("");
    if (self->round > 0)
        putchar('\n');
    for (const contestant *next = self->contestants; next < self->contestants + self->count; next++)
        print_cell(next, path_name(next->models.name));
    printf("PSNR in dB, SSIM and RGB PSNR, at x%d\n", self->scale);
}

void print_scores(const evaluation *self, const char *name)
{
    console_set_status("");
    for (const contestant *next = self->contestants; next < self->contestants + self->count;
         next++) {
        const score *found = &next->latest.found;
        char cell[32];
        snprintf(cell, sizeof cell, "%.2f %.4f %.2f", found->psnr, found->ssim, found->rgb_psnr);
        print_cell(next, cell);
    }
    print_text(name);
    putchar('\n');
    fflush(stdout);
}

void print_speeds(const evaluation *self)
{
    for (const contestant *next = self->contestants; next < self->contestants + self->count;
         next++) {
        char cell[32];
        snprintf(cell, sizeof cell, "%.1f", self->megapixels / next->total.seconds);
        print_cell(next, cell);
    }
    printf("Mpx/s on %s\n", srcnn_backend_name(srcnn_get_info(self->upscaler)->backend));
}
