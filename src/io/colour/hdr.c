/* The curves are those of ITU-R BT.2100, and the level of a white page that of BT.2408. */
#include "io/colour/hdr.h"

#include <math.h>

static const double PAGE_NITS = 203;

static double pq_nits(double signal)
{
    double root = pow(signal, 32.0 / 2523);
    return 10000 *
           pow(fmax(root - 107.0 / 128, 0) / (2413.0 / 128 - 2392.0 / 128 * root), 8192.0 / 1305);
}

/* On a screen of 1000 nits, and as if the colour were grey. */
static double hlg_nits(double signal)
{
    double scene = signal <= 0.5 ? signal * signal / 3
                                 : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return 1000 * pow(scene, 1.2);
}

static double nits_of(transfer_curve curve, double signal)
{
    if (curve == CURVE_PQ)
        return pq_nits(signal);
    return hlg_nits(signal);
}

double tone_map(transfer_curve curve, double signal)
{
    double light = nits_of(curve, signal) / PAGE_NITS;
    return light <= 0.5 ? light : 1 - 0.25 / light;
}
