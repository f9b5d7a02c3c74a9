#include "step/scenery.h"

#include "io/shot/frame.h"

/* Writes one integer column of a table that every rank holds, from an expression in `row`. */
#define WRITE_COLUMN(store, order, name, table, value)                                                                 \
    do {                                                                                                               \
        Ids column = {0};                                                                                              \
        ARRAY_EACH (row, table) ARRAY_PUSH(column, (int64_t)(value));                                                  \
        store_write(store, order, name, STORE_INT64, 1, column.items);                                                 \
        ARRAY_FREE(column);                                                                                            \
    } while (0)

static void write_systems(const Scene *scene, Store *store) {
    if (scene->particles.count == 0) return;
    const StoreOrder *order = store_order_shared(store, scene->particles.count);
    ARRAY(const char *) names = {0};
    ARRAY(double) scales = {0};
    ARRAY_EACH (system, scene->particles) {
        ARRAY_PUSH(names, system->name);
        ARRAY_PUSH(scales, system->packing.enabled ? system->packing.radius_scale : 1);
    }
    store_write_texts(store, order, "systems/name", names.items);
    store_write(store, order, "systems/radius_scale", STORE_DOUBLE, 1, scales.items);
    WRITE_COLUMN(store, order, "systems/groups", scene->particles, row->groups);
    WRITE_COLUMN(store, order, "systems/packed", scene->particles, row->packing.enabled);
    WRITE_COLUMN(store, order, "systems/others", scene->particles, row->packing.others);
    ARRAY_FREE(scales);
    ARRAY_FREE(names);
}

static ColliderRole role_of(const World *world, int32_t index) {
    const SceneCollider *collider = &world->scene->colliders.items[index];
    if (collider->shape == SHAPE_PLANE) return ROLE_PLANE;
    if (!collider_state(world->colliders, index, 0).closed) return ROLE_SHEET;
    return collider->faces == FACES_INNER ? ROLE_CONTAINER : ROLE_OBSTACLE;
}

static void add_collider(const World *world, int32_t index, Surface *all) {
    const SceneCollider *collider = &world->scene->colliders.items[index];
    Points points = {0};
    Triangles triangles = {0};
    collider_surface(world->colliders, index, 0, &points, &triangles);
    ARRAY_PUSH(all->parts, (Part){.name = collider->name,
                                  .groups = collider->groups,
                                  .vertices = {all->rest.count, points.count},
                                  .triangles = {all->triangles.count, triangles.count},
                                  .role = role_of(world, index),
                                  .hauls = collider->outside == OUTSIDE_HAUL,
                                  .deforms = collider->cache != NONE});
    bool reversed = collider->shape == SHAPE_PLANE && collider->faces == FACES_INNER; /* it holds what is below it */
    int32_t first = (int32_t)all->rest.count;
    ARRAY_EACH (triangle, triangles) {
        const int32_t *corner = triangle->corner;
        ARRAY_PUSH(all->triangles,
                   (Triangle){{first + corner[0], first + corner[1 + reversed], first + corner[2 - reversed]}});
    }
    ARRAY_EACH (point, points) ARRAY_PUSH(all->rest, *point);
    ARRAY_FREE(points);
    ARRAY_FREE(triangles);
}

static void write_colliders(const Surface *all, Store *store) {
    const StoreOrder *order = store_order_shared(store, all->parts.count);
    ARRAY(const char *) names = {0};
    ARRAY_EACH (part, all->parts) ARRAY_PUSH(names, part->name);
    store_write_texts(store, order, "colliders/name", names.items);
    ARRAY_FREE(names);
    WRITE_COLUMN(store, order, "colliders/groups", all->parts, row->groups);
    WRITE_COLUMN(store, order, "colliders/first", all->parts, row->vertices.first);
    WRITE_COLUMN(store, order, "colliders/count", all->parts, row->vertices.count);
    WRITE_COLUMN(store, order, "colliders/first_triangle", all->parts, row->triangles.first);
    WRITE_COLUMN(store, order, "colliders/triangle_count", all->parts, row->triangles.count);
    WRITE_COLUMN(store, order, "colliders/role", all->parts, row->role);
    WRITE_COLUMN(store, order, "colliders/hauls", all->parts, row->hauls);
    WRITE_COLUMN(store, order, "colliders/deforms", all->parts, row->deforms);
    store_write(store, store_order_shared(store, all->rest.count), "colliders/rest", STORE_LENGTH, 3, all->rest.items);
    store_write(store, store_order_shared(store, all->triangles.count), "colliders/triangles", STORE_INT32, 3,
                all->triangles.items);
}

void scenery_write_scene(const World *world, Store *store) {
    write_systems(world->scene, store);
    Surface all = {0};
    for (int32_t i = 0; i < world->scene->colliders.count; i++)
        if (world->scene->colliders.items[i].groups) add_collider(world, i, &all);
    if (all.parts.count) write_colliders(&all, store);
    ARRAY_FREE(all.parts);
    ARRAY_FREE(all.rest);
    ARRAY_FREE(all.triangles);
}

static void add_deformed(const World *world, int32_t index, double time, const Affine *pose, Points *deformed) {
    Points points = {0};
    Triangles triangles = {0};
    collider_surface(world->colliders, index, time, &points, &triangles);
    ARRAY_EACH (point, points) ARRAY_PUSH(*deformed, affine_point(pose, *point));
    ARRAY_FREE(points);
    ARRAY_FREE(triangles);
}

void scenery_write_frame(const World *world, Store *store, double time) {
    ARRAY(StoredCollider) rows = {0};
    Bytes active = {0};
    Points deformed = {0};
    for (int32_t i = 0; i < world->scene->colliders.count; i++) {
        if (!world->scene->colliders.items[i].groups) continue;
        ColliderState state = collider_state(world->colliders, i, time);
        if (world->scene->colliders.items[i].cache != NONE) add_deformed(world, i, time, &state.pose, &deformed);
        state.pose.origin = vec_scale(state.pose.origin, 1 / world->scene->unit);
        ARRAY_PUSH(rows, (StoredCollider){state.pose, {state.door.side, MIN(state.door.least, STORED_DOOR_SHUT)}});
        ARRAY_PUSH(active, state.active);
    }
    if (rows.count) {
        const StoreOrder *order = store_order_shared(store, rows.count);
        store_write(store, order, "colliders/state", STORE_DOUBLE, STORED_COLLIDER_COLUMNS, rows.items);
        store_write(store, order, "colliders/active", STORE_UINT8, 1, active.items);
    }
    if (deformed.count)
        store_write(store, store_order_shared(store, deformed.count), "colliders/position", STORE_LENGTH, 3,
                    deformed.items);
    ARRAY_FREE(deformed);
    ARRAY_FREE(active);
    ARRAY_FREE(rows);
}
