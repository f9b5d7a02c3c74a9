/* Cuts a mesh into patches. Checkpoints hold the vertices patch by patch, so a shot keeps the cuts that it began with.
 */
#pragma once

#include "core/derived.h"
#include "scene/mesh.h"

typedef struct {
    const Mesh *mesh;
    Derived *derived; /* or NULL */
} PatchCutter;

/* A GraphCutter for the graph of the mesh's used vertices; its context is a PatchCutter. */
void cut_patches(void *cutter, int32_t count, const int32_t *first_neighbour, const int32_t *neighbours, int32_t parts,
                 int32_t *part);
