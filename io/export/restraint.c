#include "io/export/restraint.h"

#include "core/closest.h"
#include "io/compact/clearance.h"
#include "io/shot/twins.h"

void fine_cloth_free(FineCloth *cloth) {
    ARRAY_FREE(cloth->flat);
    ARRAY_FREE(cloth->smooth);
    ARRAY_FREE(cloth->triangles);
}

/* It holds the triangle under any restraints. */
static Box swept_box(const FineCloth *cloth, Triangle triangle) {
    return box_union(triangle_box(cloth->flat.items, triangle), triangle_box(cloth->smooth.items, triangle));
}

static Bvh swept_tree(const FineCloth *cloth, Triangles triangles) {
    Box *boxes = memory_resize(NULL, triangles.count, sizeof *boxes);
    for (int64_t i = 0; i < triangles.count; i++) boxes[i] = swept_box(cloth, triangles.items[i]);
    Bvh tree = bvh_build(boxes, (int32_t)triangles.count);
    free(boxes);
    return tree;
}

typedef struct {
    const FineCloth *cloth;
    double gap;
    Sheet whole;
    Vec3 *points;
    uint8_t *restraints;
    bool *moved; /* by vertex, in the last round */
} Search;

/* Restrains each vertex of the pairs that are too close by one more part. Returns whether any moved. */
static bool restrain_close(Search *search, const Sheet *sheet) {
    const FineCloth *cloth = search->cloth;
    for (int64_t i = 0; i < sheet->point_count; i++) sheet->clearance[i] = INFINITY;
    sheets_measure(sheet, sheet, search->gap);
    bool any = false;
    for (int64_t i = 0; i < sheet->point_count; i++) {
        any |= search->moved[i] = sheet->clearance[i] < search->gap && search->restraints[i] < FULL_RESTRAINT;
        if (search->moved[i])
            search->points[i] = restrained(cloth->smooth.items[i], cloth->flat.items[i], ++search->restraints[i]);
    }
    return any;
}

/* The triangles that have moved, and all that they can have come near. */
static Triangles around_moved(const Search *search) {
    Triangles all = search->cloth->triangles, around = {0};
    Indices found = {0};
    ARRAY_EACH (triangle, all)
        if (search->moved[triangle->corner[0]] || search->moved[triangle->corner[1]] ||
            search->moved[triangle->corner[2]])
            bvh_overlaps(&search->whole.tree, box_grown(triangle_box(search->points, *triangle), search->gap), &found);
    bool *listed = NEW(bool, all.count);
    ARRAY_EACH (index, found) {
        if (!listed[*index]) ARRAY_PUSH(around, all.items[*index]);
        listed[*index] = true;
    }
    free(listed);
    ARRAY_FREE(found);
    return around;
}

static bool restrain_around_moved(Search *search) {
    Triangles around = around_moved(search);
    Sheet part = search->whole;
    part.triangles = &around;
    part.tree = swept_tree(search->cloth, around);
    bool any = restrain_close(search, &part);
    bvh_free(&part.tree);
    ARRAY_FREE(around);
    return any;
}

uint8_t *restraints_find(const FineCloth *cloth, double gap) {
    int64_t count = cloth->flat.count;
    int32_t *twin = NEW(int32_t, count);
    find_twins(cloth->flat.items, count, twin);
    Vec3 *points = memory_duplicate(cloth->smooth.items, count, sizeof *points);
    Sheet whole = {&cloth->triangles, points, twin, count, swept_tree(cloth, cloth->triangles), NEW(double, count)};
    Search search = {cloth, gap, whole, points, NEW(uint8_t, count), NEW(bool, count)};
    for (bool any = restrain_close(&search, &whole); any;) any = restrain_around_moved(&search);
    bvh_free(&whole.tree);
    void *scratch[] = {twin, points, whole.clearance, search.moved};
    for (int i = 0; i < COUNT_OF(scratch); i++) free(scratch[i]);
    return search.restraints;
}

static Bvh tree_within(const FineCloth *cloth, const FineCloth *other, double gap) {
    Box reach = box_empty();
    for (int64_t i = 0; i < other->flat.count; i++)
        reach = box_with(box_with(reach, other->flat.items[i]), other->smooth.items[i]);
    reach = box_grown(reach, gap);
    Triangles within = {0};
    ARRAY_EACH (triangle, cloth->triangles)
        if (box_overlaps(swept_box(cloth, *triangle), reach)) ARRAY_PUSH(within, *triangle);
    Bvh tree = swept_tree(cloth, within);
    ARRAY_FREE(within);
    return tree;
}

bool fine_cloths_may_meet(const FineCloth *one, const FineCloth *other, double gap) {
    Bvh trees[] = {tree_within(one, other, gap), tree_within(other, one, gap)};
    BvhPairs pairs = {0};
    bvh_pairs(&trees[0], &trees[1], gap, &pairs);
    bool meet = pairs.count > 0;
    ARRAY_FREE(pairs);
    for (int k = 0; k < 2; k++) bvh_free(&trees[k]);
    return meet;
}
