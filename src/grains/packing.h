/* The parts of one substep of packed particles. step/grains/step.c has them in order. */
#pragma once

#include "grains/contacts.h"
#include "grains/motion.h"

typedef struct {
    double start, seconds, pass_seconds;
    float shortening; /* a pass's length over that of a usual one */
    int passes;
    bool fast; /* beads may close by a good part of their size in one usual pass */
} PassTiming;

/* A wall's tangent plane, and where it touches the wall. */
typedef struct {
    WallContact contact;
    Vec3 point;
} WallTangent;

typedef ARRAY(WallTangent) WallTangents;

/* The arrays of a substep. One with only `simd` set is ready, and its memory is kept for the next. */
typedef struct {
    Simd simd;
    Beads beads;
    Search search;
    Contacts contacts;
    Pass pass;
    Drives drives;
    Lookahead lookahead;
    int passes_per_look; /* most near pairs never touch, so they get only a cheap look every few passes */
    PassTiming timing;
    SearchQuery query;
    ARRAY(Row) rows, drive_rows;
    ARRAY(BeadLabel) labels;
    Indices near_walls; /* the owned beads whose clearance may not last, in ascending order */
    ARRAY(Kick) kicks;
    WallTangents tangents;
    Indices given_walls; /* by plane of the surfaces: its place among the walls */
    ARRAY(uint32_t) impacts;
    ARRAY(ImpactAxes) impact_axes;
} PackingScratch;

/* Leaves it ready for use. */
void packing_free(PackingScratch *packing);

/* Starts a substep of a set whose first `owned` particles are this rank's, in which beads may come to touch from
 * `margin` metres beyond their reach. Returns the new place of each owned particle. */
const int32_t *packing_sort(PackingScratch *packing, const GrainModel *model, const GrainSet *set, int32_t owned,
                            double margin);
/* Moves the particles to those places, and copies them into the kernels' arrays. */
void packing_load(PackingScratch *packing, const GrainModel *model, GrainSet *set, PassTiming timing);
/* Broad phase: makes the regions, and finds their near pairs and those of the border. */
void packing_find_pairs(PackingScratch *packing);
/* Adds a contact for each tangent plane of the colliders and surfaces that an owned bead may reach. */
void packing_find_planes(PackingScratch *packing, const Obstacles *obstacles);
/* Sets the passes' constants, once it is known who sleeps. */
void packing_prepare_passes(PackingScratch *packing);

/* Gives the particles from `first` up to `end` the spin that the passes left, and turns each by the mean of that and
 * the one before. */
SIMD_DECLARE(void, beads_turn, const Beads *beads, int32_t first, int32_t end, float seconds);
/* Sweeps each owned bead to where the passes left it. */
void packing_store(PackingScratch *packing, Obstacles *obstacles);
/* Tells the surfaces' planes what they gave. */
void packing_report_impulses(const PackingScratch *packing, Obstacles *obstacles);
