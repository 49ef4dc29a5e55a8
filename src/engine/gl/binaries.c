#include "engine/gl/binaries.h"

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

bool binary_load(const char *folder, uint64_t key, GLuint shader)
{
    char *path = path_for(folder, key, "program");
    FILE *file = path ? fopen(path, "rb") : NULL;
    free(path);
    if (!file)
        return false;
    header head;
    bool sized = fread(&head, sizeof head, 1, file) == 1 && head.size <= LARGEST_BINARY;
    void *binary = sized ? allocate(head.size, 1, NULL) : NULL;
    GLint linked = GL_FALSE;
    if (binary && fread(binary, head.size, 1, file) == 1 &&
        checksum_of(key, &head, binary) == head.checksum) {
        glProgramBinary(shader, head.format, binary, (GLsizei)head.size);
        glGetProgramiv(shader, GL_LINK_STATUS, &linked);
    }
    free(binary);
    fclose(file);
    return linked;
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

void binary_save(const char *folder, uint64_t key, GLuint shader)
{
    GLint size = 0;
    glGetProgramiv(shader, GL_PROGRAM_BINARY_LENGTH, &size);
    void *binary = size > 0 && size <= LARGEST_BINARY ? allocate((size_t)size, 1, NULL) : NULL;
    if (!binary)
        return;
    header head = {0};
    glGetProgramBinary(shader, size, &size, &head.format, binary);
    head.size = (uint32_t)size;
    head.checksum = checksum_of(key, &head, binary);
    write_file(folder, key, &head, binary);
    free(binary);
}
