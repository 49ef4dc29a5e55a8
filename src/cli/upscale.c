/* srcnn INPUT...: shares the jobs among the pipeline's workers. */
#include "base/numbers.h"
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/models.h"
#include "cli/task.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct job_queue {
    const batch *run;
    atomic_size_t next;
} job_queue;

static void take_jobs(pipeline *line, void *context)
{
    job_queue *queue = context;
    const batch *run = queue->run;
    feed bands = {.line = line};
    for (size_t index = queue->next++; index < run->list->count; index = queue->next++) {
        task current = {.run = run, .index = index, .bands = &bands};
        task_run(&current);
        report_job(run->news, &run->list->jobs[index], &current.result);
    }
    feed_free(&bands);
}

static int run_jobs(const settings *given, const job_list *list, const model_pair *models)
{
    srcnn_error error;
    report news;
    int workers = list->count < (size_t)given->threads ? (int)list->count : given->threads;
    batch run = {given,  list,
                 models, open_upscaler(given, &error),
                 &news,  given->threads / max_int(workers, 1)};
    if (!run.upscaler)
        return give_up(&error);

    report_start(&news, given, srcnn_get_info(run.upscaler), list->count);
    bool ran = pipeline_run(workers, take_jobs, &(job_queue){.run = &run}, &error);
    bool all_done = report_finish(&news);
    srcnn_close(run.upscaler);
    return !ran ? give_up(&error) : all_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int upscale_command(settings *given)
{
    srcnn_error error;
    model_pair models;
    job_list list = {0};
    bool ready = model_pair_load(&models, last_model(given), given->denoise, &error);
    if (ready && given->scale == 0)
        given->scale = srcnn_model_scale(models.clean);
    ready = ready && job_list_make(&list, given, &error);
    int status = ready ? run_jobs(given, &list, &models) : give_up(&error);
    job_list_free(&list);
    model_pair_free(&models);
    return status;
}
