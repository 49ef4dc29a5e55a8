#pragma once

#include "io/metadata/exempi_packet.h"

/* Turns and scales the regions that mark faces and subjects, in each of the four ways to write
 * them. */
void reshape_regions(xmp_packet *packet, const reshaping *how);
