/* The project's own character, for tests. */
#pragma once

#include "body/cast.h"

/* Writes mannequin.glb, skirt.obj, shirt.obj and cape.obj into the scratch folder, once, and gives the `characters` of
 * a scene: `dressed` wears all three (about 1,700 vertices) and `bare` nothing. The clip `walk` suits 1.1 m/s. */
const char *mannequin_characters(void);

/* The cast of a scene that has those characters and the rest of its YAML. A refused scene ends the program. */
Cast *mannequin_cast(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same for a scene that is given whole. */
Cast *cast_of_scene(const char *yaml);
/* Frees its scene too. */
void cast_close(Cast *cast);
