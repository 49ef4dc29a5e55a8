/* The word that a mistyped one was most likely meant to be. */
#pragma once

/* Starts as all zeros but for `typed`. */
typedef struct suggestion {
    const char *typed;
    int distance;
    char words[64]; /* "; did you mean X?", or "" while nothing is near */
} suggestion;

/* Considers each of `candidates`, which are separated by spaces, and shown after `prefix`. */
void suggestion_consider(suggestion *self, const char *prefix, const char *candidates);
