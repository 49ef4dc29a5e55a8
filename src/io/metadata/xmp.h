/* Keeps XMP true of a picture that has changed. */
#pragma once

#include "io/metadata/metadata.h"
#include "io/metadata/reshaping.h"

/* The namespaces in which a change of the picture can leave something untrue. */
typedef enum xmp_space {
    XMP_TIFF,
    XMP_EXIF,
    XMP_PHOTOSHOP,
    XMP_THUMBNAIL,
    XMP_PANORAMA,
    XMP_REGIONS,
    XMP_AREA,
    XMP_WINDOWS,
    XMP_WINDOWS_LIST,
    XMP_WINDOWS_REGION,
    XMP_IPTC,
    XMP_NOTE,
    XMP_GAIN_MAP,
    XMP_APPLE_GAIN_MAP,
    XMP_CONTAINER,
    XMP_DEVICE,
    XMP_CAMERA,
    XMP_DEPTH,
    XMP_SECOND_PICTURE,
    XMP_SOUND,
    XMP_SPACE_COUNT
} xmp_space;

typedef struct xmp_name {
    const char *prefix, *address;
} xmp_name;

extern const xmp_name xmp_names[XMP_SPACE_COUNT];

/* A packet that needs no change keeps its bytes. One that cannot be edited is dropped, and named.
 */
bool xmp_reshape(metadata *meta, const reshaping *how, losses *lost, srcnn_error *error);

/* The same, for a packet that has one of those namespaces. It takes Exempi. */
bool xmp_edit(metadata *meta, const reshaping *how, losses *lost, srcnn_error *error);
