/* Groups outfits whose swept boxes overlap into islands, which are stepped independently through a slice.
 *
 * An island that lies on one rank is stepped with no message. All the others together are the shared island, which sees
 * other ranks' patches as ghosts. The boxes are predicted, and checked afterwards. A plan only decides what is looked
 * at, so any plan that misses no pair gives the same bits. */
#pragma once

#include "partition/components.h"
#include "step/cloth/solver.h"

typedef struct {
    int64_t id;
    Box box;
} PatchBox;

typedef ARRAY(PatchBox) PatchBoxes;

typedef struct {
    Indices owned;      /* its patches on this rank, ascending */
    uint64_t signature; /* equal ones mean the same patches and ghosts */
} Island;

enum { SHARED_ISLAND = 0, ANY_LEVEL = -1 };

/* Which patches a plan is for, and by which boxes. */
typedef struct {
    Meeting meeting;
    const uint8_t *levels; /* by outfit; see step/cloth/levels.h. With ANY_LEVEL it may be NULL */
    int level;
    bool observed; /* and not predicted */
} PlanRequest;

typedef struct {
    PlanRequest request;
    ARRAY(Island) islands;
    Indices island_of_owned; /* NONE for a patch that it is not for */
    PatchBoxes ghosts;       /* of the shared island, in ascending id */
    Ids border_outfits;      /* those of its outfits that other ranks may meet */
} Plan;

/* Predicts the bounds of each owned patch for some seconds; empty ones if its instance is not `simulated`. */
void plan_predict_bounds(Cloth *cloth, const bool *simulated, double seconds);

/* Collective. */
Plan plan_make(const Cloth *cloth, PlanRequest request);
void plan_free(Plan *plan);
/* Collective. A new list of the pairs of outfits whose boxes overlap, of which this rank has one at least. The owners
 * of their whole outfits are then known. */
NodeLinks plan_link_outfits(const Cloth *cloth, PlanRequest request);

/* After the islands have been stepped: did an owned patch leave its predicted bounds? */
bool plan_was_exceeded(const Cloth *cloth, const Plan *plan);
/* Collective, if one did on any rank. Did the plan still miss no pair? If it may have, those bounds are widened. */
bool plan_was_complete(Cloth *cloth, const Plan *plan);
