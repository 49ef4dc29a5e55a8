/* Each script takes the first word that names a subcommand as the command. */
#include "cli/manuals/manuals.h"

#include <string.h>

static bool takes_file(const option *row)
{
    return row->value_name && (strstr(row->value_name, "FILE") || strstr(row->value_name, "PATH"));
}

static void print_subcommands(const char *between)
{
    for (command_id id = UPSCALE + 1; id < COMMAND_COUNT; id++)
        printf("%s%s", id > UPSCALE + 1 ? between : "", commands[id].name);
}

/* Inside single quotes, with a backslash before each of `special`. */
static void print_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

/* ---- bash ---- */

static void print_bash_value(const option *row)
{
    printf("    --%s", row->name);
    if (row->letter)
        printf("|-%c", row->letter);
    printf(") words='%s' files=%s ;;\n", option_choices(row).text, takes_file(row) ? "-f" : "");
}

void print_bash_completion(void)
{
    printf("_srcnn() {\n"
           "    local current=$2 previous=$3 command= word words= files=-f\n"
           "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
           "        case $word in ");
    print_subcommands("|");
    printf(") command=$word && break ;; esac\n    done\n    [[ $command ]] || words='");
    print_subcommands(" ");
    puts("'\n    [[ $current != -* ]] || case $command in");
    for (command_id id = 0; id < COMMAND_COUNT; id++) {
        printf("    '%s') words='", commands[id].name);
        for (const option *row = options; row->help; row++)
            if (option_serves(row, id))
                printf(" --%s", row->name);
        puts("' ;;");
    }
    puts("    esac\n    case $previous in");
    for (const option *row = options; row->help; row++)
        if (row->value_name)
            print_bash_value(row);
    puts("    esac\n"
         "    mapfile -t COMPREPLY < <(compgen $files -W \"$words\" -- \"$current\")\n"
         "}\n"
         "complete -o filenames -F _srcnn srcnn");
}

/* ---- zsh ---- */

static void print_zsh_option(const option *row)
{
    const char *attached = row->value_name ? "=" : "";
    if (row->letter)
        printf("    '*'{-%c%s,--%s%s}'[", row->letter, *attached ? "+" : "", row->name, attached);
    else
        printf("    '*--%s%s[", row->name, attached);
    print_quoted(option_help(row).text, "[]:");
    putchar(']');
    if (row->value_name && takes_file(row))
        printf(":%s:{compadd -- %s; _files}", row->value_name, option_choices(row).text);
    else if (row->value_name)
        printf(":%s:(%s)", row->value_name, option_choices(row).text);
    puts("' \\");
}

void print_zsh_completion(void)
{
    printf("#compdef srcnn\ncase ${words[(r)(");
    print_subcommands("|");
    puts(")]} in");
    for (command_id id = 0; id < COMMAND_COUNT; id++) {
        printf("'%s') _arguments -s -S \\\n", commands[id].name);
        for (const option *row = options; row->help; row++)
            if (option_serves(row, id))
                print_zsh_option(row);
        if (id == UPSCALE) {
            printf("    '1:command or file:{compadd ");
            print_subcommands(" ");
            puts("; _files}' \\");
        }
        puts("    '*:file:_files' ;;");
    }
    puts("esac");
}

/* ---- fish ---- */

static void print_fish_option(const option *row, command_id id)
{
    printf("complete -c srcnn -n '%s__fish_seen_subcommand_from ", id == UPSCALE ? "not " : "");
    if (id == UPSCALE)
        print_subcommands(" ");
    printf("%s' -l %s", commands[id].name, row->name);
    if (row->letter)
        printf(" -s %c", row->letter);
    if (row->value_name)
        printf(" %s -a '%s'", takes_file(row) ? "-r" : "-x", option_choices(row).text);
    printf(" -d '");
    print_quoted(option_help(row).text, "");
    puts("'");
}

void print_fish_completion(void)
{
    for (command_id id = 0; id < COMMAND_COUNT; id++) {
        if (id != UPSCALE) {
            printf("complete -c srcnn -n __fish_use_subcommand -a %s -d '", commands[id].name);
            print_quoted(commands[id].help, "");
            puts("'");
        }
        for (const option *row = options; row->help; row++)
            if (option_serves(row, id))
                print_fish_option(row, id);
    }
}
