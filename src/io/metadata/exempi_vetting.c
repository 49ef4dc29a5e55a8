/* Exempi overflows its stack on deep XML, takes time as the square of a structure's fields, and
 * prints its complaints. So Expat, which it parses with, has a look first. */
#include "io/metadata/exempi_packet.h"

#include <errno.h>
#include <expat.h>
#include <string.h>

enum { MAX_DEPTH = 64, MAX_FIELDS = 4000 };

typedef struct survey {
    XML_Parser parser;
    int depth;
    int owners[MAX_DEPTH + 1]; /* the depth of the list's item that each open element is in */
    int fields[MAX_DEPTH + 1]; /* of those items so far */
    bool too_intricate, ended;
} survey;

static void give_up(survey *self)
{
    self->too_intricate = true;
    XML_StopParser(self->parser, XML_FALSE);
}

static void enter(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    survey *self = context;
    int depth = ++self->depth;
    if (depth > MAX_DEPTH) {
        give_up(self);
        return;
    }
    bool is_item = strcmp(name, "http://www.w3.org/1999/02/22-rdf-syntax-ns# li") == 0;
    self->owners[depth] = is_item ? depth : self->owners[depth - 1];
    self->fields[depth] = 0;
    int *fields = &self->fields[self->owners[depth]];
    *fields += 1 + XML_GetSpecifiedAttributeCount(self->parser) / 2;
    if (*fields > MAX_FIELDS)
        give_up(self);
}

/* Exempi does not mind what some writers leave after the last element. */
static void leave(void *context, const char *name)
{
    (void)name;
    survey *self = context;
    self->ended = --self->depth == 0;
    if (self->ended)
        XML_StopParser(self->parser, XML_FALSE);
}

/* Exempi also mends stray control characters and Latin-1, so those must not count as damage. */
static char plain_character(uint8_t byte)
{
    if (byte < ' ')
        return ' ';
    return (char)(byte > '~' || byte == '&' ? 'x' : byte);
}

/* Fails only for lack of memory. */
static bool parse(XML_Parser parser, const buffer *xmp)
{
    const uint8_t *start = memchr(xmp->data, '<', xmp->size); /* past a mark of byte order */
    int size = start ? (int)(xmp->data + xmp->size - start) : 0;
    char *copy = XML_GetBuffer(parser, size + 1);
    if (!copy)
        return false;
    for (int i = 0; i < size; i++)
        copy[i] = plain_character(start[i]);
    errno = 0; /* Expat takes some failures to allocate for an unknown prefix */
    XML_ParseBuffer(parser, size, XML_TRUE);
    return errno != ENOMEM;
}

bool packet_vet(const buffer *xmp, const char **flaw, srcnn_error *error)
{
    if (xmp->size > MAX_METADATA_BYTES) {
        *flaw = "it is over the limit for a block of metadata";
        return true;
    }
    survey self = {.parser = XML_ParserCreateNS("UTF-8", ' ')};
    if (!self.parser)
        return FAIL_MEMORY(error);
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, enter, leave);
    bool parsed = parse(self.parser, xmp);
    XML_ParserFree(self.parser);
    if (self.too_intricate)
        *flaw = "it is nested too deeply, or has too many properties";
    else if (!self.ended)
        *flaw = "it is damaged";
    return parsed || FAIL_MEMORY(error);
}
