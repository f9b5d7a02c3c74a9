#include "io/check/tree.h"

#include "core/sort.h"

enum { AXIS_BITS = 16 };

/* Puts two zero bits after each bit. */
static uint64_t spread(uint64_t bits) {
    bits = (bits | bits << 16) & UINT64_C(0xff0000ff);
    bits = (bits | bits << 8) & UINT64_C(0xf00f00f00f);
    bits = (bits | bits << 4) & UINT64_C(0xc30c30c30c3);
    return (bits | bits << 2) & UINT64_C(0x249249249249);
}

/* Orders items along a Z curve through the cube around their centres. */
static void order_in_space(const Box *boxes, Keyed *items, int64_t count) {
    Box all = box_empty();
    for (int64_t i = 0; i < count; i++) all = box_with(all, box_centre(boxes[items[i].value]));
    double side = vec_axis(box_size(all), box_longest_axis(all)), last = (1 << AXIS_BITS) - 1;
    for (int64_t i = 0; i < count; i++) {
        Vec3 offset = vec_sub(box_centre(boxes[items[i].value]), all.low);
        items[i].key = 0;
        for (int axis = 0; axis < 3; axis++)
            items[i].key |= spread((uint64_t)clamp(vec_axis(offset, axis) / side * last, 0, last)) << axis;
    }
    sort_keyed(items, count);
}

/* Items that the curve could not tell apart get a finer one, so that a far stray costs the rest nothing. */
static int64_t first_half(const Box *boxes, Keyed *items, int64_t count) {
    if (count > 2 && items[0].key == items[count - 1].key) order_in_space(boxes, items, count);
    uint64_t differing = items[0].key ^ items[count - 1].key;
    if (!differing) return count / 2;
    int highest = 63 - __builtin_clzll(differing);
    return sort_find(items, count, items[count - 1].key >> highest << highest);
}

static Box add_branch(Tree *tree, const Box *boxes, Keyed *items, int64_t count) {
    int64_t self = tree->count++;
    Box box = boxes[items->value];
    if (count > 1) {
        int64_t half = first_half(boxes, items, count);
        box = add_branch(tree, boxes, items, half);
        box = box_union(box, add_branch(tree, boxes, items + half, count - half));
    }
    tree->items[self] = (TreeNode){box, (int32_t)tree->count, count > 1 ? -1 : (int32_t)items->value};
    return box;
}

Tree tree_of_boxes(const Box *boxes, int64_t count) {
    Tree tree = {0};
    if (count == 0) return tree;
    Keyed *items = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) items[i].value = i;
    ARRAY_RESERVE(tree, 2 * count);
    add_branch(&tree, boxes, items, count);
    free(items);
    return tree;
}

Tree tree_of_triangles(const Vec3 *points, const Triangle *triangles, int64_t count) {
    Box *boxes = NEW(Box, count);
    for (int64_t i = 0; i < count; i++) {
        boxes[i] = box_empty();
        for (int k = 0; k < 3; k++) boxes[i] = box_with(boxes[i], points[triangles[i].corner[k]]);
    }
    Tree tree = tree_of_boxes(boxes, count);
    free(boxes);
    return tree;
}
