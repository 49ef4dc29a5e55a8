#include "engine/gpu/program_cache.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_BINARY = 1 << 26 };

/* Drivers trust a binary, and may crash on a damaged one. */
typedef struct header {
    uint64_t checksum;
    uint32_t format, size;
} header;

static uint64_t checksum_of(uint64_t key, const header *head, const void *binary)
{
    return hash_more(hash_more(key, &head->format, sizeof head->format), binary, head->size);
}

static char *path_for(const char *folder, uint64_t key, const char *ending)
{
    return text_format(NULL, "%s/%016" PRIx64 ".%s", folder, key, ending);
}

bool program_cache_load(const char *folder, uint64_t key, program_binary *found)
{
    char *path = path_for(folder, key, "program");
    FILE *file = path ? fopen(path, "rb") : NULL;
    free(path);
    if (!file)
        return false;
    header head;
    bool sized = fread(&head, sizeof head, 1, file) == 1 && head.size <= LARGEST_BINARY;
    void *binary = sized ? allocate(head.size, 1, NULL) : NULL;
    bool whole = binary && fread(binary, head.size, 1, file) == 1 &&
                 checksum_of(key, &head, binary) == head.checksum;
    fclose(file);
    if (whole)
        *found = (program_binary){.format = head.format, .size = head.size, .bytes = binary};
    else
        free(binary);
    return whole;
}

/* By way of a draft, so that another process sees a whole file or none. */
static void write_file(const char *folder, uint64_t key, const header *head, const void *binary)
{
    char *path = path_for(folder, key, "program"), *draft = path_for(folder, key, "XXXXXX");
    int descriptor = path && draft ? mkstemp(draft) : -1;
    if (descriptor >= 0) {
        bool written = write(descriptor, head, sizeof *head) == sizeof *head &&
                       write(descriptor, binary, head->size) == (ssize_t)head->size;
        if (close(descriptor) != 0 || !written || rename(draft, path) != 0)
            unlink(draft);
    }
    free(path);
    free(draft);
}

void program_cache_save(const char *folder, uint64_t key, const program_binary *binary)
{
    if (binary->size > LARGEST_BINARY)
        return;
    header head = {.format = binary->format, .size = binary->size};
    head.checksum = checksum_of(key, &head, binary->bytes);
    write_file(folder, key, &head, binary->bytes);
}
