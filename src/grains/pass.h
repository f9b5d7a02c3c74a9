/* The kernels of one packing pass: every contact pushes, then every bead moves.
 *
 * A contact is a spring as stiff as the pass allows, a damper shared among a bead's contacts, and springs for friction
 * and rolling resistance that last from pass to pass. All contacts read the same state and their pushes are summed as
 * integers, so neither their order nor the rank that computes them changes a bit. Distances are given as the speed that
 * covers them in one pass, and a spin as the speed that it gives the bead's surface. */
#pragma once

#include "core/simd.h"
#include "grains/model.h"

/* A row. Positions count quanta and wrap, so differences are exact at any distance from the origin. */
typedef struct {
    uint32_t x, y, z;
    float radius; /* in quanta, with half the gap */
} BeadPlace;

/* A row. Where beads spin, a second row with the spin follows each BeadMotion, each Kick and each drive, and
 * the count of contacts is that of the second row. */
typedef struct {
    float x, y, z;
    union {
        uint32_t packed;     /* an inverse mass as a float, with the count of contacts in place of its last bits */
        float contact_count; /* in a second row */
    };
} BeadMotion;

enum { CONTACT_COUNT_MASK = 31 };

static inline uint32_t motion_pack(float inverse_mass, unsigned contact_count) {
    uint32_t bits;
    memcpy(&bits, &inverse_mass, sizeof bits);
    return (bits & ~(uint32_t)CONTACT_COUNT_MASK) | contact_count;
}

static inline uint8_t motion_contact_count(BeadMotion motion) { return motion.packed & CONTACT_COUNT_MASK; }

/* A change of velocity in units of KICK_UNIT m/s, and a count of contacts. Sums wrap. */
typedef uint32_t Kick __attribute__((vector_size(16)));
#define KICK_UNIT 0x1p-18F

/* `eased` is negative after a pass in which the two sides did not touch. */
typedef struct {
    Lanes3 spring;
    float eased[BATCH];
    Lanes3 roll;
} CacheBatch;

/* Beads by their offsets. The arrays have room up to a whole batch. */
typedef struct {
    Indices a, b;
} NearPairs;

/* Pairs name a bead by four times its index, which x86 scales to one row or to two for free. */
enum { BEAD_STRIDE = 4, ONE_ROW = sizeof(Row) / BEAD_STRIDE, TWO_ROWS = 2 * ONE_ROW };

static inline int32_t offset_of_bead(int32_t bead) { return bead * BEAD_STRIDE; }
static inline int32_t bead_at_offset(int32_t offset) { return (int32_t)((uint32_t)offset / BEAD_STRIDE); }

/* Beads by their offsets; `a` has the lower id. */
typedef struct {
    int32_t a[BATCH], b[BATCH];
    CacheBatch cached;
} PairBatch;

/* A bead against a plane that moves steadily. */
typedef struct {
    int32_t bead[BATCH], tag[BATCH];
    uint32_t x[BATCH], y[BATCH], z[BATCH]; /* the bead's place before the first pass, */
    float gap[BATCH];                      /* and its gap there */
    Lanes3 normal, velocity;
    Lanes3 spin; /* of a bead that turns with the wall */
    float friction[BATCH], bounce[BATCH], threshold[BATCH], stiffness[BATCH];
    union {
        float rolling[BATCH];
        float wedged_friction[BATCH]; /* without spin: on a bead that has other contacts */
    };
    CacheBatch cached;
    Lanes3 pushed; /* the sum of the bead's changes of velocity */
} WallBatch;

/* The sum of n n^T over a bead's impacts, each by its weight: xx, yy, zz, xy, yz, zx. */
typedef struct {
    int32_t sums[6];
} ImpactAxes;

typedef struct {
    BeadPlace *places;
    BeadMotion *motions;
    Kick *kicks;
    uint32_t *impacts; /* by bead: the weight of its impacts in this pass; NULL if there can be none */
    ImpactAxes *impact_axes;
    const PairLaw *laws;
    float radius; /* of all beads in quanta, if they are alike */
    float seconds;
    float quantum_speed; /* one quantum a pass */
    float easing_speed;  /* at which an overlap that a contact was born with goes away */
    float bounce_threshold;
    float fast;     /* any contact that closes at this speed is an impact; INFINITY unless beads meet very fast */
    float softness; /* of the springs: below 1 in a pass that is shorter than usual, so that they bear the same loads */
    bool spins;
    bool alike; /* all beads have one size and mass */
} Pass;

/* How far ahead to look for contacts. */
typedef struct {
    float passes; /* at the present velocities */
    float slack;  /* for changes of velocity */
    float range;  /* of cohesion */
    float margin; /* in quanta: pairs that are further beyond their range cannot touch in this substep any more */
} Lookahead;

/* Moves the pairs that may soon touch from `near` into `close`, in place of what that held, and drops those
 * beyond the margin. */
SIMD_DECLARE(void, pass_sift, const Pass *pass, Lookahead lookahead, NearPairs *near, NearPairs *close);
/* `laws` has the first row of each pair's law, or is NULL for a plain model. */
/* Both add to `impacts` and `impact_axes`, before the pushes of the pass. */
SIMD_DECLARE(void, pass_weigh_pairs, const Pass *pass, const PairBatch *batches, const int32_t *laws,
             int64_t batch_count);
SIMD_DECLARE(void, pass_weigh_walls, const Pass *pass, const WallBatch *batches, int64_t batch_count, int passes_done);

/* Beads whose rows are to be asked for meanwhile. */
typedef struct {
    int64_t first, end;
} Upcoming;

SIMD_DECLARE(void, pass_push_pairs, const Pass *pass, PairBatch *batches, const int32_t *laws, int64_t batch_count,
             Upcoming upcoming);
SIMD_DECLARE(void, pass_push_walls, const Pass *pass, WallBatch *batches, int64_t batch_count, int passes_done);

/* What a pass does to each bead's motion: gravity, forces and drag, or sleep. It is scaled by `kept` and gains
 * `gained`. */
typedef struct {
    const Row *kept, *gained;
    bool shared; /* the first batch of rows holds for all beads */
} Drives;

/* Spends and clears the kicks, and moves the beads. `first` starts a batch. If `end` does not, the motions of the rest
 * of its batch are spoilt. */
SIMD_DECLARE(void, pass_move, const Pass *pass, Drives drives, int64_t first, int64_t end);
/* Moves ghosts as pass_move has moved their originals, once they have those motions. */
SIMD_DECLARE(void, pass_follow, const Pass *pass, int64_t first, int64_t end);
