/* Short of memory, lcms2 may crash, leak, or call a sound profile damaged. So it never finds out:
 * its work is abandoned, and all that it holds is freed. */
#pragma once

#include "base/error.h"

/* Every call of lcms2 must be inside some `work`, which may hold no resources but its objects. */
bool lcms_guarded(void (*work)(void *context), void *context, srcnn_error *error);
