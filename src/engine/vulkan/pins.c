#include "engine/vulkan/pins.h"

typedef struct pin {
    uintptr_t start, end; /* as the caller gave them; the pages reach further */
    storage pages;
} pin;

static pin *pin_at(const pin_list *self, size_t index)
{
    return (pin *)self->pins.data + index;
}

static size_t pin_count(const pin_list *self)
{
    return self->pins.size / sizeof(pin);
}

bool pins_add(pin_list *self, const vulkan_device *device, void *memory, size_t size)
{
    pin added = {.start = (uintptr_t)memory, .end = (uintptr_t)memory + size};
    if (storage_import(&added.pages, device, memory, size) &&
        buffer_append(&self->pins, &added, sizeof added, NULL))
        return true;
    storage_free(&added.pages, device);
    return false;
}

void pins_remove(pin_list *self, const vulkan_device *device, const void *memory)
{
    for (size_t i = pin_count(self); i-- > 0;) {
        if (pin_at(self, i)->start != (uintptr_t)memory)
            continue;
        storage_free(&pin_at(self, i)->pages, device);
        *pin_at(self, i) = *pin_at(self, pin_count(self) - 1);
        self->pins.size -= sizeof(pin);
    }
}

void pins_free(pin_list *self, const vulkan_device *device)
{
    for (size_t i = 0; i < pin_count(self); i++)
        storage_free(&pin_at(self, i)->pages, device);
    buffer_free(&self->pins);
}

const storage *pins_find(const pin_list *self, const void *bytes, size_t size)
{
    for (size_t i = 0; i < pin_count(self); i++) {
        const pin *next = pin_at(self, i);
        if (next->start <= (uintptr_t)bytes && (uintptr_t)bytes + size <= next->end)
            return &next->pages;
    }
    return NULL;
}
