#include "scene/motion.h"

static double time_of(const void *items, size_t stride, int64_t index) {
    return *(const double *)((const char *)items + (size_t)index * stride);
}

Between between_times(const void *items, int64_t count, size_t stride, double time) {
    int64_t before = 0, after = count - 1;
    if (time <= time_of(items, stride, before)) return (Between){before, before, 0};
    if (time >= time_of(items, stride, after)) return (Between){after, after, 0};
    while (after - before > 1) {
        int64_t middle = (before + after) / 2;
        if (time_of(items, stride, middle) <= time)
            before = middle;
        else
            after = middle;
    }
    double start = time_of(items, stride, before);
    return (Between){before, after, (time - start) / (time_of(items, stride, after) - start)};
}

Placement motion_placement(const Motion *motion, double time) {
    if (!motion->keys.count) return motion->own;
    Between at = between_times(motion->keys.items, motion->keys.count, sizeof(Key), time);
    const Placement *a = &motion->keys.items[at.before].placement, *b = &motion->keys.items[at.after].placement;
    return (Placement){vec_lerp(a->position, b->position, at.share), vec_lerp(a->rotation, b->rotation, at.share),
                       vec_lerp(a->scale, b->scale, at.share)};
}

Affine motion_affine(const Motion *motion, double time) { return placement_affine(motion_placement(motion, time)); }

static bool same_vector(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

bool motion_changes(const Motion *motion, double from, double to) {
    const Key *keys = motion->keys.items;
    if (motion->keys.count < 2) return false;
    int64_t first = between_times(keys, motion->keys.count, sizeof(Key), from).before;
    for (int64_t k = first; k + 1 < motion->keys.count && keys[k].time < to; k++) {
        const Placement *a = &keys[k].placement, *b = &keys[k + 1].placement;
        if (!same_vector(a->position, b->position) || !same_vector(a->rotation, b->rotation) ||
            !same_vector(a->scale, b->scale))
            return true;
    }
    return false;
}
