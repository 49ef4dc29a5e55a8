#include "base/system.h"

#include "base/numbers.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LINE_SIZE = 1024 };

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Word `index` of a one-line file as a number: 0 where it is missing or "max". */
static double read_number(const char *folder, const char *name, int index)
{
    char path[2 * LINE_SIZE], words[2][32] = {"", ""};
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    int count = fscanf(file, "%31s %31s", words[0], words[1]);
    fclose(file);
    return index < count ? strtod(words[index], NULL) : 0;
}

static int folder_core_quota(const char *folder)
{
    double quota = read_number(folder, "cpu.max", 0), period = read_number(folder, "cpu.max", 1);
    if (period <= 0) { /* version 1 */
        quota = read_number(folder, "cpu.cfs_quota_us", 0);
        period = read_number(folder, "cpu.cfs_period_us", 0);
    }
    return quota > 0 && period > 0 ? (int)fmin(ceil(quota / period), INT_MAX) : INT_MAX;
}

int cgroup_core_quota(const char *mount, const char *group)
{
    char folder[LINE_SIZE];
    snprintf(folder, sizeof folder, "%s%s", mount, group);
    int cores = folder_core_quota(folder);
    for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
        *slash = '\0';
        cores = min_int(cores, folder_core_quota(folder));
    }
    return cores;
}

static int own_core_quota(void)
{
    int cores = INT_MAX;
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups)
        return cores;
    for (char line[LINE_SIZE]; fgets(line, sizeof line, groups);) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strchr(line, '/');
        if (group && strncmp(line, "0::", 3) == 0)
            cores = min_int(cores, cgroup_core_quota("/sys/fs/cgroup", group));
        else if (group && (strstr(line, ":cpu,") || strstr(line, "cpu:")))
            cores = min_int(cores, cgroup_core_quota("/sys/fs/cgroup/cpu", group));
    }
    fclose(groups);
    return cores;
}

int usable_cores(void)
{
#ifdef _WIN32
    int cores = pthread_num_processors_np();
#else
    int cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
#endif
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    return max_int(1, min_int(cores, own_core_quota()));
}
