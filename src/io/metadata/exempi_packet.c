#include "io/metadata/exempi_packet.h"

#include "base/loader.h"

#include <assert.h>
#include <errno.h>
#include <exempi/xmp.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
#define EXEMPI_FUNCTIONS(F) \
    F(xmp_delete_property) F(xmp_free) F(xmp_get_property) \
    F(xmp_has_property) F(xmp_init) F(xmp_iterator_free) \
    F(xmp_iterator_new) F(xmp_iterator_next) F(xmp_new) \
    F(xmp_register_namespace) F(xmp_serialize) F(xmp_set_property) \
    F(xmp_string_cstr) F(xmp_string_free) F(xmp_string_len) \
    F(xmp_string_new) F(xmp_terminate)
/* clang-format on */
DECLARE_LIBRARY(exempi, EXEMPI_FUNCTIONS);
DEFINE_LIBRARY(exempi, EXEMPI_FUNCTIONS, EXEMPI_FILES)

struct xmp_packet {
    XmpPtr tree;
    XmpStringPtr text;
    bool changed, failed;
};

xmp_path path_in(xmp_space space, const char *name)
{
    xmp_path path = {.space = xmp_names[space].address};
    snprintf(path.steps, sizeof path.steps, "%s", name);
    return path;
}

xmp_path path_field(xmp_path parent, const char *name)
{
    size_t end = strlen(parent.steps);
    assert(end + 1 + strlen(name) < sizeof parent.steps);
    snprintf(parent.steps + end, sizeof parent.steps - end, "/%s", name);
    return parent;
}

xmp_path path_item(xmp_path parent, int index)
{
    size_t end = strlen(parent.steps);
    snprintf(parent.steps + end, sizeof parent.steps - end, "[%d]", index + 1);
    return parent;
}

bool packet_has(xmp_packet *self, xmp_path path)
{
    return exempi.xmp_has_property(self->tree, path.space, path.steps);
}

const char *packet_text(xmp_packet *self, xmp_path path)
{
    bool found = exempi.xmp_get_property(self->tree, path.space, path.steps, self->text, NULL);
    return found ? exempi.xmp_string_cstr(self->text) : "";
}

double packet_number(xmp_packet *self, xmp_path path)
{
    const char *text = packet_text(self, path);
    char *end;
    double number = strtod(text, &end);
    if (end == text)
        return NAN;
    return *end == '/' ? number / strtod(end + 1, NULL) : number;
}

void packet_set_text(xmp_packet *self, xmp_path path, const char *text)
{
    const char *old = packet_text(self, path);
    if (!*old || strcmp(old, text) == 0)
        return;
    self->changed = true;
    self->failed |= !exempi.xmp_set_property(self->tree, path.space, path.steps, text, 0);
}

void packet_set_number(xmp_packet *self, xmp_path path, double number)
{
    if (!isfinite(number) || number == packet_number(self, path))
        return;
    char text[64];
    int divisor = number == floor(number) ? 1 : 1000;
    if (strchr(packet_text(self, path), '/'))
        snprintf(text, sizeof text, "%.15g/%d", round(number * divisor), divisor);
    else
        snprintf(text, sizeof text, "%.10g", round(number * 1e6) / 1e6);
    packet_set_text(self, path, text);
}

void packet_remove(xmp_packet *self, xmp_path path)
{
    if (!packet_has(self, path))
        return;
    self->changed = true;
    self->failed |= !exempi.xmp_delete_property(self->tree, path.space, path.steps);
}

/* The iterator keeps names of its own, so what it has passed may be removed. */
void packet_remove_all(xmp_packet *self, xmp_space space, const char *start)
{
    const char *address = xmp_names[space].address;
    XmpIteratorPtr each = exempi.xmp_iterator_new(self->tree, address, "", XMP_ITER_JUSTCHILDREN);
    self->failed |= !each;
    while (each && exempi.xmp_iterator_next(each, NULL, self->text, NULL, NULL)) {
        const char *name = exempi.xmp_string_cstr(self->text), *colon = strchr(name, ':');
        if (colon && strncmp(colon + 1, start, strlen(start)) == 0) {
            self->changed = true;
            self->failed |= !exempi.xmp_delete_property(self->tree, address, name);
        }
    }
    if (each)
        exempi.xmp_iterator_free(each);
}

static bool store(xmp_packet *self, buffer *xmp, srcnn_error *error)
{
    enum { LEAST_PADDING = 1 }; /* 0 asks for 2 kB */
    self->failed |=
        !exempi.xmp_serialize(self->tree, self->text, XMP_SERIAL_USECOMPACTFORMAT, LEAST_PADDING);
    xmp->size = 0;
    return buffer_append(xmp, exempi.xmp_string_cstr(self->text), exempi.xmp_string_len(self->text),
                         error);
}

static bool parse_and_edit(buffer *xmp, void (*edit)(xmp_packet *, void *), void *context,
                           const char **flaw, srcnn_error *error)
{
    for (int i = 0; i < XMP_SPACE_COUNT; i++)
        exempi.xmp_register_namespace(xmp_names[i].address, xmp_names[i].prefix, NULL);
    xmp_packet self = {.tree = exempi.xmp_new((const char *)xmp->data, xmp->size)};
    if (!self.tree) {
        *flaw = "it is damaged";
        return true;
    }
    self.text = exempi.xmp_string_new();
    edit(&self, context);
    bool stored = !self.changed || store(&self, xmp, error);
    if (self.failed)
        *flaw = "Exempi cannot edit it";
    exempi.xmp_string_free(self.text);
    exempi.xmp_free(self.tree);
    return stored;
}

/* Exempi has one table of prefixes for the whole process, so one file's would show in the next.
 * Starting it afresh takes a fifth of a millisecond. */
bool packet_edit(buffer *xmp, void (*edit)(xmp_packet *packet, void *context), void *context,
                 const char **flaw, srcnn_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!packet_vet(xmp, flaw, error))
        return false;
    if (*flaw)
        return true;
    if (!load_exempi(error))
        return fail_about("XMP", error);
    pthread_mutex_lock(&lock);
    errno = 0; /* the only sign that memory ran out: Exempi would just not find a property */
    bool done = exempi.xmp_init() || FAIL(error, SRCNN_ERROR_SYSTEM, "Exempi cannot start");
    if (done) {
        done = parse_and_edit(xmp, edit, context, flaw, error);
        exempi.xmp_terminate();
    }
    bool starved = errno == ENOMEM;
    pthread_mutex_unlock(&lock);
    return starved ? FAIL_MEMORY(error) : done;
}
