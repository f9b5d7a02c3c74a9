/* The scene that the tests of restarts and of clusters share. */
#pragma once

/* Writes a small scene with every kind of state that a restart must carry, and gives its path: cloth in contact, beads
 * that wait for room, sleep, rain on the cloth, and a grid of air. It has 12 frames and a checkpoint every 3. */
const char *scene_of_everything(void);
