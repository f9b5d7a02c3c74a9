/* One garment of the scene file as cloth: rest shape, masses and stiffness. All agents that wear it share it. */
#pragma once

#include "cloth/model/lattice.h"
#include "cloth/model/topology.h"
#include "scene/garment.h"

typedef struct {
    int32_t pin; /* in the garment's pins */
    int32_t slot;
    double strength, max_distance;
} PinnedSlot;

/* The nearest exactly pinned point along the cloth, and how far from it the stretch limit lets a vertex be. */
typedef struct {
    int32_t pinned; /* in ClothModel.pinned, or NONE */
    float length;
} Tether;

/* Arrays go by slot. */
typedef struct {
    const Garment *garment;
    const Topology *topology;
    Vec3 *rest;  /* placed */
    Vec3 centre; /* of the rest shape */
    Row *normal; /* at rest; outward, where the garment is worn */
    float *mass, *area, *friction, *drag;
    float heaviest; /* the largest of the masses */
    double whole_mass, whole_area;
    float *longest_edge; /* by patch: of those that touch it */
    double spacing;      /* the mean edge length */
    float coarsest;      /* the longest edge of all */
    Lattice lattice;     /* its stretch and bending */
    ARRAY(PinnedSlot) pinned;
    Tether *tethers; /* NULL without exact pins */
} ClothModel;

/* `gravity` is its size, in m/s². */
ClothModel model_create(const Garment *garment, const Topology *topology, const SelfCollision *settings, double gravity,
                        Simd simd);
Tables model_tables(ClothModel *model);
/* Before its topology. */
void model_free(ClothModel *model);

/* An edge's length at rest and at its stretch limit. */
typedef struct {
    float length, longest;
} Rope;

Rope model_rope(const ClothModel *model, const Edge *edge);

static inline bool pinned_exactly(const PinnedSlot *pinned) {
    return pinned->strength >= 1 && pinned->max_distance <= 0;
}

/* The share of the garment's thickness that a slot has. */
static inline float model_thickness_share(const ClothModel *model, int32_t slot) {
    const float *painted = model->garment->paint.thickness;
    return painted ? painted[model->topology->vertex_of_slot[slot]] : 1;
}

/* Fills in the pinned slots and the tethers. */
void model_find_pins(ClothModel *model);
