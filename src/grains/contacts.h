/* The contacts of one span of passes, laid out for the kernels, and the grips that they start from and leave behind. */
#pragma once

#include "grains/search.h"

typedef struct {
    NearPairs near; /* not yet close enough to be solved */
    ARRAY(PairBatch) batches;
    Indices laws; /* for each pair, unless the family is plain */
    int64_t count;
} PairList;

/* A zeroed one is empty. It keeps its memory from span to span. */
typedef struct {
    PairList inner, border; /* border pairs have a ghost */
    NearPairs close;
    ARRAY(WallBatch) walls;
    int64_t wall_count;
    Indices claims; /* by bead: the contacts whose grips it would hold */
    Grips spare;
} Contacts;

/* What contacts need of a Grain, in a row, since they visit many. */
typedef struct {
    int64_t id;
    int32_t first_grip;
    uint16_t grip_count, system;
} BeadLabel;

/* The particles of a span: those that this rank owns, then ghosts. Two spare beads lie at `spare`, for padding. */
typedef struct {
    GrainSet *set;
    const Family *family;
    BeadPlace *places;
    BeadMotion *motions;
    BeadLabel *labels;
    int32_t owned, spare;
} Company;

static inline bool bead_is_asleep(const Company *company, int32_t bead) {
    return company->family->sleeps && company->set->grains.items[bead].asleep;
}

/* A plane in the units of WallBatch. */
typedef struct {
    int32_t grain, tag;
    Vec3 normal, velocity;
    double gap, friction, crowded_friction, bounce, threshold, stiffness;
} WallPlane;

/* Starts a span with no contacts, and with all near pairs in `inner.near`, from where those with a ghost move on. */
void contacts_begin(Contacts *contacts, Simd simd, const Company *company);
/* Adds to one of the lists those of the close pairs that can act on each other. */
void contacts_add_close(Contacts *contacts, PairList *list, Simd simd, const Company *company);
void contacts_add_wall(Contacts *contacts, const Company *company, const WallPlane *plane);
/* Pads the walls to whole batches. */
void contacts_close_walls(Contacts *contacts, const Company *company);
/* Replaces the grips of the owned particles by those of the contacts that touch. Sleepers keep their others. */
void contacts_keep_grips(Contacts *contacts, Simd simd, const Company *company);
void contacts_free(Contacts *contacts);

/* Moves the pairs of an owned bead and a ghost to `border`, and drops those of two ghosts. */
SIMD_DECLARE(void, pairs_split_off_border, NearPairs *near, int32_t first_ghost, NearPairs *border);
/* Starts the pairs from `first` up to `end` from their grips. */
SIMD_DECLARE(void, grips_recall, const Company *company, PairBatch *batches, int64_t first, int64_t end);
/* Bit i says that the sides of contact i touched. */
SIMD_DECLARE(unsigned, grips_touching, const GripBatch *grips);

/* A contact with no grip has no friction yet, and all of its overlap is eased out. */
static inline Row grip_fresh(void) { return (Row){0, 0, 0, INFINITY}; }

static inline void grip_put(GripBatch *batch, int64_t lane, Row grip) {
    batch->spring.x[lane] = grip.x;
    batch->spring.y[lane] = grip.y;
    batch->spring.z[lane] = grip.z;
    batch->eased[lane] = grip.w;
}

/* Marks a sleeper's grip as in use, so that it is not kept twice. */
static inline Row grip_take(bool asleep, Row *grip) {
    Row taken = *grip;
    if (asleep) grip->w = -1;
    return taken;
}
