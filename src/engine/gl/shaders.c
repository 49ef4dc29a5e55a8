#include "engine/gl/shaders.h"

#include "base/embedded.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/system.h"
#include "base/text.h"
#include "engine/gpu/program_cache.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    shader_recipe recipe;
    GLuint shader;
} entry;

void recipe_define(shader_recipe *recipe, const char *name, int value)
{
    TEXT_APPEND(recipe->constants, "#define %s %d\n", name, value);
}

static const char *file_text(const char *name)
{
    if (!name)
        return "";
    const embedded_file *file = embedded_find(embedded_shaders, name);
    assert(file);
    return file->bytes;
}

static bool fail_with_log(const char *file, const char *stage, char *log, srcnn_error *error)
{
    log[strcspn(log, "\n")] = '\0';
    return FAIL(error, SRCNN_ERROR_DEVICE, "the shader %s failed to %s: %s", file, stage,
                *log ? log : "the driver gave no reason");
}

enum { SOURCE_PARTS = 8 };

static const shader_recipe cover = {.file = "cover.vert"};

bool is_compute_shader(const char *file)
{
    return strstr(file, ".comp") != NULL;
}

static void list_source(const shader_cache *cache, const shader_recipe *recipe,
                        const char *parts[SOURCE_PARTS])
{
    bool computes = is_compute_shader(recipe->file);
    *parts++ = computes ? "#version 430\n" : cache->fragment_header;
    *parts++ = file_text(computes ? NULL : "maps.glsl");
    *parts++ = recipe->constants;
    for (int i = 0; i < COUNT_OF(recipe->preludes); i++)
        *parts++ = file_text(recipe->preludes[i]);
    *parts++ = "#line 1\n";
    *parts = file_text(recipe->file);
}

static uint64_t hash_source(const shader_cache *cache, uint64_t so_far, const shader_recipe *recipe)
{
    const char *parts[SOURCE_PARTS];
    list_source(cache, recipe, parts);
    for (int i = 0; i < SOURCE_PARTS; i++)
        so_far = hash_more(so_far, parts[i], strlen(parts[i]));
    return so_far;
}

static bool attach(const shader_cache *cache, GLuint linked, GLenum kind,
                   const shader_recipe *recipe, srcnn_error *error)
{
    const char *parts[SOURCE_PARTS];
    list_source(cache, recipe, parts);
    GLuint stage = glCreateShader(kind);
    glShaderSource(stage, COUNT_OF(parts), parts, NULL);
    glCompileShader(stage);
    GLint compiled = GL_FALSE;
    char log[300] = "";
    glGetShaderiv(stage, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(stage, sizeof log, NULL, log);
    glAttachShader(linked, stage);
    glDeleteShader(stage);
    return compiled || fail_with_log(recipe->file, "compile", log, error);
}

static bool attach_stages(const shader_cache *cache, GLuint shader, const shader_recipe *recipe,
                          srcnn_error *error)
{
    if (is_compute_shader(recipe->file))
        return attach(cache, shader, GL_COMPUTE_SHADER, recipe, error);
    return attach(cache, shader, GL_VERTEX_SHADER, &cover, error) &&
           attach(cache, shader, GL_FRAGMENT_SHADER, recipe, error);
}

static bool build(const shader_cache *cache, GLuint shader, const shader_recipe *recipe,
                  srcnn_error *error)
{
    if (!attach_stages(cache, shader, recipe, error))
        return false;
    glLinkProgram(shader);
    GLint linked = GL_FALSE;
    char log[300] = "";
    glGetProgramiv(shader, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(shader, sizeof log, NULL, log);
    return linked || fail_with_log(recipe->file, "link", log, error);
}

/* Returns whether `shader` is now linked. */
static bool binary_load(const char *folder, uint64_t key, GLuint shader)
{
    program_binary found;
    if (!program_cache_load(folder, key, &found))
        return false;
    glProgramBinary(shader, found.format, found.bytes, (GLsizei)found.size);
    free(found.bytes);
    GLint linked = GL_FALSE;
    glGetProgramiv(shader, GL_LINK_STATUS, &linked);
    return linked;
}

static void binary_save(const char *folder, uint64_t key, GLuint shader)
{
    GLint size = 0;
    glGetProgramiv(shader, GL_PROGRAM_BINARY_LENGTH, &size);
    program_binary binary = {.bytes = size > 0 ? allocate((size_t)size, 1, NULL) : NULL};
    if (!binary.bytes)
        return;
    glGetProgramBinary(shader, size, &size, &binary.format, binary.bytes);
    binary.size = (uint32_t)size;
    program_cache_save(folder, key, &binary);
    free(binary.bytes);
}

static bool load_or_build(const shader_cache *cache, GLuint shader, const shader_recipe *recipe,
                          srcnn_error *error)
{
    if (!cache->folder)
        return build(cache, shader, recipe, error);
    uint64_t key = hash_source(cache, hash_source(cache, cache->driver_hash, &cover), recipe);
    if (binary_load(cache->folder, key, shader))
        return true;
    glProgramParameteri(shader, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    if (!build(cache, shader, recipe, error))
        return false;
    binary_save(cache->folder, key, shader);
    return true;
}

void shader_cache_start(shader_cache *cache, const gl_context *context, const char *folder,
                        double *compile_seconds)
{
    cache->compile_seconds = compile_seconds;
    snprintf(cache->fragment_header, sizeof cache->fragment_header,
             "#version %s\n#define PACKED %d\n", context->is_es ? "300 es" : "330",
             !context->renders_floats);
    cache->folder = folder && context->saves_binaries ? text_format(NULL, "%s", folder) : NULL;
    cache->driver_hash = hash_more(HASH_START, context->name, strlen(context->name));
}

bool shader_get(shader_cache *cache, const shader_recipe *recipe, GLuint *shader,
                srcnn_error *error)
{
    const entry *entries = (const entry *)cache->entries.data;
    for (size_t i = 0; i < cache->entries.size / sizeof(entry); i++) {
        if (strcmp(entries[i].recipe.file, recipe->file) == 0 &&
            strcmp(entries[i].recipe.constants, recipe->constants) == 0) {
            *shader = entries[i].shader;
            return true;
        }
    }
    double start = clock_seconds();
    entry added = {*recipe, glCreateProgram()};
    bool built = load_or_build(cache, added.shader, recipe, error) &&
                 buffer_append(&cache->entries, &added, sizeof added, error);
    *cache->compile_seconds += clock_seconds() - start;
    *shader = added.shader;
    return built;
}

void shader_cache_free(shader_cache *cache)
{
    buffer_free(&cache->entries);
    free(cache->folder);
}

void set_int(GLuint shader, const char *name, int value)
{
    glUniform1i(glGetUniformLocation(shader, name), value);
}

void set_pair(GLuint shader, const char *name, int x, int y)
{
    glUniform2i(glGetUniformLocation(shader, name), x, y);
}
