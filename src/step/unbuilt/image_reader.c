/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "io/image.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

Image *image_decode(const Bytes *bytes, Error *error) {
    error_set(error, STATUS_BAD_INPUT, "reading images is not built yet (%s)", __FILE__);
    return NULL;
}
void image_destroy(Image *image) {}
