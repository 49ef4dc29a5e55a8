#include "io/metadata/photoshop.h"

#include "base/bytes.h"
#include "base/numbers.h"

#include <string.h>

enum { ID = 4, NAME = 6, LENGTH_SIZE = 4 }; /* within a resource */
enum { IPTC = 1028, COPYRIGHTED = 1034, ADDRESS = 1035, FIRST_PATH = 2000, LAST_PATH = 2999 };

/* The resolution and thumbnails are among these, with guides and the settings for printing. */
static bool is_editors_state(int id)
{
    enum { PRINT_FLAGS = 10000 };
    return (id >= 1000 && id < 1100) || (id >= 4000 && id < 5000) || id == PRINT_FLAGS;
}

/* The size of what comes before a resource's data, or 0 if no whole resource is there. */
static size_t head_size(const uint8_t *bytes, size_t left)
{
    if (left <= NAME || memcmp(bytes, "8BIM", 4) != 0)
        return 0;
    size_t head = NAME + (size_t)round_up(1 + bytes[NAME], 2) + LENGTH_SIZE;
    return head <= left && load_be(bytes + head - LENGTH_SIZE, 4) <= left - head ? head : 0;
}

bool photoshop_sift(const buffer *resources, buffer *credits, losses *lost, srcnn_error *error)
{
    for (size_t at = 0; at < resources->size && resources->data[at] != 0;) {
        const uint8_t *bytes = resources->data + at;
        size_t head = head_size(bytes, resources->size - at);
        if (head == 0) {
            note_loss(lost, "some of Photoshop's resources are lost: they cannot be read");
            break;
        }
        size_t size = head + load_be(bytes + head - LENGTH_SIZE, 4);
        int id = (int)load_be(bytes + ID, 2);
        if (id == IPTC || id == ADDRESS || (id == COPYRIGHTED && size > head && bytes[head])) {
            if (!buffer_append(credits, bytes, size, error) ||
                !buffer_append(credits, "", size % 2, error))
                return false;
        } else if (id >= FIRST_PATH && id <= LAST_PATH) {
            note_loss(lost, "Photoshop's paths are lost");
        } else if (!is_editors_state(id)) {
            note_loss(lost, "Photoshop's resource %d is lost", id);
        }
        at += size + size % 2;
    }
    return true;
}
