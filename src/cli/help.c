#include "cli/commands.h"
#include "cli/options.h"

static void print_command(const command *row)
{
    char usage[64];
    snprintf(usage, sizeof usage, "%s%s%s", row->name, *row->name ? " " : "", row->operands);
    printf("  srcnn %-18s %s\n", usage, row->help);
}

static void print_option(const option *row)
{
    char letter[] = {'-', row->letter, ',', '\0'}, usage[64];
    snprintf(usage, sizeof usage, "--%s %s", row->name, row->value_name ? row->value_name : "");
    printf("  %-3s %-20s %s\n", row->letter ? letter : "", usage, option_help(row).text);
}

void print_help(command_id subject)
{
    printf("%s:\n  %s\n\nUsage\n", commands[subject].purpose, commands[subject].example);
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (subject == UPSCALE || i == (int)subject)
            print_command(&commands[i]);
    const char *heading = NULL;
    for (const option *row = options; row->help; row++) {
        if (!row->name) {
            heading = row->help;
        } else if (option_serves(row, subject)) {
            if (heading)
                printf("\n%s\n", heading);
            heading = NULL;
            print_option(row);
        }
    }
    puts("\nExit status: " EXIT_STATUSES);
}
