/* Contacts between cloth and cloth: thickness, layers and friction.
 *
 * They are relaxed together (Jacobi), each vertex's mass split among its contacts (Tonge et al. 2012), which keeps
 * momentum. What they add up to is summed in integers, so their order does not matter. */
#pragma once

#include "cloth/collision/narrow_phase.h"
#include "cloth/collision/sums.h"

/* The columns of a contact; those before are a near pair's. */
enum {
    CONTACT_GAP = NEAR_START, /* at the start of the step, beyond the target */
    CONTACT_TARGET,           /* the distance that it keeps */
    CONTACT_FRICTION,
    CONTACT_LAYER_WEIGHT, /* multiplies the first feature's inverse mass */
    CONTACT_PRELOAD,      /* the overlap that it remembers; under 0 until its first pass */
    CONTACT_PUSHED,       /* the depth that the last supporting pass undid, less what has been taken back since */
    CONTACT_OPENED_SHARE, /* of an overlap, in one pass */
    CONTACT_THIN,         /* the distance, if RELAX_BEAR is for it; else huge */
    CONTACT_OFFSET,       /* its rows again, in OFFSET_UNITs: four columns */
    CONTACT_IMPULSE = CONTACT_OFFSET + 4, /* so far, along the normal */
    CONTACT_TANGENT_IMPULSE,              /* so far, across it: three columns */
    CONTACT_COLUMNS = CONTACT_TANGENT_IMPULSE + 3
};

/* Metres. Under a stack a contact gives by some tenths of a millimetre, which only matters in layers closer than this.
 */
#define THIN_CONTACT 0.0025f

typedef struct {
    int32_t batch, first_row;
} TouchedBatch;

/* A zeroed one is ready. */
typedef struct {
    Columns tables[PARTS][PAIR_KINDS];
    Bytes border_rows; /* by row: ROW_WANTED once a contact at the border has read it, since the last DETECT_ALL */
    Bytes touched;     /* the same by batch of rows, for all contacts */
    ARRAY(TouchedBatch) batches; /* the owned ones that any contact may move */
    bool any_thin;               /* on any rank of the island, two garments may be closer than THIN_CONTACT */
    bool knows_thin;             /* that has been found out for this island */
} ContactSet;

static inline void contact_set_free(ContactSet *contacts) {
    for (Part part = 0; part < PARTS; part++)
        for (PairKind kind = 0; kind < PAIR_KINDS; kind++) columns_free(&contacts->tables[part][kind]);
    ARRAY_FREE(contacts->border_rows);
    ARRAY_FREE(contacts->touched);
    ARRAY_FREE(contacts->batches);
}

/* Even cloth with no thickness repels a little, so that the guard is left with gaps to work in. */
#define LEAST_DISTANCE (6 * SURE_GAP)

/* What holds between the first and the second feature of all pairs from two garments. */
typedef struct {
    float distance, range;
    float layer_weight;
    float first_friction_share;
    bool one_garment;
    float least_rest_gap;  /* within one garment, pairs that are closer than this at rest do not repel */
    float rest_gap_share;  /* and the others keep no more than this share of their gap at rest */
    float crease_reach;    /* and those that are closer than this at rest lie in one crease */
    const Topology *rings; /* if not NULL, parts that are an edge apart in it keep only LEAST_DISTANCE */
    float ring_reach;      /* at rest, no such parts lie further apart */
} ContactRule;

/* Turns the near pairs that repel into contacts. */
SIMD_DECLARE(void, contacts_add, Columns *contacts, Columns *near, const IslandLayout *layout, PairKind kind,
             const ContactRule *rule);

typedef enum {
    RELAX_SUPPORT, /* within a material pass, so that the material feels what it rests on */
    RELAX_BEAR,    /* the same again, for what a load presses thin contacts deeper than the tolerance */
    RELAX_WEIGH,   /* only finds how far each vertex's supporting contacts have closed */
    RELAX_COUNT,   /* only finds how many contacts share each vertex */
    RELAX_IMPACT,  /* takes away approach and slip */
    RELAX_SEPARATE /* opens gaps that are still too small */
} Relaxation;

typedef struct {
    Relaxation what;
    float tolerance; /* changes under this share of a contact's target are not made */
    bool inelastic;
    const float *preload; /* by row */
    Vec3 up;              /* against gravity, or zero */
} ContactPass;

/* Before RELAX_SUPPORT: splits the masses in the move rows as the last pass shared them. */
SIMD_DECLARE(void, contacts_split_masses, IslandState *state, const ContactSet *contacts);
/* Adds one pass to the sums, and to the contacts' impulses. Returns whether it changed anything. */
SIMD_DECLARE(bool, contacts_relax, RowSums sums, Columns *contacts, const Row *move, PairKind kind, ContactPass pass);
/* Moves the owned vertices by their sums, keeps them off solids, and clears those sums. */
SIMD_DECLARE(void, contacts_apply, IslandState *state, const ContactSet *contacts, RowSums sums, Relaxation what);
/* After RELAX_WEIGH, in place of contacts_apply. A contact pushes by how far it has closed in the step, so under a
 * steady load it would close again in each, and a stack would sink. So each vertex keeps a preload: the part of its
 * contacts' overlap that a load made. They start the next step pushing by that, and by no overlap that came about
 * otherwise. */
SIMD_DECLARE(void, contacts_remember, IslandState *state, RowSums sums);
