/* What changes while an island is stepped: positions, velocities and moves, by the rows of its layout. */
#pragma once

#include "cloth/state/layout.h"
#include "cloth/state/vertex.h"
#include "core/rows.h"

static inline Vec3 lanes_get(const Lanes3 *lanes, int lane) {
    return (Vec3){lanes->x[lane], lanes->y[lane], lanes->z[lane]};
}

static inline void lanes_set(Lanes3 *lanes, int lane, Vec3 value) {
    lanes->x[lane] = (float)value.x;
    lanes->y[lane] = (float)value.y;
    lanes->z[lane] = (float)value.z;
}

/* Contact planes with solids; see cloth/solids/query.h. */
typedef struct {
    Lanes3 normal, motion;
    float gap[BATCH], friction[BATCH];
} PlaneLanes;

typedef enum { STILL_PLANES, MOVING_PLANES } Planes;

/* Owned vertices, a lane each. */
typedef struct {
    Lanes3 velocity;
    Lanes3 moved;              /* since the start of the step */
    Lanes3 acceleration;       /* from `pull` and the air */
    float inverse_mass[BATCH]; /* 0 while pinned */
    union {
        Lanes3 push;           /* until moves_take_impacts: motion that mends an overlap, and so gives no speed */
        Lanes3 unguarded_move; /* from moves_take_pushes to moves_finish: the move before the guard changes it */
    };
    Lanes3 pull, wind; /* the acceleration from gravity and loads, and the air's velocity */
    float free_inverse_mass[BATCH];
    float area[BATCH];
    float mass_splits[BATCH]; /* how many contacts split the vertex's mass between them */
    PlaneLanes planes[2];
    _Alignas(64) int32_t first_row;
    uint16_t plane_lanes[2][2]; /* [still or moving][plane]: the lanes that have one */
} VertexBatch;

/* The normal of the solid that a vertex lies on, or zero. */
static inline Vec3 batch_backing(const VertexBatch *batch, int lane) {
    const float widest_gap = 1e-3f;
    for (int k = 0; k < 2; k++)
        if (batch->planes[k].gap[lane] < widest_gap) return lanes_get(&batch->planes[k].normal, lane);
    return vec_all(0);
}

/* The low and the high halves of a batch's SkinMemory. */
typedef struct {
    uint32_t base[BATCH], second[BATCH];
} SkinTracks;

static inline SkinMemory tracks_get(const SkinTracks *tracks, int lane) {
    return (SkinMemory)tracks->second[lane] << 32 | tracks->base[lane];
}

static inline void tracks_set(SkinTracks *tracks, int lane, SkinMemory memory) {
    tracks->base[lane] = (uint32_t)memory;
    tracks->second[lane] = (uint32_t)(memory >> 32);
}

typedef ARRAY(FixedRow) FixedRows;

/* A row in a sub-frame. */
typedef struct {
    FixedRow position;
    Row velocity;
} RowSample;

/* A zeroed one is ready for state_reset. Rows pack a fourth word, so that one exchange or gather brings all four. */
typedef struct {
    ARRAY(VertexBatch) batches;
    ARRAY(FixedRow) start;      /* the position at the start of the step or substep; w is the marks */
    ARRAY(Row) move;            /* the move from there that is being solved for; w is the mobility */
    FixedRows step_start;       /* `start` as the slice's last step began */
    FixedRows slice_start;      /* and as its first did, where particles need that */
    ARRAY(RowSample) samples;   /* [sub-frame - 1][row]; see cloth/state/samples.h */
    ARRAY(float) preload;       /* see contacts_remember */
    ARRAY(SkinTracks) skin;     /* by batch of rows */
    bool masses_split;          /* some vertex may have mass_splits other than 1 */
    bool marked, ghosts_marked; /* some owned row, or some ghost, may have a mark */
} IslandState;

static inline uint32_t *state_marks(const IslandState *state, int64_t row) { return &state->start.items[row].w; }

/* How far a row gives to a unit impulse in the solve that is under way: its inverse mass for the material, that times
 * its mass_splits for contacts, and its area over its mass for separation and the guard. It is 0 while pinned. */
static inline float state_mobility(const IslandState *state, int64_t row) { return state->move.items[row].w; }

/* The batch of an owned row of the garment; the row's lane is row % BATCH. */
static inline VertexBatch *state_batch(const IslandState *state, const IslandGarment *garment, int32_t row) {
    return &state->batches.items[garment->first_batch + (row - garment->first_row) / BATCH];
}

static inline FixedRow reported_row(const RowReport *report) {
    return (FixedRow){report->words[0], report->words[1], report->words[2], report->words[3]};
}

/* Makes zeroed rows for a layout. */
void state_reset(IslandState *state, const IslandLayout *layout);
void state_free(IslandState *state);

/* Copies the start rows. */
void state_keep_start(FixedRows *copy, const IslandState *state);

/* Sets `marked`. */
void state_note_marks(IslandState *state, const IslandLayout *layout);
/* Gives the ghosts the marks in their owners' reports of `start`; the other ghosts have none. */
void state_set_ghost_marks(IslandState *state, const IslandLayout *layout, RowReports starts);
