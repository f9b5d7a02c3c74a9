/* Who must be stepped with whom during a slice, from where the patches are expected to be.
 *
 * Units whose boxes overlap form a crew. A crew that lies on one rank is stepped with no message; all the others
 * together are the shared crew, which sees other ranks' patches as ghosts. The plan only decides what is looked at, so
 * any plan that misses no pair gives the same bits. */
#pragma once

#include "step/cloth/state.h"

typedef struct {
    int64_t id;
    Box box;
} Claim;

typedef ARRAY(Claim) Claims;

typedef struct {
    Indices held;  /* its patches on this rank, ascending */
    uint64_t name; /* equal names mean the same patches and ghosts */
} Crew;

enum { SHARED_CREW = 0 };

typedef struct {
    ARRAY(Crew) crews;
    Indices crew_of_held; /* NONE for a patch that is not simulated */
    Claims ghosts;        /* of the shared crew, in ascending id */
} Plan;

/* Sets the claim of each held patch from its motion; an empty one if it is not simulated in this slice. */
void plan_stake_claims(Cloth *cloth, Slice slice);

/* Collective. From the claims, or from what was observed. */
Plan plan_make(const Cloth *cloth, Slice slice, bool observed);
void plan_free(Plan *plan);

/* After the crews have been stepped: did a held patch leave its claim? */
bool plan_was_left(const Cloth *cloth);
/* Collective, if one did on any rank. Did the plan still miss no pair? If it may have, the claims are widened. */
bool plan_held_good(Cloth *cloth, Slice slice, const Plan *plan);
