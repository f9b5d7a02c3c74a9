#include "collider/shapes/shape.h"

void shape_free(Shape *shape) {
    ARRAY_FREE(shape->strokes);
    free(shape->field.distances);
    ARRAY_FREE(shape->points);
    ARRAY_FREE(shape->triangles);
    bvh_free(&shape->tree);
}

void surface_add_quad(Points *points, Triangles *triangles, Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    int32_t first = (int32_t)points->count;
    const Vec3 corners[] = {a, b, c, d};
    for (int i = 0; i < 4; i++) ARRAY_PUSH(*points, corners[i]);
    ARRAY_PUSH(*triangles, (Triangle){{first, first + 1, first + 2}});
    ARRAY_PUSH(*triangles, (Triangle){{first, first + 2, first + 3}});
}
