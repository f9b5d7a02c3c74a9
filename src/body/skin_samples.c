#include "body/skin_samples.h"

#include "core/closest.h"
#include "core/hash.h"
#include "core/place_order.h"
#include "core/simd.h"
#include "core/sort.h"

/* In sides of a square as large as the skin. On a person, samples are 6 mm or more apart, and 2 cm along a ridge. */
static const double CELL = 0.0047, RIDGE_SPACING = 0.016;
/* The sine of the least angle between the faces at a ridge. */
static const double RIDGE_SINE = 0.2;
enum { MOST_ON_A_RIDGE = 64 };

static Vec3 unit_normal(SkinMesh mesh, const Face *face) {
    const Vec3 *points = mesh.points;
    return vec_unit(triangle_normal(points[face->corner[0]], points[face->corner[1]], points[face->corner[2]]));
}

static void add_ridge(SkinSamples *found, SkinMesh mesh, const Face *faces, int32_t triangle, int side,
                      double spacing) {
    const Face *face = &faces[triangle];
    int32_t from = face->corner[(side + 1) % 3], to = face->corner[(side + 2) % 3];
    Vec3 along = vec_sub(mesh.points[to], mesh.points[from]);
    int parts = (int)fmin(ceil(vec_length(along) / spacing), MOST_ON_A_RIDGE);
    if (parts < 2 || face->across[side] > triangle) return;
    if (face->across[side] >= 0) {
        Vec3 one = unit_normal(mesh, face), other = unit_normal(mesh, &faces[face->across[side]]);
        if (vec_dot(one, other) > 0 && vec_dot(vec_cross(one, other), vec_unit(along)) < RIDGE_SINE) return;
    }
    for (int part = 1; part < parts; part++)
        ARRAY_PUSH(*found, (SkinSample){from, to, face->site, (float)part / (float)parts});
}

static SkinSamples all_candidates(SkinMesh mesh, const Face *faces, double size) {
    SkinSamples found = {0};
    bool *taken = NEW(bool, mesh.point_count);
    for (const Face *face = faces; face < faces + mesh.triangle_count; face++)
        for (int c = 0; c < 3; c++) {
            if (!taken[face->corner[c]])
                ARRAY_PUSH(found, (SkinSample){face->corner[c], face->corner[c], face->site, 0});
            taken[face->corner[c]] = true;
        }
    for (int32_t triangle = 0; triangle < mesh.triangle_count; triangle++)
        for (int side = 0; side < 3; side++) add_ridge(&found, mesh, faces, triangle, side, RIDGE_SPACING * size);
    free(taken);
    return found;
}

/* Of the candidates in one cell that face one way, the first stays. */
static void thin_out(SkinSamples *found, SkinMesh mesh, double cell) {
    Vec3 *normals = surface_normals(mesh);
    Keyed *order = NEW(Keyed, found->count);
    for (int64_t i = 0; i < found->count; i++) {
        SkinSample sample = found->items[i];
        Vec3 at = vec_scale(vec_lerp(mesh.points[sample.from], mesh.points[sample.to], sample.share), 1 / cell);
        Vec3 normal = normals[sample.from];
        int axis = box_longest_axis((Box){vec_all(0), vec_mul(normal, normal)});
        const double key[] = {floor(at.x) + 0.5, floor(at.y) + 0.5, floor(at.z) + 0.5,
                              copysign(axis + 1, vec_axis(normal, axis))};
        order[i] = (Keyed){hash_bytes(0, key, sizeof key), i};
    }
    sort_keyed(order, found->count);
    for (int64_t i = 1; i < found->count; i++)
        if (order[i].key == order[i - 1].key) found->items[order[i].value].site = -1;
    int64_t kept = 0;
    ARRAY_EACH (sample, *found)
        if (sample->site >= 0) found->items[kept++] = *sample;
    found->count = kept;
    free(order);
    free(normals);
}

static void put_middle_first(int32_t *batch, int64_t count, const Vec3 *places) {
    Box box = box_empty();
    for (int64_t i = 0; i < count; i++) box = box_with(box, places[batch[i]]);
    Vec3 middle = box_centre(box);
    for (int64_t i = 1; i < count; i++) {
        int32_t sample = batch[i];
        if (vec_distance(places[sample], middle) >= vec_distance(places[batch[0]], middle)) continue;
        batch[i] = batch[0];
        batch[0] = sample;
    }
}

static SkinSamples in_batches(SkinSamples found, SkinMesh mesh) {
    Indices order = {.items = NEW(int32_t, found.count), .count = found.count};
    Vec3 *places = NEW(Vec3, found.count);
    for (int32_t i = 0; i < found.count; i++) {
        order.items[i] = i;
        places[i] = vec_lerp(mesh.points[found.items[i].from], mesh.points[found.items[i].to], found.items[i].share);
    }
    order_by_place(order, places);
    for (int64_t first = 0; first < found.count; first += BATCH)
        put_middle_first(order.items + first, MIN(BATCH, found.count - first), places);
    int64_t room = (found.count + BATCH - 1) / BATCH * BATCH;
    SkinSamples samples = {.items = NEW(SkinSample, room), .count = found.count, .capacity = room};
    for (int64_t i = 0; i < room; i++) samples.items[i] = found.items[order.items[MIN(i, found.count - 1)]];
    free(places);
    ARRAY_FREE(order);
    return samples;
}

SkinSamples skin_samples_create(SkinMesh mesh, const Face *faces) {
    double size = MAX(surface_size(mesh), 1e-9);
    SkinSamples found = all_candidates(mesh, faces, size);
    thin_out(&found, mesh, CELL * size);
    SkinSamples samples = in_batches(found, mesh);
    ARRAY_FREE(found);
    return samples;
}
