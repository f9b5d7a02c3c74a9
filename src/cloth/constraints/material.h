/* The cloth's material through one step. In each pass, stretch and bending move the cloth on, as constraints/schedule.h
 * says. Then constraints correct the positions: the stretch limit, soft pins and contacts. The kernels work on one
 * garment's owned vertices, and on moves from the start of the step, which stay precise. */
#pragma once

#include "cloth/constraints/schedule.h"
#include "cloth/state/state.h"

/* For one step, each stress of a stretch triangle is `stiffness` times a length or a cosine, less `offset`. */
typedef struct {
    float stiffness[STRAINS][BATCH], offset[STRAINS][BATCH];
} StressLaw;

typedef struct {
    StressLaw half[2];
} StretchLaws;

/* For one step, a bend element's moments follow from `gain` times its angles, less `offset`. */
typedef struct {
    float gain[BATCH], offset[3][BATCH];
} BendLaw;

/* A limit batch's edges at the start of the step. */
typedef struct {
    Lanes3 edge;
    float longest[BATCH];      /* in this step */
    _Alignas(64) bool watched; /* some lane may reach its limit */
} StartEdges;

/* Owned vertices during the iterations of a pass. */
typedef struct {
    Lanes3 offset, last_move; /* from `origin`, in the units of the scratch's positions */
    Lanes3 load;              /* the acceleration from all but the forces that are iterated */
    float inverse_mass[BATCH];
    Lanes3 origin; /* the bits of a position */
} TrialBatch;

/* What one garment needs during a step, and no longer. Its memory is reused. */
typedef struct {
    /* By row: positions, in finer units than the state's, from which the next stretch and bending are measured. In
     * the first iteration of a step, w of `stretch_at` is the share of a vertex's mass that is its
     * own, and no load's. */
    ARRAY(FixedRow) stretch_at, bend_at;
    ARRAY(Row) force, bend_load;
    ARRAY(Iteration) iterations;
    /* By batch. */
    ARRAY(TrialBatch) trials;
    ARRAY(StretchLaws) stretch;
    ARRAY(BendLaw) bend;
    ARRAY(StartEdges) edges;
} PassScratch;

/* One garment through one step: views of its rows in the island, and its constants. */
typedef struct {
    const LocalPartition *local;
    VertexBatch *batches;
    const FixedRow *start; /* the garment's rows */
    Row *move;
    PassScratch scratch;
    Schedule schedule;
    int finer_bits; /* that the scratch's positions have */
    float scale;
    float step_seconds;
    float air_density;
    float pressure;
    float slack;    /* the share of its strain that cloth may keep in this step: 0, unless it is still
                     * being sewn or shrunk */
    float heaviest; /* the largest mass of a vertex, without loads */
    bool has_moving_planes;
    bool near_limit; /* some batch of edges is watched */
} MaterialSolve;

/* Whether bending acts as a load in a pass. It does so in the middle of the passes that it stands for. */
static inline bool material_bend_loads(const MaterialSolve *solve, int pass) {
    int spacing = solve->schedule.passes_per_bend;
    return spacing && pass % spacing == spacing / 2;
}

/* Sets the garment's constants and its schedule, given `local`, `scale` and `step_seconds`, and sizes its scratch. */
void material_prepare(MaterialSolve *solve, const ClothModel *model);
void material_release(MaterialSolve *solve);

/* Finds the acceleration, with the air's drag and lift, and leaves the expected motion in `move`. */
SIMD_DECLARE(void, material_begin, const MaterialSolve *solve);
/* Returns what `near_limit` is to be. */
SIMD_DECLARE(bool, material_measure_edges, const MaterialSolve *solve);
/* Sets the scratch's positions for the first pass. */
SIMD_DECLARE(void, material_locate, const MaterialSolve *solve);

/* One iteration: these two add up forces, and the third moves the scratch's positions by them. Their ghost rows must be
 * there for the border, which comes last. A pass's last iteration leaves the moves in `move`. The call that `begins`
 * the step also sets the laws. */
SIMD_DECLARE(void, material_stretch, const MaterialSolve *solve, Part part, bool begins);
SIMD_DECLARE(void, material_bend, const MaterialSolve *solve, Part part, bool begins);
SIMD_DECLARE(void, material_iterate, const MaterialSolve *solve, int pass, int iteration);

/* The rest of a pass. The same holds for the ghost rows of `move`. */
SIMD_DECLARE(void, material_limit, const MaterialSolve *solve, Part part);
/* Moving solids act before contacts between cloth, and still ones after them. So cloth that is pinched keeps its order,
 * and lets what moves overlap it. */
SIMD_DECLARE(void, material_meet_moving_solids, const MaterialSolve *solve, int pass);
/* Takes the velocities from the pass's moves, and sets the scratch's positions for the next. */
SIMD_DECLARE(void, material_end_pass, const MaterialSolve *solve, int pass);
