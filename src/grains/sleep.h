/* Falling asleep and waking. A sleeper stands still, keeps its contacts, and bears its neighbours as it did awake. */
#pragma once

#include "collider/walls.h"
#include "core/sort.h"
#include "grains/pass.h"
#include "grains/surfaces.h"

void grain_wake(Grain *grain);
void sleep_wake_all(GrainSet *set);
/* At the end of a frame: puts those to sleep that have stayed put for long enough. */
void sleep_update(const GrainModel *model, GrainSet *set);

/* Columns of cells along gravity. Each has its key, and the lowest height in cells at which it was disturbed. */
typedef ARRAY(Keyed) Columns;

/* What rested on a bead must fall with it at once, not layer by layer, so all wakes that is at, beside or above a
 * disturbed place. The second takes the columns of all ranks, in any order, and sorts them. */
Columns sleep_columns_over(const GrainModel *model, Places places);
void sleep_wake_columns(const GrainModel *model, GrainSet *set, Columns columns);

/* Where a wall moves, opens, appears or leaves beside sleepers. */
Places sleep_disturbed_by_walls(const GrainModel *model, const GrainSet *set, Walls *walls);
/* Marks the sleepers that a near bead is about to strike or leave, and those whose plane moves. */
void sleep_mark_struck(const GrainModel *model, const GrainSet *set, const NearPairs *pairs, double seconds,
                       bool *struck);
void sleep_mark_pushed(const GrainModel *model, const GrainPlanes *planes, bool *struck);
