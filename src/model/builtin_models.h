/* The table of built-in models, which the library's names and the program's help both follow. */
#pragma once

typedef struct builtin_model {
    const char *name;      /* its files in models/ are NAME-x2.safetensors, and so on up to x4 */
    const char *summary;   /* NULL for a variant, which is not listed by itself */
    const char *worn_name; /* of its variant for worn pictures, or NULL */
    int break_even;        /* the highest JPEG quality at which that one does better */
} builtin_model;

/* The default comes first, and a row of zeros last. */
extern const builtin_model builtin_models[];

/* NULL if there is none of that name. */
const builtin_model *builtin_model_find(const char *name);
