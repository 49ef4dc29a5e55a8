#include "io/metadata/xmp.h"

#include "base/text.h"

const xmp_name xmp_names[XMP_SPACE_COUNT] = {
    [XMP_TIFF] = {"tiff", "http://ns.adobe.com/tiff/1.0/"},
    [XMP_EXIF] = {"exif", "http://ns.adobe.com/exif/1.0/"},
    [XMP_PHOTOSHOP] = {"photoshop", "http://ns.adobe.com/photoshop/1.0/"},
    [XMP_THUMBNAIL] = {"xmpGImg", "http://ns.adobe.com/xap/1.0/g/img/"},
    [XMP_PANORAMA] = {"GPano", "http://ns.google.com/photos/1.0/panorama/"},
    [XMP_REGIONS] = {"mwg-rs", "http://www.metadataworkinggroup.com/schemas/regions/"},
    [XMP_AREA] = {"stArea", "http://ns.adobe.com/xmp/sType/Area#"},
    [XMP_WINDOWS] = {"MP", "http://ns.microsoft.com/photo/1.2/"},
    [XMP_WINDOWS_LIST] = {"MPRI", "http://ns.microsoft.com/photo/1.2/t/RegionInfo#"},
    [XMP_WINDOWS_REGION] = {"MPReg", "http://ns.microsoft.com/photo/1.2/t/Region#"},
    [XMP_IPTC] = {"Iptc4xmpExt", "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"},
    [XMP_NOTE] = {"xmpNote", "http://ns.adobe.com/xmp/note/"},
    [XMP_GAIN_MAP] = {"hdrgm", "http://ns.adobe.com/hdr-gain-map/1.0/"},
    [XMP_APPLE_GAIN_MAP] = {"HDRGainMap", "http://ns.apple.com/HDRGainMap/1.0/"},
    [XMP_CONTAINER] = {"Container", "http://ns.google.com/photos/1.0/container/"},
    [XMP_DEVICE] = {"Device", "http://ns.google.com/photos/dd/1.0/device/"},
    [XMP_CAMERA] = {"GCamera", "http://ns.google.com/photos/1.0/camera/"},
    [XMP_DEPTH] = {"GDepth", "http://ns.google.com/photos/1.0/depthmap/"},
    [XMP_SECOND_PICTURE] = {"GImage", "http://ns.google.com/photos/1.0/image/"},
    [XMP_SOUND] = {"GAudio", "http://ns.google.com/photos/1.0/audio/"},
};

bool xmp_reshape(metadata *meta, const reshaping *how, losses *lost, srcnn_error *error)
{
    for (int space = 0; space < XMP_SPACE_COUNT; space++)
        if (bytes_contain(meta->xmp.data, meta->xmp.size, xmp_names[space].address))
            return xmp_edit(meta, how, lost, error);
    return true;
}
