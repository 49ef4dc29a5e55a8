#include "api/runner.h"

static void forget(runner *self, kept_program *kept)
{
    if (kept->loaded)
        self->engine->unload(self->engine, kept->loaded);
    *kept = (kept_program){0};
}

void runner_close(runner *self)
{
    for (int i = 0; i < KEPT_PROGRAMS; i++)
        forget(self, &self->programs[i]);
    if (self->engine)
        self->engine->close(self->engine);
    self->engine = NULL;
}

kept_program *runner_program(runner *self, const network *net, srcnn_error *error)
{
    for (int i = 0; i < KEPT_PROGRAMS; i++)
        if (self->programs[i].network_id == net->id)
            return &self->programs[i];

    kept_program *oldest = &self->programs[self->next_program];
    self->next_program = (self->next_program + 1) % KEPT_PROGRAMS;
    forget(self, oldest);
    if (self->engine->load(self->engine, net, &oldest->loaded, error))
        oldest->network_id = net->id;
    else
        forget(self, oldest);
    return oldest->loaded ? oldest : NULL;
}
