/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "io/body.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool body_is_rigged(const char *path) { return !strstr(path, ".obj"); }
Rig *body_read(const char *path, const Affine *upright, uint64_t *hash, Error *error) {
    error_set(error, STATUS_BAD_INPUT, "reading bodies is not built yet (%s)", __FILE__);
    return NULL;
}
void rig_free(Rig *rig) {}
