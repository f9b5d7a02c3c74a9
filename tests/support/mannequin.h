/* The project's own character, for tests. */
#pragma once

/* Writes mannequin.glb, skirt.obj, shirt.obj and cape.obj into the scratch folder, once, and gives the `characters` of
 * a scene: `dressed` wears all three (about 1,700 vertices) and `bare` nothing. The clip `walk` suits 1.1 m/s. */
const char *mannequin_characters(void);
