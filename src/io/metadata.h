/* What a file says about its picture. */
#pragma once

#include "base/memory.h"

typedef struct metadata {
    double dpi_x, dpi_y; /* 0: unknown */
} metadata;

/* Whole pixels a metre cannot hold 300 dpi exactly, so this gives back the round number. */
double dpi_from_per_metre(uint32_t per_metre);
uint32_t per_metre_from_dpi(double dpi);
