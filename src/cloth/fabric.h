/* One garment of the scene file as cloth: rest shape, masses and stiffness. All agents that wear it share it. */
#pragma once

#include "cloth/pattern.h"
#include "scene/garment.h"

/* Material passes in each collision step. */
enum { MATERIAL_PASSES = 16 };

typedef struct {
    int32_t pin; /* in the garment's pins */
    int32_t slot;
    double strength;
} PinnedSlot;

/* The nearest exactly pinned point along the cloth, and how far from it the stretch limit lets a vertex be. */
typedef struct {
    int32_t pinned; /* in Fabric.pinned, or NONE */
    float length;
} Tether;

/* Arrays go by slot. */
typedef struct {
    const Garment *garment;
    const Pattern *pattern;
    Vec3 *rest;  /* placed */
    Vec3 centre; /* of the rest shape */
    Row *normal; /* at rest; outward, where the garment is worn */
    float *mass, *area, *friction;
    float heaviest;      /* the largest of the masses */
    float *reach;        /* by patch: the longest edge that touches it */
    double spacing;      /* the mean edge length */
    double damping;      /* seconds by which bending looks ahead */
    int passes_per_bend; /* soft cloth needs bending less often than stretch */
    ARRAY(PinnedSlot) pinned;
    Tether *tethers; /* NULL without exact pins */
} Fabric;

Fabric fabric_create(const Garment *garment, const Pattern *pattern, const SelfCollision *settings,
                     double step_seconds);
Tables fabric_tables(Fabric *fabric);
/* Before its pattern. */
void fabric_free(Fabric *fabric);

typedef struct {
    float length, compliance, longest;
} Stretch;

typedef struct {
    float cos, sin; /* of the angle at rest */
    float compliance;
} Bend;

Stretch fabric_stretch(const Fabric *fabric, const Edge *edge);
Bend fabric_bend(const Fabric *fabric, const Edge *hinge);

static inline bool pinned_exactly(const Fabric *fabric, const PinnedSlot *pinned) {
    return pinned->strength >= 1 && fabric->garment->pins.items[pinned->pin].max_distance <= 0;
}

/* Fills in the pinned slots and the tethers. */
void fabric_find_pins(Fabric *fabric);
