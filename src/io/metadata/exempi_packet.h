/* An XMP packet that Exempi has parsed. Paths are Exempi's, with the prefixes of `xmp_names`. */
#pragma once

#include "io/metadata/xmp.h"

typedef struct xmp_packet xmp_packet;

/* Lets `edit` work on the packet, and stores it again if that changed it. Sets `*flaw` instead, to
 * the reason, if it cannot be parsed. Any thread may call this. */
bool packet_edit(buffer *xmp, void (*edit)(xmp_packet *packet, void *context), void *context,
                 const char **flaw, srcnn_error *error);

/* Sets `*flaw` if the XML is damaged, or is of a shape that Exempi cannot bear. */
bool packet_vet(const buffer *xmp, const char **flaw, srcnn_error *error);

typedef struct xmp_path {
    const char *space;
    char steps[200];
} xmp_path;

xmp_path path_in(xmp_space space, const char *name);
xmp_path path_field(xmp_path parent, const char *name);
xmp_path path_item(xmp_path parent, int index); /* from 0 */

bool packet_has(xmp_packet *self, xmp_path path);

/* It lasts until the next call, and is empty if there is no such property. */
const char *packet_text(xmp_packet *self, xmp_path path);

/* A decimal or a fraction, or else NaN. */
double packet_number(xmp_packet *self, xmp_path path);

/* These change only a property that is there. The second does nothing for NaN. */
void packet_set_text(xmp_packet *self, xmp_path path, const char *text);
void packet_set_number(xmp_packet *self, xmp_path path, double number);

void packet_remove(xmp_packet *self, xmp_path path);

/* Removes a namespace's properties whose names start with `start`. */
void packet_remove_all(xmp_packet *self, xmp_space space, const char *start);
