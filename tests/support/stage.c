#include "support/stage.h"

#include "core/hash.h"
#include "support/mannequin.h"
#include "support/scratch.h"

#include <glib.h>

Stage stage_open(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *yaml = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Stage stage = {.cast = cast_of_scene(scratch_text("frames: 24\n%s", yaml))};
    g_free(yaml);
    stage.colliders = colliders_create(stage.cast->scene);
    stage.walls = walls_create(stage.colliders, stage.cast);
    return stage;
}

void stage_close(Stage *stage) {
    walls_destroy(stage->walls);
    colliders_destroy(stage->colliders);
    cast_close(stage->cast);
}

Flyer stage_fly(const Stage *stage, Flyer flyer, double from, double to, int steps) {
    for (int step = 0; step < steps; step++) {
        walls_set(stage->walls, from + (to - from) * step / steps, from + (to - from) * (step + 1) / steps);
        walls_advance_point(stage->walls, 1, &flyer.position, &flyer.velocity, stage->cast->scene->gravity);
    }
    return flyer;
}

const char *scratch_drawing(const char *name, const char *elements) {
    scratch_write(name, scratch_text("<svg xmlns='http://www.w3.org/2000/svg' viewBox='-1 -1 2 2'>%s</svg>", elements));
    return name;
}

Vec3 random_point(uint64_t *state, double reach) {
    double x = hash_draw(state, -reach, reach), y = hash_draw(state, -reach, reach);
    return (Vec3){x, y, hash_draw(state, -reach, reach)};
}
