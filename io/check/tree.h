/* A tree of boxes in double precision. The checks share no geometry with the solver, so that one fault cannot both
 * cause a crossing and hide it. */
#pragma once

#include "scene/mesh.h"

typedef struct {
    Box box;
    int32_t after; /* the first node that is not below this one */
    int32_t item;  /* in a leaf; else negative */
} TreeNode;

/* Depth first. */
typedef ARRAY(TreeNode) Tree;

Tree tree_of_boxes(const Box *boxes, int64_t count);
Tree tree_of_triangles(const Vec3 *points, const Triangle *triangles, int64_t count);

/* Finds the next item whose box meets `reach`, which may shrink between calls. `*node` starts at 0. */
static inline bool tree_next(const Tree *tree, const Box *reach, int32_t *node, int32_t *item) {
    while (*node < tree->count) {
        const TreeNode *here = &tree->items[*node];
        bool meets = box_overlaps(here->box, *reach);
        *node = meets ? *node + 1 : here->after;
        *item = here->item;
        if (meets && here->item >= 0) return true;
    }
    return false;
}
