/* srcnn INPUT...: shares the jobs among the pipeline's workers. */
#include "base/numbers.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/hardware.h"
#include "cli/models.h"
#include "cli/process.h"
#include "cli/upscale/task.h"
#include "cli/upscale/workload.h"

#include <stdatomic.h>
#include <stdlib.h>

static const size_t MOST_BYTES_IN_FLIGHT = 1000000000;

typedef struct job_queue {
    batch run;
    atomic_size_t next;
    budget memory;
    srcnn_upscaler *upscaler;
} job_queue;

static void take_jobs(pipeline *line, void *context)
{
    job_queue *queue = context;
    const batch *run = &queue->run;
    feed bands = {.line = line};
    for (size_t index = queue->next++; index < run->list->count; index = queue->next++) {
        task current = {.run = run, .index = index, .bands = &bands, .memory.from = &queue->memory};
        task_run(&current);
        if (!pipeline_upscaler(line))
            break;
        report_job(run->news, &run->list->jobs[index], &current.result);
    }
    feed_free(&bands);
}

static srcnn_upscaler *open_engine(void *context, srcnn_error *error)
{
    job_queue *queue = context;
    settings given = *queue->run.given;
    bool may_choose = given.backend == SRCNN_BACKEND_AUTO && given.device < 0 && !given.verify;
    workload ahead = {0};
    if (given.backend == SRCNN_BACKEND_AUTO || given.backend == SRCNN_BACKEND_GPU)
        ahead = estimate_workload(&given, queue->run.list, queue->run.models->clean);
    given.expected_multiply_adds = ahead.multiply_adds;
    if (may_choose && ahead.is_small) {
        given.backend = SRCNN_BACKEND_CPU;
        if (!given.quiet)
            say("using the CPU: it finishes a picture this small before a GPU could start");
    }
    queue->upscaler = open_upscaler(&given, error);
    if (!queue->upscaler)
        return NULL;
    const srcnn_info *engine = srcnn_get_info(queue->upscaler);
    queue->run.news->backend = engine->backend;
    queue->run.news->timings = &engine->timings;
    if (given.verify && !given.quiet && checker_of(engine->backend) == SRCNN_BACKEND_REFERENCE)
        say("no GPU is in use, so --verify checks the CPU against the slow reference engine");
    return queue->upscaler;
}

static void note_backend(void *context)
{
    const job_queue *queue = context;
    report *news = queue->run.news;
    news->backend = follow_backend(queue->upscaler, news->backend, queue->run.given);
}

/* No more than can have their files open at once. */
static int worker_count(const settings *given, const job_list *list)
{
    enum { FILES_EACH = 3, FILES_FOR_DRIVERS = 32 }; /* an input, an output and a temporary file */
    int wanted = list->count < (size_t)given->threads ? (int)list->count : given->threads;
    int spare = spare_descriptors(FILES_FOR_DRIVERS + wanted * FILES_EACH);
    return min_int(wanted, max_int(1, (spare - FILES_FOR_DRIVERS) / FILES_EACH));
}

static int run_jobs(const settings *given, const job_list *list, const model_pair *models)
{
    srcnn_error error;
    report news;
    report_start(&news, given, list->count);
    int workers = worker_count(given, list);
    job_queue queue = {.run = {.given = given,
                               .list = list,
                               .models = models,
                               .news = &news,
                               .threads_each = given->threads / max_int(workers, 1)},
                       .memory = budget_make(MOST_BYTES_IN_FLIGHT)};
    pipeline_plan plan = {.workers = workers,
                          .work = take_jobs,
                          .open = open_engine,
                          .after_order = note_backend,
                          .context = &queue};
    int status = EXIT_SUCCESS;
    if (!pipeline_run(&plan, &error))
        status = give_up(&error);
    else if (!report_finish(&news))
        status = EXIT_FAILURE;
    srcnn_close(queue.upscaler);
    return status;
}

int upscale_command(settings *given)
{
    srcnn_error error;
    model_pair models;
    job_list list = {0};
    if (given->output && output_shares(given->output, stderr)) { /* messages would damage it */
        given->quiet = true;
        given->verbose = false;
    }
    bool ready = model_pair_load(&models, last_model(given), given->denoise, given->quiet, &error);
    if (ready && given->scale == 0)
        given->scale = srcnn_model_scale(models.clean);
    ready = ready && job_list_make(&list, given, &error);
    int status;
    if (ready)
        status = run_jobs(given, &list, &models);
    else
        status = give_up(&error);
    job_list_free(&list);
    model_pair_free(&models);
    return status;
}
