/* The phases of a cloth step, which step.c puts in order. All are collective in a shared island. */
#pragma once

#include "step/cloth/context.h"

/* material.c. Aims the pins, finds gravity and the air's force, and leaves the expected motion in the move rows. */
void phase_forces(StepContext *context, Step step);
/* The parts of a material pass: stretch and bending; the stretch limit and soft pins; moving solids;
 * and, after the contacts, still solids and the new velocities. */
void phase_integrate(StepContext *context, int pass);
void phase_constrain(StepContext *context, int pass);
void phase_moving_solids(StepContext *context, int pass);
void phase_end_pass(StepContext *context, int pass);

/* wearers.c. Passes on the share of each root's acceleration that `inertia` hides from the clothes. */
void phase_inertia(StepContext *context, Step step);

/* failure.c. The checks of a step, in order; the guard has one in each substep. */
typedef enum { CHECK_START, CHECK_PREDICTED, CHECK_HALFWAY, CHECK_SOLVED, CHECK_GUARD, CHECK_END = 32 } Check;
/* Notes a failure of one of the island's garments, unless an earlier check has found one. */
void note_failure(StepOutcome *outcome, Step step, int check, int32_t garment);
/* At CHECK_START or CHECK_END. Notes the worn garments that are torn. */
void phase_find_tears(StepContext *context, Step step, Check check, StepOutcome *outcome);
/* Notes the garments whose moves burst. After any failure it stops all moves, so that the rest of the step is cheap. */
void check_moves(StepContext *context, Step step, Check check, StepOutcome *outcome);

/* solids.c. Gives each owned vertex its contact planes with bodies and colliders. */
void phase_find_solids(StepContext *context, Step step);
/* In a collision substep: gives the planes of colliders to vertices whose moves have strayed far from what was
 * expected. With `cuts`, it also cuts those moves short. */
void phase_catch_strays(StepContext *context, bool cuts);

/* boulders.c. Finds the vertices near each stand-in, once they have their planes; and the stand-ins' part in a pass. */
void phase_find_boulders(StepContext *context, Step step);
void phase_boulders(StepContext *context, Step step, int pass);

/* solid_faces.c. Finds the contacts of faces with solids, once the vertices have their planes. */
void phase_find_face_contacts(StepContext *context, Step step);
/* Their part in a material pass. */
void phase_face_contacts(StepContext *context, Step step, int pass);
/* The rest are for a collision substep. After the impacts: meets colliders with the faces that have strayed. */
void phase_catch_stray_faces(StepContext *context);
/* Before separation, which then makes room for it: closes a share of the faces' overlaps. */
void phase_mend_faces(StepContext *context);
/* After it: a face that got past a collider's ridge might stay there, so those have the last word. */
void phase_clear_ridges(StepContext *context);
/* At the end: counts the gaps from there. */
void phase_carry_faces_on(StepContext *context);

/* collide.c. Marks and nudges cloth that is crossed. */
void phase_untangle(StepContext *context, Step step, GarmentPairs *tangles);
/* Finds the pairs and contacts along the motion that is expected: all at the start of the step, and those of rows that
 * have strayed half way through it. */
void phase_detect_ahead(StepContext *context, Step step, Detection what, StepOutcome *outcome);
/* The same along the move rows as they are. Returns whether any row was searched. */
bool phase_detect(StepContext *context, Detection what);
/* The contacts' part in a material pass. */
void phase_support(StepContext *context, int pass);
/* Cuts the material's motion into the collision substeps. Notes a garment whose motion is not finite. */
void phase_divide_motion(StepContext *context, Step step, StepOutcome *outcome);
/* The parts of a collision substep. The last records sub-frames, and moves the start rows to its end. */
void phase_impacts(StepContext *context, Step step, StepOutcome *outcome);
void phase_separate(StepContext *context, Step step);
void phase_guard(StepContext *context, Step step, int substep, StepOutcome *outcome);
void phase_commit(StepContext *context, Step step, int substep, MoveTotals *totals);

/* step.c. One step of the island. */
void cloth_step(StepContext *context, Step step, StepOutcome *outcome);
