/* What becomes of a picture between two files, for the metadata that must follow it. */
#pragma once

#include <stdbool.h>

typedef struct point {
    double x, y;
} point;

typedef struct reshaping {
    int orientation;      /* as in EXIF, and applied on the way */
    point stored, result; /* the sizes before and after */
    bool new_resolution;
} reshaping;

/* What coordinates count: pixels, or fractions of the picture's sides. */
typedef enum measure { IN_FRACTIONS, IN_PIXELS } measure;

/* Where a place in the stored picture lies in the result. (0, 0) is the top left corner. */
point reshape_place(const reshaping *self, point place, measure unit);

/* A region's width and height. */
point reshape_extent(const reshaping *self, point extent, measure unit);

/* The new top left corner of the region that had this one. */
point reshape_corner(const reshaping *self, point corner, point extent, measure unit);

/* How many times the upright picture grows, across and down. */
point reshaping_scale(const reshaping *self);

/* EXIF's way to give a subject: a place, then nothing, a diameter, or a width and height. */
enum { MAX_SUBJECT_NUMBERS = 4 };
void reshape_subject(const reshaping *self, double numbers[MAX_SUBJECT_NUMBERS], int count);
