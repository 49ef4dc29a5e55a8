#include "cli/suggestion.h"

#include "base/numbers.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = 32 };

/* The fewest letters to add, drop, change or swap. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST + 1][LONGEST + 1] = {0};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int least = i + j;
            if (i > 0 && j > 0)
                least =
                    min_int(min_int(cost[i - 1][j], cost[i][j - 1]) + 1,
                            cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = min_int(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = least;
        }
    }
    return cost[a_length][b_length];
}

static void consider_word(suggestion *self, const char *prefix, const char *word, int length)
{
    int typed_length = (int)strcspn(self->typed, "=");
    if (typed_length > LONGEST || length > LONGEST)
        return;
    int distance = edit_distance(self->typed, typed_length, word, length);
    int shorter = min_int(typed_length, length);
    bool starts_alike = shorter >= 3 && strncmp(self->typed, word, (size_t)shorter) == 0;
    if ((starts_alike || distance <= max_int(1, length / 3)) &&
        (!*self->words || distance < self->distance)) {
        self->distance = distance;
        snprintf(self->words, sizeof self->words, "; did you mean %s%.*s?", prefix, length, word);
    }
}

void suggestion_consider(suggestion *self, const char *prefix, const char *candidates)
{
    for (int length; (length = next_word(&candidates)) > 0; candidates += length)
        consider_word(self, prefix, candidates, length);
}
