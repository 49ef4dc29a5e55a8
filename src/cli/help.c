#include "cli/options.h"

static void print_option(const option *row)
{
    char letter[] = {'-', row->letter, ',', '\0'}, usage[64];
    snprintf(usage, sizeof usage, "--%s %s", row->name, row->value_name ? row->value_name : "");
    printf("  %-3s %-20s %s\n", row->letter ? letter : "", usage, row->help);
}

void print_help(void)
{
    puts("Usage: srcnn INPUT... [options]\n"
         "Enlarges pictures with a super-resolution network.\n"
         "\n"
         "  srcnn input.jpg -o output.jpg --scale 3");
    for (const option *row = options; row->help; row++) {
        if (row->name)
            print_option(row);
        else
            printf("\n%s\n", row->help);
    }
    puts("\nExit status: 0 if all is done, 1 if a file failed, 2 for wrong usage.");
}
