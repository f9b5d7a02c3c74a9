/* The cloth that stand-ins meet in one step: vertices, and the triangles that are too large for those to keep them out.
 */
#pragma once

#include "cloth/collision/sums.h"
#include "cloth/solids/stand_in.h"

typedef struct {
    int32_t stand_in;
    int32_t row[3]; /* a vertex has only the first */
    Vec3 from[3];   /* where they start, from the stand-in's origin */
    Vec3 moved[3];  /* of a triangle's corners, as the last pass left them */
    float radius;   /* how far from the centre it belongs */
    float overlap;  /* how much of that it lacks at the start */
} StandInContact;

typedef struct {
    StandIns stand_ins;
    ARRAY(StandInSums) sums; /* by stand-in, of one pass */
    ARRAY(StandInContact) vertices, faces;
} StandInContacts;

/* Once the vertices have their planes: appends what a stand-in may meet of an owned patch in this step. */
void stand_in_find_contacts(StandInContacts *contacts, int32_t stand_in, const IslandLayout *layout,
                            const IslandState *state, const IslandPatch *patch, double step_seconds);

void stand_ins_push_vertices(StandInContacts *contacts, const IslandLayout *layout, IslandState *state, int pass,
                             double pass_seconds);
/* After that, once the moves have reached their ghosts. Adds the pushes on the corners to `pushes`. */
void stand_ins_push_faces(StandInContacts *contacts, const IslandLayout *layout, const IslandState *state, int pass,
                          double pass_seconds, RowSums pushes);
/* Moves the owned corners by those, and by the ones that other ranks have reported. */
void stand_ins_move_corners(const StandInContacts *contacts, IslandState *state, RowSums pushes, RowReports reported);
