/* A worn garment in the bind pose, in its character's own space, while it is fitted to the others; see tucks.h. */
#pragma once

#include "body/binding.h"
#include "cloth/model/model.h"
#include "core/bvh.h"

/* Arrays go by vertex of the simulated mesh. */
typedef struct {
    const Garment *garment;
    const Body *body;
    const Binding *binding;
    Triangles triangles; /* a view */
    Points modelled, points;
    bool *pinned;          /* exactly */
    double *least_heights; /* as in Tucks */
    Bvh tree;
} Layer;

Layer layer_create(const Cast *cast, int64_t agent, const ClothModel *model);
void layer_free(Layer *layer);
/* After its points have moved. */
void layer_fit_tree(Layer *layer);

/* The line from the skin through a vertex. */
typedef struct {
    Vec3 up;
    double room; /* from the vertex down to the deepest that it may go */
} Plumb;

Plumb layer_plumb(const Layer *layer, int32_t vertex);

/* Like segment_pierces_triangle. */
bool layer_is_pierced(const Layer *layer, int32_t triangle, Vec3 from, Vec3 to, double *share);
/* Pairs of a triangle of each. */
BvhPairs layer_crossings(const Layer *inner, const Layer *outer);
