#include "core/bvh.h"

#include "core/closest.h"

/* Below SPATIAL_DEPTH nodes are halved by count, which bounds the depth, and so the stacks, for any input. */
enum { LEAF_SIZE = 4, SPATIAL_DEPTH = 48, STACK_SIZE = SPATIAL_DEPTH + 34 };

static Vec3 centre_or_origin(Box box) { return box.low.x <= box.high.x ? box_centre(box) : vec_all(0); }

/* While a tree is built, centres travel with their items, so that each split reads one stretch of memory. */
typedef struct {
    double centre[3];
    int32_t item;
} Placed;

/* Moves the items below the middle of the longest axis to the front, and returns their number. */
static int32_t split(Placed *items, int32_t count) {
    Box spread = box_empty();
    for (int32_t i = 0; i < count; i++)
        spread = box_with(spread, (Vec3){items[i].centre[0], items[i].centre[1], items[i].centre[2]});
    int axis = box_longest_axis(spread);
    double middle = vec_axis(box_centre(spread), axis);
    int32_t below = 0;
    for (int32_t i = 0; i < count; i++) {
        Placed item = items[i];
        if (item.centre[axis] >= middle) continue;
        items[i] = items[below];
        items[below++] = item;
    }
    return below > 0 && below < count ? below : count / 2;
}

static void subdivide(Bvh *tree, int32_t index, Placed *items, int depth) {
    BvhNode leaf = tree->nodes[index];
    if (leaf.count <= LEAF_SIZE) return;
    int32_t below = depth < SPATIAL_DEPTH ? split(items + leaf.first, leaf.count) : leaf.count / 2;
    int32_t child = tree->node_count;
    tree->node_count += 2;
    tree->nodes[index] = (BvhNode){.first = child};
    tree->nodes[child] = (BvhNode){.first = leaf.first, .count = below};
    tree->nodes[child + 1] = (BvhNode){.first = leaf.first + below, .count = leaf.count - below};
    subdivide(tree, child, items, depth + 1);
    subdivide(tree, child + 1, items, depth + 1);
}

Bvh bvh_build(const Box *boxes, int32_t count) {
    if (count == 0) return (Bvh){0};
    Bvh tree = {NEW(BvhNode, 2 * (int64_t)count), NEW(int32_t, count), NEW(Box, count), 1, count};
    Placed *items = NEW(Placed, count);
    for (int32_t i = 0; i < count; i++) {
        Vec3 centre = centre_or_origin(boxes[i]);
        items[i] = (Placed){{centre.x, centre.y, centre.z}, i};
    }
    tree.nodes[0].count = count;
    subdivide(&tree, 0, items, 0);
    for (int32_t i = 0; i < count; i++) tree.items[i] = items[i].item;
    free(items);
    tree.nodes = memory_resize(tree.nodes, tree.node_count, sizeof *tree.nodes);
    bvh_refit(&tree, boxes);
    return tree;
}

void bvh_refit(Bvh *tree, const Box *boxes) {
    for (int32_t slot = 0; slot < tree->item_count; slot++) tree->boxes[slot] = boxes[tree->items[slot]];
    for (int32_t index = tree->node_count - 1; index >= 0; index--) {
        BvhNode *node = &tree->nodes[index];
        Box box = node->count ? tree->boxes[node->first]
                              : box_union(tree->nodes[node->first].box, tree->nodes[node->first + 1].box);
        for (int32_t i = 1; i < node->count; i++) box = box_union(box, tree->boxes[node->first + i]);
        node->box = box;
    }
}

Bvh bvh_copy(const Bvh *tree) {
    if (tree->item_count == 0) return (Bvh){0};
    return (Bvh){memory_duplicate(tree->nodes, tree->node_count, sizeof *tree->nodes),
                 memory_duplicate(tree->items, tree->item_count, sizeof *tree->items),
                 memory_duplicate(tree->boxes, tree->item_count, sizeof *tree->boxes), tree->node_count,
                 tree->item_count};
}

void bvh_free(Bvh *tree) {
    free(tree->nodes);
    free(tree->items);
    free(tree->boxes);
    *tree = (Bvh){0};
}

typedef bool BoxTest(const void *region, const Box *box);

static inline __attribute__((always_inline)) void collect(const Bvh *tree, BoxTest *meets, const void *region,
                                                          Indices *found) {
    int32_t stack[STACK_SIZE];
    int depth = 0;
    if (tree->node_count) stack[depth++] = 0;
    while (depth) {
        const BvhNode *node = &tree->nodes[stack[--depth]];
        if (!meets(region, &node->box)) continue;
        for (int32_t slot = node->first; slot < node->first + node->count; slot++)
            if (meets(region, &tree->boxes[slot])) ARRAY_PUSH(*found, tree->items[slot]);
        if (node->count) continue;
        stack[depth++] = node->first + 1;
        stack[depth++] = node->first;
    }
}

static inline bool meets_box(const void *region, const Box *box) { return box_overlaps(*(const Box *)region, *box); }

void bvh_overlaps(const Bvh *tree, Box box, Indices *found) { collect(tree, meets_box, &box, found); }

typedef struct {
    Box bounds;
    Vec3 middle, half;
    double margin;
} Segment;

