/* A small finished run with one of everything, for the tests of what reads shots. */
#pragma once

enum { SAMPLE_FRAMES = 3, SAMPLE_SHEET_VERTICES = 25, SAMPLE_PANEL_VERTICES = 5, SAMPLE_BEADS = 2 };

/* The second garment's name: it would end a USD string, an OBJ line and a path. */
#define SAMPLE_HOSTILE_NAME "1 p\"an<é>l\\ #"

/* A sheet, then a panel of one quad with UVs and an unused vertex, falling freely in centimetres above a floor and a
 * ball; and two beads. It has two samples a frame. The folder is made once. */
const char *sample_shot(void);
/* The same scene run again on `ranks`, with one value set. */
const char *sample_shot_with(int ranks, const char *set);
