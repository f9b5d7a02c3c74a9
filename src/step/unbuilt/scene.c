/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "io/scene.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

Scene *scene_load(const char *path, const SceneOptions *options, Error *error) {
    error_set(error, STATUS_BAD_INPUT, "reading scenes is not built yet (%s)", __FILE__);
    return NULL;
}
Scene *scene_parse(const char *text, const char *path, const SceneOptions *options, Error *error) {
    return scene_load(path, options, error);
}
void scene_free(Scene *scene) {}
