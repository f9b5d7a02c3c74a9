/* The inside of Cloth, for the files of this folder: what every rank knows, and the patches that this one holds. */
#pragma once

#include "body/nearby.h"
#include "cloth/moves.h"
#include "cloth/skin.h"
#include "cloth/untangle.h"
#include "partition/commons.h"
#include "step/cloth.h"
#include "step/tempo.h"

#include <stddef.h>

/* One garment of the scene file, made up. */
typedef struct {
    Fabric fabric;
    Piece *whole; /* made when first needed */
} Design;

/* One garment of the output. A unit is an agent's clothes together, or one free garment. */
typedef struct {
    Design *design;
    const Agent *agent; /* or NULL */
    int64_t unit;       /* the index of the unit's first outfit */
    int64_t first_vertex, first_slot, first_patch;
    Piece *part; /* while this rank holds only some of its patches; made when first needed */
} Outfit;

/* All that a vertex carries from one slice to the next. It is also the record of a checkpoint. */
typedef struct {
    FixedPoint position;
    SkinMemory skin;
    float velocity[3];
    uint32_t marks;
    float drift[3]; /* the mean velocity over the last step, for the output: contacts leave `velocity` a step behind */
    float padding;  /* zero */
} ClothVertex;

/* Waits for the next step; see ClothLoad. */
typedef struct {
    float impulse[3], kick[3], mass;
} VertexLoad;

/* A vertex's last step, for cloth_patch_faces. */
typedef struct {
    FixedRow from, to;
    int32_t slot;
    float inverse_density; /* area over mass, with its load; 0 while pinned */
} KeptVertex;

typedef struct {
    int64_t id, outfit;
    int32_t index, vertex_count; /* in the outfit's pattern */
    ClothVertex *vertices;
    ClothVertex *next;      /* the end of the slice, until all ranks accept it */
    VertexLoad *loads;      /* or NULL */
    ARRAY(KeptVertex) kept; /* its own vertices in order, then its rim */
    Box claim, observed;    /* where it is expected to be during the slice, and where it was */
    uint64_t stepped_with;  /* names the crew that made `next`; 0 for none */
    double work;
    MoveTotals totals; /* of the slice; a crew's first patch holds the crew's */
} HeldPatch;

typedef struct Workshop Workshop;

struct Cloth {
    const World *world;
    int steps_per_frame;
    int fewest_passes_per_bend;
    Slice first_slice;
    Pattern *patterns; /* by mesh; zeroed for those that are no garment */
    ARRAY(Design) designs;
    ARRAY(Commons) commons; /* the tables of large patterns and fabrics */
    ARRAY(Outfit) outfits;
    int64_t vertex_count, slot_count, patch_count;
    int32_t *owner; /* by patch id */

    ARRAY(HeldPatch) held; /* in ascending id */
    Workshop *workshop;
    double time; /* of the held state */
    bool keeps_faces;
    Tempo tempo;
    Reckoning reckoning;
    bool balanced;         /* at least once */
    int64_t failed_outfit; /* or NONE */
    Tangles tangles;       /* of the first step */
    MoveTotals totals;
};

static inline const Outfit *held_outfit(const Cloth *cloth, const HeldPatch *patch) {
    return &cloth->outfits.items[patch->outfit];
}
static inline const Fabric *outfit_fabric(const Outfit *outfit) { return &outfit->design->fabric; }
static inline const Pattern *outfit_pattern(const Outfit *outfit) { return outfit->design->fabric.pattern; }
static inline const Garment *outfit_garment(const Outfit *outfit) { return outfit->design->fabric.garment; }
static inline double outfit_scale(const Outfit *outfit) { return outfit->agent ? outfit->agent->scale : 1; }

static inline int64_t outfit_agent(const Cloth *cloth, const Outfit *outfit) {
    return outfit->agent ? outfit->agent - cloth->world->scene->agents.items : NONE;
}

static inline Groups outfit_groups(const Cloth *cloth, const Outfit *outfit) {
    return outfit->agent ? agent_garment_groups(cloth->world->scene, outfit->agent, outfit_garment(outfit))
                         : outfit_garment(outfit)->groups;
}

static inline int32_t held_first_slot(const Cloth *cloth, const HeldPatch *patch) {
    return outfit_pattern(held_outfit(cloth, patch))->patches.items[patch->index].first_slot;
}

/* Whatever is active at time 0 is so through the pre-roll. */
bool outfit_active(const Outfit *outfit, double time);
bool outfit_simulated(const Cloth *cloth, const Outfit *outfit, Slice slice);

/* The number of items, in ascending order of the int64_t at `offset`, in which that member is under `limit`. */
int64_t count_below(const void *items, int64_t count, size_t size, size_t offset, int64_t limit);
/* The outfit that holds an id. `first` is the offset in Outfit of first_vertex, first_slot or first_patch. */
int64_t cloth_find_outfit(const Cloth *cloth, size_t first, int64_t id);
/* The first held patch whose id is at least this; the count if there is none. */
int64_t cloth_find_held(const Cloth *cloth, int64_t id);
/* The end of the run of held patches, from `first` on, that are of one outfit. */
int64_t cloth_outfit_end(const Cloth *cloth, int64_t first);

/* With zeroed vertices. */
HeldPatch held_create(const Cloth *cloth, int64_t id);
void held_free(HeldPatch *patch);

/* Puts held patches of one outfit where they are when not simulated: on the skin, or at rest. */
void cloth_place(Cloth *cloth, int64_t first, int64_t end, double time);
/* Where one vertex of the mesh is then; `pose` is the agent's, if it has one. */
Vec3 outfit_point(const Cloth *cloth, const Outfit *outfit, const Pose *pose, int32_t vertex);

/* The vertices that no triangle uses go with a garment's first patch. */
static inline int64_t held_unused_count(const Cloth *cloth, const HeldPatch *patch) {
    const Pattern *pattern = outfit_pattern(held_outfit(cloth, patch));
    return patch->index == 0 ? pattern->mesh->points.count - pattern->slot_count : 0;
}
