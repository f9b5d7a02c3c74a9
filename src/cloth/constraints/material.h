/* The cloth's material through one step. In each pass, stretch and bending move the cloth on, as constraints/schedule.h
 * says. Then constraints correct the positions: the stretch limit, soft pins and contacts. The kernels work on one
 * garment's owned vertices, and on moves from the start of the step, which stay precise. */
#pragma once

#include "cloth/constraints/schedule.h"
#include "cloth/constraints/site_laws.h"
#include "cloth/state/state.h"

/* Ropes that may reach their limit in this step, and share no vertex. */
typedef struct {
    int32_t offset[2][BATCH];
    Lanes3 edge;          /* at the start of the step */
    float longest[BATCH]; /* in this step */
} WatchedBatch;

/* Offsets are from `stretch_at`, in its units. */
typedef struct {
    ARRAY(Row) after[2]; /* by the number of the iteration, modulo 2 */
} OffsetRows;

/* What one garment needs during a step, and no longer. Its memory is reused. */
typedef struct {
    /* By row: positions, in finer units than the state's, from which the next stretch and bending are measured. In
     * the first pass, w of `stretch_at` is for SiteShares. */
    ARRAY(FixedRow) stretch_at, bend_at;
    ARRAY(Row) load;                     /* the acceleration, and the inverse mass */
    OffsetRows offsets, earlier_offsets; /* tiles write the first while they read the second */
    ARRAY(Lanes3) mean_velocity;         /* by batch of rows, if the schedule has a memory */
    ARRAY(Iteration) iterations;
    ARRAY(WatchedBatch) watched;
    int64_t first_watched[PARTS + 1];
    /* By batch of sites, for all tiles. */
    ARRAY(SiteLaw) laws;
    ARRAY(LawShape) shapes;
    ARRAY(CellLaw) cell_laws; /* after LATTICE_WIDTH spare ones */
    ARRAY(BendLaw) bend_laws; /* two for each */
    ARRAY(Lanes3) step_loads,
        pass_loads; /* the acceleration from all but stretch: without and with bending and pressure */
} PassScratch;

/* One garment through one step: views of its rows in the island, and its constants. */
typedef struct {
    const LocalPartition *local;
    VertexBatch *batches;
    const FixedRow *start; /* the garment's rows */
    Row *move;
    PassScratch scratch;
    SiteScratch *sites;
    Schedule schedule;
    int finer_bits; /* that the scratch's positions have */
    float scale;
    float spacing; /* the mean edge length */
    float step_seconds;
    float air_density;
    float pressure;
    float slack;    /* the share of its strain that cloth may keep in this step: 0, unless it is still
                     * being sewn or shrunk */
    float heaviest; /* the largest mass of a vertex, without loads */
    bool worn, has_moving_planes;
} MaterialSolve;

/* Whether bending acts as a load in a pass. It does so in the middle of the passes that it stands for. */
static inline bool material_bend_loads(const MaterialSolve *solve, int pass) {
    int spacing = solve->schedule.passes_per_bend;
    return spacing && pass % spacing == spacing / 2;
}

/* How many iterations are taken between exchanges. Stiff bending is found again for each. */
static inline int material_depth(const MaterialSolve *solve) {
    return solve->schedule.passes_per_bend ? MIN(solve->local->depth, solve->schedule.iterations) : 1;
}

/* Sets the garment's constants and its schedule, given `local`, `sites`, `scale`, `worn` and `step_seconds`, and sizes
 * its scratch. */
void material_prepare(MaterialSolve *solve, const ClothModel *model);
void material_release(MaterialSolve *solve);

/* Finds the acceleration, with the air's drag and lift, and leaves the expected motion in `move`. */
SIMD_DECLARE(void, material_begin, const MaterialSolve *solve);
/* After that. The ghost rows of `move` must be there. */
SIMD_DECLARE(void, material_watch_ropes, MaterialSolve *solve);
/* Sets the scratch's loads, and its positions for the first pass. */
SIMD_DECLARE(void, material_locate, const MaterialSolve *solve);

/* For stiff bending: sets `bend_at`, ghosts too, to where an iteration begins. */
SIMD_DECLARE(void, material_follow_offsets, const MaterialSolve *solve, int iteration);
/* Takes material_depth iterations from `first`, or those that are left. It reads the ghost rows of `stretch_at`, those
 * of `bend_at` where it bends, and after the first iteration those of the last offsets. At a depth over 1 it also reads
 * those of `load` and of the offsets before the last. The last iteration leaves its offsets in `move`. */
void material_iterate(MaterialSolve *solve, Simd simd, int pass, int first);
/* Turns those into the pass's moves. */
SIMD_DECLARE(void, material_advance, const MaterialSolve *solve);

/* The parts of material_iterate, for one tile. `fourths` may be NULL. */
SIMD_DECLARE(void, sites_take, Lanes3 *sites, SiteShares *fourths, const LatticeTile *tile, const void *rows);
SIMD_DECLARE(void, sites_take_loads, const MaterialSolve *solve, const LatticeTile *tile);
SIMD_DECLARE(void, bend_measure, const MaterialSolve *solve, const LatticeTile *tile);
/* Sets the loads of the pass. The call that `begins` the step also sets the laws. */
SIMD_DECLARE(void, bend_add_loads, const MaterialSolve *solve, const LatticeTile *tile, bool begins);
SIMD_DECLARE(void, stretch_set_laws, const MaterialSolve *solve, const LatticeTile *tile, bool begins);
SIMD_DECLARE(void, pressure_add_loads, const MaterialSolve *solve, const LatticeTile *tile);
SIMD_DECLARE(void, stretch_iterate, const MaterialSolve *solve, const LatticeTile *tile, const Lanes3 *loads,
             int index);
SIMD_DECLARE(void, sites_give, Row *rows, const LatticeTile *tile, const Lanes3 *sites);

/* The rest of a pass. The ghost rows of `move` must be there for the border. */
SIMD_DECLARE(void, material_limit, const MaterialSolve *solve, Part part);
/* Moving solids act before contacts between cloth, and still ones after them. So cloth that is pinched keeps its order,
 * and lets what moves overlap it. */
SIMD_DECLARE(void, material_meet_moving_solids, const MaterialSolve *solve, int pass);
/* Takes the velocities from the pass's moves, and sets the scratch's positions for the next. */
SIMD_DECLARE(void, material_end_pass, const MaterialSolve *solve, int pass);
