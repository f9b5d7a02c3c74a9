#include "support/mannequin.h"

#include "io/scene.h"
#include "support/launch.h"
#include "support/scratch.h"

#include <stdarg.h>
#include <unistd.h>

const char *mannequin_characters(void) {
    if (access(scratch_path("mannequin.glb"), F_OK) != 0 &&
        !ended_with(COMMAND("python3", source_path("jobs/mannequin"), scratch_path("."), "--edge", "0.04"), 0))
        exit(EXIT_FAILURE);
    return "characters:\n"
           "  - {name: bare, body: mannequin.glb}\n"
           "  - name: dressed\n"
           "    body: mannequin.glb\n"
           "    wears:\n"
           "      - {name: skirt, mesh: skirt.obj, pins: [{box: [[-1, 1.05, -1], [1, 2, 1]]}]}\n"
           "      - {name: shirt, mesh: shirt.obj}\n"
           "      - {name: cape, mesh: cape.obj, pins: [{box: [[-1, 1.47, -1], [1, 2, 1]]}]}\n";
}

Cast *cast_of_scene(const char *yaml) {
    Error error;
    Scene *scene = scene_parse(yaml, scratch_path("scene.yaml"), NULL, &error);
    if (scene) return cast_create(scene, simd_best());
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

Cast *mannequin_cast(const char *format, ...) {
    char rest[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest, sizeof rest, format, arguments);
    va_end(arguments);
    return cast_of_scene(scratch_text("frames: 1\n%s%s\n", mannequin_characters(), rest));
}

void cast_close(Cast *cast) {
    Scene *scene = (Scene *)cast->scene;
    cast_destroy(cast);
    scene_free(scene);
}
