#include "body/surface.h"

#include "core/closest.h"
#include "core/hash.h"
#include "core/sides.h"
#include "core/sort.h"

static Vec3 corner_of(SkinMesh mesh, int32_t triangle, int corner) {
    return mesh.points[mesh.triangles[triangle].corner[corner]];
}

static Vec3 face_normal(SkinMesh mesh, int32_t t) {
    return triangle_normal(corner_of(mesh, t, 0), corner_of(mesh, t, 1), corner_of(mesh, t, 2));
}

double surface_size(SkinMesh mesh) {
    double twice = 0;
    for (int32_t t = 0; t < mesh.triangle_count; t++) twice += vec_length(face_normal(mesh, t));
    return sqrt(twice / 2);
}

bool surface_is_inside_out(SkinMesh mesh) {
    Vec3 centre = {0};
    double signed_sum = 0, unsigned_sum = 0;
    for (int32_t p = 0; p < mesh.point_count; p++) centre = vec_along(centre, mesh.points[p], 1.0 / mesh.point_count);
    for (int32_t t = 0; t < mesh.triangle_count; t++) {
        Vec3 normal = face_normal(mesh, t), out = vec_sub(corner_of(mesh, t, 0), centre);
        signed_sum += vec_dot(normal, out);
        unsigned_sum += vec_length(normal) * vec_length(out);
    }
    return signed_sum < -0.02 * unsigned_sum;
}

Vec3 *surface_normals(SkinMesh mesh) {
    Vec3 *normals = NEW(Vec3, mesh.point_count);
    for (int32_t t = 0; t < mesh.triangle_count; t++) {
        Vec3 normal = face_normal(mesh, t);
        for (int c = 0; c < 3; c++) {
            Vec3 *sum = &normals[mesh.triangles[t].corner[c]];
            *sum = vec_add(*sum, normal);
        }
    }
    for (int32_t p = 0; p < mesh.point_count; p++) normals[p] = vec_unit(normals[p]);
    return normals;
}

/* For each point, the first that lies in the same place. */
static int32_t *first_in_place(SkinMesh mesh) {
    Keyed *order = NEW(Keyed, mesh.point_count);
    int32_t *first = NEW(int32_t, mesh.point_count);
    for (int32_t p = 0; p < mesh.point_count; p++) {
        Vec3 place = vec_add(mesh.points[p], vec_all(0)); /* turns -0 into 0 */
        order[p] = (Keyed){hash_bytes(0, &place, sizeof place), p};
    }
    sort_keyed(order, mesh.point_count);
    for (int32_t i = 0; i < mesh.point_count; i++)
        first[order[i].value] =
            i && order[i].key == order[i - 1].key ? first[order[i - 1].value] : (int32_t)order[i].value;
    free(order);
    return first;
}

Face *surface_faces(SkinMesh mesh) {
    int32_t *first = first_in_place(mesh);
    Face *faces = NEW_ALIGNED(Face, mesh.triangle_count);
    for (int32_t t = 0; t < mesh.triangle_count; t++)
        for (int c = 0; c < 3; c++) {
            faces[t].corner[c] = first[mesh.triangles[t].corner[c]];
            faces[t].across[c] = -1;
        }
    Side *sides = sides_in_order((TriangleList){faces->corner, sizeof *faces, mesh.triangle_count, mesh.point_count});
    for (int64_t i = 0; i + 1 < 3 * (int64_t)mesh.triangle_count; i++) {
        if (sides[i].low != sides[i + 1].low || sides[i].high != sides[i + 1].high) continue;
        int32_t one = side_far_corner(sides[i]), other = side_far_corner(sides[++i]);
        faces[one / 3].across[one % 3] = other / 3;
        faces[other / 3].across[other % 3] = one / 3;
    }
    for (int32_t t = 0; t < mesh.triangle_count; t++) COPY(faces[t].corner, mesh.triangles[t].corner, 3);
    free(sides);
    free(first);
    return faces;
}

typedef struct {
    Vec3 centre;
    double distance; /* from its site, squared */
    int32_t site;    /* from 1; 0 while it has none */
} Claim;

/* Floods outward from a triangle, taking those within reach that are nearer to it than to their present site. */
static void claim_around(const Face *faces, int32_t seed, int32_t site, double reach, Claim *claims, Indices *queue) {
    queue->count = 0;
    ARRAY_PUSH(*queue, seed);
    claims[seed].site = site;
    claims[seed].distance = 0;
    for (int64_t head = 0; head < queue->count; head++)
        for (int c = 0; c < 3; c++) {
            int32_t next = faces[queue->items[head]].across[c];
            if (next < 0) continue;
            Vec3 away = vec_sub(claims[next].centre, claims[seed].centre);
            double distance = vec_dot(away, away);
            if (distance >= (claims[next].site ? claims[next].distance : reach * reach)) continue;
            claims[next].site = site;
            claims[next].distance = distance;
            ARRAY_PUSH(*queue, next);
        }
}

Sites surface_sites(SkinMesh mesh, Face *faces) {
    const double reach = surface_size(mesh) / 40; /* 3 cm on a person */
    Claim *claims = NEW(Claim, mesh.triangle_count);
    Indices queue = {0};
    Sites sites = {0};
    for (int32_t t = 0; t < mesh.triangle_count; t++)
        for (int c = 0; c < 3; c++) claims[t].centre = vec_along(claims[t].centre, corner_of(mesh, t, c), 1.0 / 3);
    for (int32_t t = 0; t < mesh.triangle_count; t++) {
        if (claims[t].site) continue;
        ARRAY_PUSH(sites, (Site){t, faces[t].corner[0], 0});
        claim_around(faces, t, (int32_t)sites.count, reach, claims, &queue);
    }
    for (int32_t t = 0; t < mesh.triangle_count && sites.items; t++) {
        faces[t].site = claims[t].site - 1;
        Site *site = &sites.items[faces[t].site];
        for (int c = 0; c < 3; c++) {
            float distance = (float)vec_distance(corner_of(mesh, t, c), mesh.points[site->point]);
            site->radius = MAX(site->radius, distance);
        }
    }
    ARRAY_FREE(queue);
    free(claims);
    return sites;
}
