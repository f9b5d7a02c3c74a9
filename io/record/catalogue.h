/* The garments and bodies of a shot, and the distinct meshes that they are made from, as scene.h5 holds them. */
#pragma once

#include "io/record/target.h"
#include "io/shot/shot.h"

typedef struct {
    char *name;   /* in a new block */
    Affine place; /* of its mesh at rest */
    int64_t layer;
    Groups groups;
} PartFacts;

/* All is asked for part by part, as a rank keeps it only for its share of a crowd. That is quick in ascending order. */
typedef struct {
    int64_t count;
    int32_t (*mesh)(void *context, int64_t part);
    PartFacts (*facts)(void *context, int64_t part);
    void *context;
} PartList;

typedef struct {
    ARRAY(ShotMesh) meshes;
    PartList garments, bodies;
} Catalogue;

static inline const ShotMesh *listed_mesh(const Catalogue *catalogue, const PartList *parts, int64_t part) {
    return &catalogue->meshes.items[parts->mesh(parts->context, part)];
}

/* Collective. Each rank writes an even share of the rows. */
void catalogue_write(const Catalogue *catalogue, const ShotTarget *target, Store *store);
/* Whether a dataset of scene.h5 follows from the catalogue, in either format. */
bool catalogue_writes(const char *name);
