#include "base/numbers.h"
#include "cli/assess/evaluation.h"
#include "cli/console.h"
#include "io/files/paths.h"

#include <string.h>

enum { LEAST_COLUMN = 18 };

/* A model file's name, with its folder only if another has the same. */
static const char *title_of(const evaluation *self, const contestant *column)
{
    const char *name = path_name(column->models.name);
    for (const contestant *next = self->contestants; next < self->contestants + self->count; next++)
        if (next != column && strcmp(path_name(next->models.name), name) == 0)
            return column->models.name;
    return name;
}

static void print_cell(const evaluation *self, const contestant *column, const char *text)
{
    int width = max_int(LEAST_COLUMN, (int)strlen(title_of(self, column)));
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
        print_cell(self, next, title_of(self, next));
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
        print_cell(self, next, cell);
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
        print_cell(self, next, cell);
    }
    printf("Mpx/s on %s\n", srcnn_backend_name(srcnn_get_info(self->upscaler)->backend));
}
