#include "core/vec.h"

#include "core/trig.h"

static Vec3 turned(Vec3 a, SinCos x, SinCos y, SinCos z) {
    a = (Vec3){a.x, x.cos * a.y - x.sin * a.z, x.sin * a.y + x.cos * a.z};
    a = (Vec3){y.cos * a.x + y.sin * a.z, a.y, y.cos * a.z - y.sin * a.x};
    return (Vec3){z.cos * a.x - z.sin * a.y, z.sin * a.x + z.cos * a.y, a.z};
}

Affine affine_place(Vec3 position, Vec3 degrees, Vec3 scale) {
    SinCos x = trig_degrees(degrees.x), y = trig_degrees(degrees.y), z = trig_degrees(degrees.z);
    return (Affine){turned((Vec3){scale.x, 0, 0}, x, y, z), turned((Vec3){0, scale.y, 0}, x, y, z),
                    turned((Vec3){0, 0, scale.z}, x, y, z), position};
}

Affine affine_compose(const Affine *outer, const Affine *inner) {
    return (Affine){affine_direction(outer, inner->x), affine_direction(outer, inner->y),
                    affine_direction(outer, inner->z), affine_point(outer, inner->origin)};
}

Affine affine_inverse(const Affine *map) {
    double scale = 1 / vec_dot(map->x, vec_cross(map->y, map->z));
    Vec3 a = vec_scale(vec_cross(map->y, map->z), scale), b = vec_scale(vec_cross(map->z, map->x), scale),
         c = vec_scale(vec_cross(map->x, map->y), scale);
    Affine inverse = {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {0, 0, 0}};
    inverse.origin = vec_scale(affine_direction(&inverse, map->origin), -1);
    return inverse;
}

Box affine_box(const Affine *map, Box box) {
    Box mapped = box_empty();
    for (int corner = 0; corner < 8; corner++) {
        Vec3 point = {corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                      corner & 4 ? box.high.z : box.low.z};
        mapped = box_with(mapped, affine_point(map, point));
    }
    return mapped;
}
