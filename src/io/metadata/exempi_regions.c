#include "io/metadata/exempi_regions.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Two fields of a structure. What is missing is NaN, and stays missing. */
typedef struct pair {
    xmp_path x, y;
} pair;

static pair fields_of(xmp_path parent, const char *x, const char *y)
{
    return (pair){path_field(parent, x), path_field(parent, y)};
}

static point get(xmp_packet *packet, const pair *fields)
{
    return (point){packet_number(packet, fields->x), packet_number(packet, fields->y)};
}

static void set(xmp_packet *packet, const pair *fields, point value, measure unit)
{
    packet_set_number(packet, fields->x, unit == IN_PIXELS ? round(value.x) : value.x);
    packet_set_number(packet, fields->y, unit == IN_PIXELS ? round(value.y) : value.y);
}

static measure unit_at(xmp_packet *packet, xmp_path path)
{
    return strcmp(packet_text(packet, path), "pixel") == 0 ? IN_PIXELS : IN_FRACTIONS;
}

static void move(xmp_packet *packet, const reshaping *how, pair place, measure unit)
{
    set(packet, &place, reshape_place(how, get(packet, &place), unit), unit);
}

static void stretch(xmp_packet *packet, const reshaping *how, pair extent, measure unit)
{
    set(packet, &extent, reshape_extent(how, get(packet, &extent), unit), unit);
}

static void multiply(xmp_packet *packet, xmp_path length, double factor)
{
    packet_set_number(packet, length, packet_number(packet, length) * factor);
}

/* The Metadata Working Group's, which most programs write, are given by their centres. */
static void reshape_working_group(xmp_packet *packet, const reshaping *how)
{
    xmp_path regions = path_in(XMP_REGIONS, "Regions");
    stretch(packet, how,
            fields_of(path_field(regions, "mwg-rs:AppliedToDimensions"), "stDim:w", "stDim:h"),
            IN_PIXELS);
    xmp_path list = path_field(regions, "mwg-rs:RegionList");
    for (int i = 0; packet_has(packet, path_item(list, i)); i++) {
        xmp_path area = path_field(path_item(list, i), "mwg-rs:Area");
        measure unit = unit_at(packet, path_field(area, "stArea:unit"));
        move(packet, how, fields_of(area, "stArea:x", "stArea:y"), unit);
        stretch(packet, how, fields_of(area, "stArea:w", "stArea:h"), unit);
        if (unit == IN_PIXELS)
            multiply(packet, path_field(area, "stArea:d"), reshaping_scale(how).x);
    }
}

/* Windows' are text: the fractions for left, top, width and height, with commas between. */
static void reshape_windows(xmp_packet *packet, const reshaping *how)
{
    xmp_path list = path_field(path_in(XMP_WINDOWS, "RegionInfo"), "MPRI:Regions");
    for (int i = 0; how->orientation > 1 && packet_has(packet, path_item(list, i)); i++) {
        xmp_path rectangle = path_field(path_item(list, i), "MPReg:Rectangle");
        point corner, extent;
        if (sscanf(packet_text(packet, rectangle), "%lf ,%lf ,%lf ,%lf", &corner.x, &corner.y,
                   &extent.x, &extent.y) != 4)
            continue;
        corner = reshape_corner(how, corner, extent, IN_FRACTIONS);
        extent = reshape_extent(how, extent, IN_FRACTIONS);
        char text[100];
        snprintf(text, sizeof text, "%.6f, %.6f, %.6f, %.6f", corner.x, corner.y, extent.x,
                 extent.y);
        packet_set_text(packet, rectangle, text);
    }
}

/* A rectangle by its corner, a circle by its centre and a radius along x, or a polygon. */
static void reshape_boundary(xmp_packet *packet, const reshaping *how, xmp_path boundary)
{
    measure unit = unit_at(packet, path_field(boundary, "Iptc4xmpExt:rbUnit"));
    pair place = fields_of(boundary, "Iptc4xmpExt:rbX", "Iptc4xmpExt:rbY"),
         extent = fields_of(boundary, "Iptc4xmpExt:rbW", "Iptc4xmpExt:rbH");
    if (packet_has(packet, extent.x)) {
        set(packet, &place, reshape_corner(how, get(packet, &place), get(packet, &extent), unit),
            unit);
        stretch(packet, how, extent, unit);
    } else {
        double scale = reshaping_scale(how).x;
        move(packet, how, place, unit);
        multiply(packet, path_field(boundary, "Iptc4xmpExt:rbRx"),
                 unit == IN_PIXELS ? scale : scale * how->stored.x / how->result.x);
    }
    xmp_path corners = path_field(boundary, "Iptc4xmpExt:rbVertices");
    for (int i = 0; packet_has(packet, path_item(corners, i)); i++)
        move(packet, how, fields_of(path_item(corners, i), "Iptc4xmpExt:rbX", "Iptc4xmpExt:rbY"),
             unit);
}

static void reshape_iptc(xmp_packet *packet, const reshaping *how)
{
    xmp_path list = path_in(XMP_IPTC, "ImageRegion");
    for (int i = 0; packet_has(packet, path_item(list, i)); i++)
        reshape_boundary(packet, how, path_field(path_item(list, i), "Iptc4xmpExt:RegionBoundary"));
}

static void reshape_exif(xmp_packet *packet, const reshaping *how, const char *name)
{
    xmp_path list = path_in(XMP_EXIF, name);
    double numbers[MAX_SUBJECT_NUMBERS] = {0};
    int count = 0;
    for (; count < MAX_SUBJECT_NUMBERS && packet_has(packet, path_item(list, count)); count++)
        numbers[count] = packet_number(packet, path_item(list, count));
    reshape_subject(how, numbers, count);
    for (int i = 0; i < count; i++)
        packet_set_number(packet, path_item(list, i), numbers[i]);
}

void reshape_regions(xmp_packet *packet, const reshaping *how)
{
    reshape_working_group(packet, how);
    reshape_windows(packet, how);
    reshape_iptc(packet, how);
    reshape_exif(packet, how, "SubjectArea");
    reshape_exif(packet, how, "SubjectLocation");
}
