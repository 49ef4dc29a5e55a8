#include "unit.h"

#include "base/budget.h"
#include "base/floats.h"
#include "base/pool.h"
#include "base/system.h"
#include "io/files/paths.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TURNS = 1000 };

static bool count_turn(void *context, int index, int worker, srcnn_error *error)
{
    ((atomic_int *)context)[index] += worker < 3;
    return index != TURNS || FAIL_DATA(error, "turn %d", index);
}

TEST(a_pool_takes_each_turn_once_and_reports_a_failure)
{
    static atomic_int taken[2 * TURNS];
    pool *threads = pool_create(3, NULL);
    assert_true(pool_run(threads, TURNS, count_turn, taken, NULL));
    for (int i = 0; i < 2 * TURNS; i++)
        assert_int_equal(taken[i], i < TURNS);
    srcnn_error error;
    assert_false(pool_run(threads, 2 * TURNS, count_turn, taken, &error));
    assert_string_equal(error.message, "turn 1000");
    pool_destroy(threads);
}

static int quota_under(const char *mount, const char *contents)
{
    char *path = path_join(mount, "cpu.max", NULL);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(contents, file);
    fclose(file);
    int cores = cgroup_core_quota(mount, "/some/child");
    unlink(path);
    free(path);
    return cores;
}

TEST(an_ancestors_cpu_quota_counts_and_rounds_up)
{
    char mount[] = "/tmp/srcnn-cgroup-XXXXXX";
    assert_non_null(mkdtemp(mount));
    assert_int_equal(quota_under(mount, "250000 100000\n"), 3);
    assert_int_equal(quota_under(mount, "max 100000\n"), INT_MAX);
    rmdir(mount);
}

TEST(an_overflowing_size_is_refused)
{
    srcnn_error error;
    assert_null(allocate(SIZE_MAX / 2 + 2, 2, &error));
    assert_int_equal(error.status, SRCNN_ERROR_MEMORY);
}

TEST(a_budget_counts_sources_and_work_and_lets_a_lone_job_in)
{
    budget memory = budget_make(100);
    booking first = {&memory}, second = {&memory}, third = {&memory};
    booking_prepare(&first, 500);
    booking_work(&first, 500);
    assert_false(booking_try_prepare(&second, 1));
    booking_release(&first);

    assert_true(booking_try_prepare(&first, 30));
    assert_false(booking_try_prepare(&second, 21)); /* sources may take half */
    assert_true(booking_try_prepare(&second, 20));
    booking_work(&first, 40);
    assert_false(booking_try_prepare(&third, 11));
    assert_true(booking_try_prepare(&third, 10));
    booking_release(&first);
    booking_release(&second);
    booking_release(&third);
    assert_int_equal(memory.preparing + memory.working, 0);
}

typedef struct crowd {
    budget memory;
    atomic_int in_use;
} crowd;

static bool use_memory(void *context, int index, int worker, srcnn_error *error)
{
    (void)worker;
    crowd *self = context;
    int source = 1 + index * 7 % 50, work = 1 + index * 13 % 50;
    booking own = {&self->memory};
    booking_prepare(&own, (size_t)source);
    int first = atomic_fetch_add(&self->in_use, source) + source;
    booking_work(&own, (size_t)work);
    int then = atomic_fetch_add(&self->in_use, work) + work;
    sched_yield();
    self->in_use -= source + work;
    booking_release(&own);
    return max_int(first, then) <= 100 || FAIL_MEMORY(error);
}

TEST(cpu_threads_keep_within_a_budget_and_all_finish)
{
    crowd all = {.memory = budget_make(100)};
    pool *threads = pool_create(8, NULL);
    assert_true(pool_run(threads, TURNS, use_memory, &all, NULL));
    pool_destroy(threads);
}

TEST(a_float_rounds_to_the_nearest_half_and_to_even)
{
    enum { SIGN = 0x8000, LARGEST = 0x7BFF };
    for (int half = 0; half < LARGEST; half++) {
        float exact = (float)float_from(half, 16);
        float between = (exact + (float)float_from(half + 1, 16)) / 2;
        assert_int_equal(half_from(-exact), SIGN | half);
        assert_int_equal(half_from(nextafterf(between, 0)), half);
        assert_int_equal(half_from(between), half + half % 2);
        assert_int_equal(half_from(nextafterf(between, INFINITY)), half + 1);
    }
    assert_int_equal(half_from(65519), LARGEST);
    assert_int_equal(half_from(1e9f), LARGEST + 1);
}

int test_base(void)
{
    const struct CMUnitTest base[] = {
        cmocka_unit_test(a_pool_takes_each_turn_once_and_reports_a_failure),
        cmocka_unit_test(an_ancestors_cpu_quota_counts_and_rounds_up),
        cmocka_unit_test(a_float_rounds_to_the_nearest_half_and_to_even),
        cmocka_unit_test(an_overflowing_size_is_refused),
        cmocka_unit_test(a_budget_counts_sources_and_work_and_lets_a_lone_job_in),
        cmocka_unit_test(cpu_threads_keep_within_a_budget_and_all_finish),
    };
    return cmocka_run_group_tests(base, NULL, NULL);
}
