/* write_manual FILE: writes the manual that the file's name calls for. */
#include "base/numbers.h"
#include "cli/manuals/manuals.h"
#include "io/files/paths.h"

#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } manuals[] = {{"srcnn.1", print_man_page},
                   {"srcnn.bash", print_bash_completion},
                   {"_srcnn", print_zsh_completion},
                   {"srcnn.fish", print_fish_completion}};
    for (int i = 0; count == 2 && i < COUNT_OF(manuals); i++) {
        if (strcmp(path_name(arguments[1]), manuals[i].name) == 0 &&
            freopen(arguments[1], "w", stdout)) {
            manuals[i].print();
            return !ferror(stdout) && fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    fputs("write_manual: that names no manual, or cannot be written\n", stderr);
    return EXIT_FAILURE;
}
