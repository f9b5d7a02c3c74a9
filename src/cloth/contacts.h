/* Contacts between cloth and cloth: thickness, layers and friction.
 *
 * They are relaxed together (Jacobi), each vertex's mass split among its contacts (Tonge et al. 2012), which keeps
 * momentum. What they add up to is summed in integers, so their order does not matter. */
#pragma once

#include "cloth/proximity.h"

/* The columns of a contact; those before are a near pair's. */
enum {
    CONTACT_GAP = NEAR_START, /* at the start of the step, beyond the target */
    CONTACT_TARGET,           /* the distance that it keeps */
    CONTACT_FRICTION,
    CONTACT_HOLD,    /* multiplies the first feature's inverse mass */
    CONTACT_IMPULSE, /* so far, along the normal */
    CONTACT_GRIP,    /* so far, across it: three columns */
    CONTACT_COLUMNS = CONTACT_GRIP + 3
};

/* The weight of one whole contact in the w of a sum. */
#define SUM_WEIGHT 65536.0f

/* Adds to a row's sum a shift that counts with a weight. */
static inline void sum_add(FixedRow *sum, Vec3 shift, double weight) {
    FixedRow part = fixed_row(fixed_point(vec_scale(shift, weight)), (uint32_t)ceil(weight * SUM_WEIGHT));
    *sum = (FixedRow){sum->x + part.x, sum->y + part.y, sum->z + part.z, sum->w + part.w};
}

/* The weighted mean of those shifts. It clears the sum. */
static inline Vec3 sum_take_mean(FixedRow *sum) {
    Vec3 mean = vec_scale(fixed_difference(*sum, (FixedRow){0}), SUM_WEIGHT / fmax(sum->w, SUM_WEIGHT / 256));
    *sum = (FixedRow){0};
    return mean;
}

/* What holds between the first and the second feature of all pairs from two garments. */
typedef struct {
    float distance, range;
    float hold;
    float first_friction_share;
    bool one_garment;
    float least_rest_gap; /* within one garment, pairs that are closer than this at rest do not repel */
    float rest_gap_share; /* and the others keep no more than this share of their gap at rest */
} ContactRule;

/* Turns the near pairs that repel into contacts. */
SIMD_DECLARE(void, contacts_add, Island *island, PairKind kind, const ContactRule *rule, Columns *contacts);

typedef enum {
    RELAX_SUPPORT, /* within a material pass, so that the material feels what it rests on */
    RELAX_COUNT,   /* only finds how many contacts share each vertex */
    RELAX_IMPACT,  /* takes away approach and slip */
    RELAX_SEPARATE /* opens gaps that are still too small */
} Relaxation;

/* Before RELAX_SUPPORT: splits the masses in the move rows as the last pass shared them. */
SIMD_DECLARE(void, contacts_split_masses, Island *island);
/* Adds one pass to the sums; changes under `tolerance` times a contact's target are not made. Returns whether there
 * were any others. */
SIMD_DECLARE(bool, contacts_relax, Island *island, Part part, PairKind kind, Relaxation what, float tolerance);
/* Moves the owned vertices by their sums, keeps them off solids, and clears those sums. */
SIMD_DECLARE(void, contacts_apply, Island *island, Relaxation what);
