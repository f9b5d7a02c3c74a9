/* The contacts of one substep, laid out for the kernels. They start from the contact cache and end in it. */
#pragma once

#include "grains/search.h"

/* Its parts of the arrays that all lists share. A few large arrays can have huge pages, which many small ones cannot.
 */
typedef struct {
    int64_t first_near, near_count; /* not yet close enough to be solved */
    int64_t first_batch, room, count;
} PairList;

static inline int64_t batches_for(int64_t pairs) { return (pairs + BATCH - 1) / BATCH; }

/* Owned beads that follow each other, with their walls and some inner pairs. No later region's pairs have any of them,
 * so they can move as soon as this region and those before it have pushed. */
typedef struct {
    int32_t first, end; /* whole batches, but for the last region's end */
    int32_t reached;    /* its contacts have no bead from this one on */
    PairList pairs;
    int64_t first_wall, end_wall; /* batches */
} Region;

/* A zeroed one is empty. It keeps its memory from substep to substep. */
typedef struct {
    ARRAY(Region) regions;
    PairList border; /* the pairs with a ghost */
    NearPairs near;
    ARRAY(PairBatch) batches;
    Indices laws;     /* for each pair, unless the model is plain */
    NearPairs across; /* the border's near pairs, as they were found */
    NearPairs close;  /* on their way to a list */
    ARRAY(WallBatch) walls;
    int64_t wall_count;
    Indices room; /* by bead: the most contacts that it may have to cache */
    ContactCache spare;
} Contacts;

/* It borrows its items. */
static inline NearPairs near_pairs_of(const Contacts *contacts, const PairList *list) {
    return (NearPairs){{contacts->near.a.items + list->first_near, .count = list->near_count},
                       {contacts->near.b.items + list->first_near, .count = list->near_count}};
}

static inline PairBatch *batches_of(const Contacts *contacts, const PairList *list) {
    return contacts->batches.items + list->first_batch;
}

/* What contacts need of a Grain, in a row, since they visit many. */
typedef struct {
    int64_t id;
    int32_t first_cached;
    uint16_t cached_count, system;
} BeadLabel;

static inline const BeadLabel *label_at(const BeadLabel *labels, int32_t offset) {
    return (const BeadLabel *)((const char *)labels + (int64_t)offset * (int)(sizeof *labels / BEAD_STRIDE));
}

/* The particles of a substep: those that this rank owns, then ghosts. Two spare beads lie at `spare`, for padding. */
typedef struct {
    GrainSet *set;
    const GrainModel *model;
    BeadPlace *places;
    BeadMotion *motions;
    BeadLabel *labels;
    int32_t owned, spare;
} Beads;

/* The rows of a bead's motion. */
static inline int beads_rows(const Beads *beads) { return beads->model->spins ? 2 : 1; }
static inline BeadMotion *bead_motion(const Beads *beads, int32_t bead) {
    return beads->motions + (int64_t)bead * beads_rows(beads);
}

static inline bool bead_is_asleep(const Beads *beads, int32_t bead) {
    return beads->model->sleeps && beads->set->grains.items[bead].asleep;
}

/* A plane in the units of WallBatch. */
typedef struct {
    int32_t grain, tag;
    Vec3 normal, velocity, spin;
    double gap, friction, rolling, wedged_friction, bounce, threshold, stiffness;
} WallPlane;

/* Starts a substep with no regions and no contacts. */
void contacts_begin(Contacts *contacts, const Beads *beads);
/* A list with no contacts yet, of the pairs at the end of `near` from `first` on. Those with a ghost go to `across`. */
PairList contacts_add_list(Contacts *contacts, Simd simd, const Beads *beads, int64_t first);
/* After the last of those. */
void contacts_add_border(Contacts *contacts);
/* Adds to one of the lists those of the close pairs that can act on each other. Pairs that touch are close at the
 * `first` look, so later ones start afresh. */
void contacts_add_close(Contacts *contacts, PairList *list, Simd simd, const Beads *beads, bool first);
void contacts_add_wall(Contacts *contacts, const Beads *beads, const WallPlane *plane);
/* Pads the walls to whole batches, and gives the region those that no earlier one has. */
void contacts_close_walls(Contacts *contacts, const Beads *beads, Region *region);
/* Replaces the cache by the contacts that touch. Sleepers keep their others. */
void contacts_cache(Contacts *contacts, Simd simd, const Beads *beads);
/* After that, for each owned bead. Which of too many to keep would depend on their order, so none is. */
static inline void contacts_tell_grain(const Contacts *contacts, const Beads *beads, int32_t bead, Grain *grain) {
    grain->first_cached = beads->labels[bead].first_cached;
    int32_t count = contacts->room.items[bead] - grain->first_cached;
    grain->cached_count = count <= UINT16_MAX ? (uint16_t)count : 0;
}

void contacts_free(Contacts *contacts);

/* Moves the pairs of an owned bead and a ghost to the end of `border`, and drops those of two ghosts. */
SIMD_DECLARE(void, pairs_split_off_border, NearPairs *near, int32_t first_ghost, NearPairs *border);
/* Appends pairs to those `before`, and pads them with the two spare beads. Unless they are `fresh`, cache_recall must
 * follow. */
SIMD_DECLARE(void, pairs_append, PairBatch *batches, int64_t before, const NearPairs *pairs, int32_t spare, bool fresh);
/* Starts the pairs from the cache. */
SIMD_DECLARE(void, cache_recall, const Beads *beads, PairBatch *all, int64_t batch_count);
/* Both put the contacts that touch into a cache, each at its holder's `next` place. */
SIMD_DECLARE(void, cache_keep_pairs, const Beads *beads, const PairBatch *all, int64_t batch_count, int32_t *next,
             const ContactCache *into);
SIMD_DECLARE(void, cache_keep_walls, const WallBatch *batches, int64_t batch_count, int32_t *next,
             const ContactCache *into);

/* A new contact has no friction yet, and all of its overlap is eased out. */
static inline CachedContact cached_fresh(void) { return (CachedContact){.eased = INFINITY}; }

static inline void cache_batch_put(CacheBatch *batch, int64_t lane, CachedContact cached) {
    batch->spring.x[lane] = cached.spring[0];
    batch->spring.y[lane] = cached.spring[1];
    batch->spring.z[lane] = cached.spring[2];
    batch->eased[lane] = cached.eased;
    batch->roll.x[lane] = cached.roll[0];
    batch->roll.y[lane] = cached.roll[1];
    batch->roll.z[lane] = cached.roll[2];
}

static inline bool cached_is_taken(const CachedContact *cached) { return cached->eased < 0; }

/* A sleeper keeps the contacts that no substep solves, so one that is solved is marked, lest it be kept twice. */
static inline CachedContact cached_take(bool asleep, CachedContact *cached) {
    CachedContact taken = *cached;
    if (asleep) cached->eased = -1;
    return taken;
}
