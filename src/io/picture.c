#include "io/picture.h"

void picture_free(picture *self)
{
    buffer_free(&self->storage);
    *self = (picture){0};
}
