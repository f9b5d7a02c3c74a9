/* Making elements, for the files of this folder. */
#pragma once

#include "cloth/model/lattice_layout.h"

/* What elements are made from. */
typedef struct {
    const Garment *garment;
    const Topology *topology;
    Facets facets;
    const float *mass;
    const bool *held;         /* by slot: pinned exactly through the whole shot */
    const int32_t *materials; /* by region: the first region that has the same material */
    double span;              /* from the pins to the farthest point, or half across a garment that has none */
    double gravity;
    Simd simd;
} ElementSource;

/* Each fills its part of the cells. */
void lattice_add_stretch(Lattice *lattice, const ElementSource *source, FacetPairs pairs);
void lattice_add_bending(Lattice *lattice, const ElementSource *source, FacetPairs pairs);

/* Room for so many elements, each of which uses its first `corners`. */
static inline VibratingMesh vibrating_mesh(const ElementSource *source, int64_t count, int corners) {
    return (VibratingMesh){NEW(Oscillators, (count + BATCH - 1) / BATCH), count, corners, source->mass,
                           source->topology->slot_count};
}

static inline const Material *facet_material(const ElementSource *source, const Facet *facet) {
    return &source->garment->materials.items[facet->region];
}

static inline bool facet_is_held(const ElementSource *source, const Facet *facet) {
    return source->held[facet->slot[0]] && source->held[facet->slot[1]] && source->held[facet->slot[2]];
}