/* By separating axes: the box's three, and the segment's direction crossed with each. */
static inline bool meets_segment(const void *region, const Box *box) {
    const Segment *segment = region;
    if (!box_overlaps(segment->bounds, *box)) return false;
    Vec3 extent = vec_along(vec_all(segment->margin), box_size(*box), 0.5);
    Vec3 apart = vec_cross(vec_sub(segment->middle, box_centre(*box)), segment->half);
    Vec3 run = {fabs(segment->half.x), fabs(segment->half.y), fabs(segment->half.z)};
    return fabs(apart.x) <= extent.y * run.z + extent.z * run.y &&
           fabs(apart.y) <= extent.z * run.x + extent.x * run.z && fabs(apart.z) <= extent.x * run.y + extent.y * run.x;
}

void bvh_along(const Bvh *tree, Vec3 from, Vec3 to, double margin, Indices *found) {
    Segment segment = {box_grown(box_with((Box){from, from}, to), margin), vec_lerp(from, to, 0.5),
                       vec_scale(vec_sub(to, from), 0.5), margin};
    collect(tree, meets_segment, &segment, found);
}

typedef struct {
    const Bvh *a, *b;
    double margin;
    BvhPairs *found;
} PairSearch;

/* box_overlaps with no branch, since near boxes fail now one of its tests and now another. */
static inline bool near_boxes_overlap(const Box *a, const Box *b) {
    return (a->low.x <= b->high.x) & (b->low.x <= a->high.x) & (a->low.y <= b->high.y) & (b->low.y <= a->high.y) &
           (a->low.z <= b->high.z) & (b->low.z <= a->high.z);
}

static void pair_leaves(const PairSearch *search, const BvhNode *a, const BvhNode *b) {
    BvhPairs *found = search->found;
    BvhPair *first = ARRAY_RESERVE(*found, found->count + (int64_t)LEAF_SIZE * LEAF_SIZE), *next = first + found->count;
    bool sorts = search->a == search->b;
    for (int32_t i = a->first, end = b->first + b->count; i < a->first + a->count; i++) {
        Box grown = box_grown(search->a->boxes[i], search->margin);
        for (int32_t j = a == b ? i + 1 : b->first, own = search->a->items[i]; j < end; j++) {
            int32_t other = search->b->items[j];
            *next = sorts ? (BvhPair){MIN(own, other), MAX(own, other)} : (BvhPair){own, other};
            next += near_boxes_overlap(&grown, &search->b->boxes[j]);
        }
    }
    found->count = next - first;
}

static double girth(Box box) { return vec_dot(box_size(box), vec_all(1)); }

static void pair_nodes(const PairSearch *search, const BvhNode *a, const BvhNode *b) {
    Box grown = box_grown(a->box, search->margin);
    if (!near_boxes_overlap(&grown, &b->box)) return;
    if (a->count && b->count) {
        pair_leaves(search, a, b);
    } else if (a == b) {
        const BvhNode *children = &search->a->nodes[a->first];
        pair_nodes(search, children, children);
        pair_nodes(search, children, children + 1);
        pair_nodes(search, children + 1, children + 1);
    } else if (b->count || (!a->count && girth(a->box) >= girth(b->box))) {
        for (int child = 0; child < 2; child++) pair_nodes(search, &search->a->nodes[a->first + child], b);
    } else {
        for (int child = 0; child < 2; child++) pair_nodes(search, a, &search->b->nodes[b->first + child]);
    }
}

void bvh_pairs(const Bvh *a, const Bvh *b, double margin, BvhPairs *found) {
    if (a->node_count && b->node_count) pair_nodes(&(PairSearch){a, b, margin, found}, a->nodes, b->nodes);
}

typedef struct {
    const Bvh *tree;
    Vec3 point;
    BvhDistance *measure;
    const void *context;
    double *distance;
    int32_t item;
} NearestSearch;

static double squared_gap(Box box, Vec3 point) {
    Vec3 apart = vec_sub(point, closest_in_box(box, point));
    return vec_dot(apart, apart);
}

/* The slack keeps rounding from hiding an equally near item, so that the answer does not depend on the build. */
static bool may_be_nearer(const NearestSearch *search, double squared) {
    return squared <= *search->distance * *search->distance * (1 + 1e-9) && squared < INFINITY;
}

static void nearest_in_leaf(NearestSearch *search, const BvhNode *leaf) {
    for (int32_t slot = leaf->first; slot < leaf->first + leaf->count; slot++) {
        double squared = squared_gap(search->tree->boxes[slot], search->point);
        if (!may_be_nearer(search, squared)) continue;
        int32_t item = search->tree->items[slot];
        double distance = search->measure ? search->measure(search->context, item, search->point) : sqrt(squared);
        if (distance == INFINITY) continue;
        if (distance < *search->distance ||
            (distance == *search->distance && (search->item < 0 || item < search->item))) {
            *search->distance = distance;
            search->item = item;
        }
    }
}

static void nearest_below(NearestSearch *search, const BvhNode *node) {
    if (node->count) {
        nearest_in_leaf(search, node);
        return;
    }
    const BvhNode *children = &search->tree->nodes[node->first];
    double gaps[2] = {squared_gap(children[0].box, search->point), squared_gap(children[1].box, search->point)};
    int nearer = gaps[1] < gaps[0];
    if (may_be_nearer(search, gaps[nearer])) nearest_below(search, &children[nearer]);
    if (may_be_nearer(search, gaps[!nearer])) nearest_below(search, &children[!nearer]);
}

int32_t bvh_nearest(const Bvh *tree, Vec3 point, BvhDistance *measure, const void *context, double *distance) {
    NearestSearch search = {tree, point, measure, context, distance, -1};
    if (tree->node_count) nearest_below(&search, tree->nodes);
    return search.item;
}
