#include "cli/manuals/manuals.h"

/* A plain hyphen may be typeset as a dash, which no shell would take. */
static void print_roff(const char *text)
{
    for (; *text; text++) {
        if (*text == '-')
            putchar('\\');
        putchar(*text);
    }
}

static void print_commands(void)
{
    puts(".SH SYNOPSIS");
    for (const command *row = commands; row < commands + COMMAND_COUNT; row++)
        printf(".TP\n\\fBsrcnn%s%s\\fR [\\fIoptions\\fR] \\fI%s\\fR\n%s\n", *row->name ? " " : "",
               row->name, row->operands, row->help);
}

static void print_scope(const option *row)
{
    const unsigned all_commands = (1U << COMMAND_COUNT) - 1;
    if (row->commands == all_commands)
        return;
    const char *before = ".br\nFor: ";
    for (command_id id = 0; id < COMMAND_COUNT; id++) {
        if (option_serves(row, id)) {
            printf("%s%s", before, command_title(id));
            before = ", ";
        }
    }
    putchar('\n');
}

static void print_option(const option *row)
{
    puts(".TP");
    if (row->letter)
        printf("\\fB\\-%c\\fR, ", row->letter);
    printf("\\fB\\-\\-");
    print_roff(row->name);
    printf(row->value_name ? "\\fR \\fI%s\\fR\n" : "\\fR\n", row->value_name);
    print_roff(option_help(row).text);
    putchar('\n');
    print_scope(row);
}

void print_man_page(void)
{
    printf(".TH SRCNN 1 \"\" \"srcnn %s\"\n", srcnn_version());
    puts(".SH NAME\nsrcnn \\- enlarge pictures and video with a super-resolution network");
    print_commands();
    puts(".SH DESCRIPTION\n"
         "Reads JPEG, PNG, WebP, HEIC, AVIF, JPEG XL, TIFF, BMP, TGA, GIF and PNM,\n"
         "with their animations and pages, and videos such as MP4 and MKV, and\n"
         "runs on a GPU or the CPU.\n"
         "An output appears whole or not at all, and an input is never overwritten.\n"
         ".PP\n.EX");
    for (command_id id = UPSCALE; id < COMMAND_COUNT; id++) {
        print_roff(commands[id].example);
        putchar('\n');
    }
    puts(".EE\n.SH OPTIONS");
    for (const option *row = options; row->help; row++) {
        if (row->name)
            print_option(row);
        else
            printf(".SS %s\n", row->help);
    }
    puts(".SH EXIT STATUS\n" EXIT_STATUSES "\n"
         ".SH ENVIRONMENT\n"
         ".TP\n.B XDG_CACHE_HOME\n"
         "Compiled shaders are kept in its folder srcnn, by default under ~/.cache.\n"
         ".TP\n.B SRCNN_CPU_KERNEL\nForces avx512, avx2, neon or portable.\n"
         ".SH SEE ALSO\nThe full manual is installed in share/doc/srcnn.");
}
