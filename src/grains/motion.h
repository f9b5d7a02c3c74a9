/* Moving particles without letting them through anything, and the flight of unpacked ones. */
#pragma once

#include "collider/walls.h"
#include "grains/model.h"
#include "grains/surfaces.h"

/* All that particles meet, apart from each other. */
typedef struct {
    Walls *walls;                  /* set to the step, the substep or the moment at hand */
    Walls *frame_walls;            /* set to the frame, for clearances */
    const GrainSurfaces *surfaces; /* or NULL */
    GrainSubstep substep;          /* as the surfaces see it */
    ARRAY(GrainView) views;
    GrainPlanes planes; /* that the surfaces gave for the substep */
} Obstacles;

void obstacles_free(Obstacles *obstacles);

/* Shows the first `count` particles to the surfaces, and gets their planes. `move` is that of a move by hand. Both are
 * collective if the surfaces are. */
void obstacles_begin(Obstacles *obstacles, const GrainModel *model, const Grain *grains, int64_t count, Span time,
                     Vec3 move);
void obstacles_end(Obstacles *obstacles);

/* Looks for walls up to `limit` away. */
void grain_renew_clearance(const Obstacles *obstacles, const GrainModel *model, Grain *grain, double limit);

/* Rounded down, so that it stays a lower bound. */
static inline float clearance_after(float clearance, double way) { return (float)((clearance - way) * (1 - 1e-6)); }

/* The last act of every substep: takes a particle as near to `to` as surfaces and walls let it go. */
void grain_arrive(const Obstacles *obstacles, const GrainModel *model, int32_t index, Grain *grain, Vec3 to,
                  Vec3 velocity);
/* The same where nothing can be in the way, and then true. */
static inline bool grain_arrive_freely(const Obstacles *obstacles, Grain *grain, Vec3 to, Vec3 velocity) {
    double way = vec_distance(grain->position, to);
    if (obstacles->surfaces || !(way + 2 * WALL_SKIN < grain->clearance)) return false;
    grain->clearance = clearance_after(grain->clearance, way);
    grain->position = to;
    floats_set(grain->velocity, velocity);
    return true;
}

/* One step of unpacked particles. */
void points_fly(Obstacles *obstacles, const GrainModel *model, GrainSet *set, Span time);
