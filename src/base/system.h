#pragma once

/* Seconds on a clock that never jumps. */
double clock_seconds(void);

/* The cores that this process may use, within its affinity mask and CPU quota. */
int usable_cores(void);

/* The cores' worth of time that a control group and its ancestors allow, or INT_MAX.
 * `mount` is where the groups are mounted, and `group` is a path under it. */
int cgroup_core_quota(const char *mount, const char *group);
