/* This is the garment's winding number, with its triangles gathered into a few hundred flat scraps. */
#include "body/cover.h"

#include "core/closest.h"
#include "core/hash.h"
#include "core/sort.h"
#include "core/trig.h"

typedef struct {
    Vec3 centre;
    Vec3 outward; /* as long as its area */
    double triangles;
} Scrap;

typedef ARRAY(Scrap) Scraps;

static Vec3 normal_of(const Vec3 *points, Triangle t) {
    return triangle_normal(points[t.corner[0]], points[t.corner[1]], points[t.corner[2]]);
}

static Scraps gather_scraps(const Body *body, SkinMesh garment, const int32_t *homes, double cell) {
    Keyed *order = NEW(Keyed, garment.triangle_count);
    for (int32_t t = 0; t < garment.triangle_count; t++) {
        Vec3 at = vec_scale(garment.points[garment.triangles[t].corner[0]], 1 / cell);
        at = (Vec3){floor(at.x) + 0.5, floor(at.y) + 0.5, floor(at.z) + 0.5};
        order[t] = (Keyed){hash_bytes(0, &at, sizeof at), t};
    }
    sort_keyed(order, garment.triangle_count);
    Scraps scraps = {0};
    for (int32_t i = 0; i < garment.triangle_count; i++) {
        if (i == 0 || order[i].key != order[i - 1].key) ARRAY_PUSH(scraps, (Scrap){0});
        Scrap *scrap = &scraps.items[scraps.count - 1];
        Triangle t = garment.triangles[order[i].value];
        Vec3 normal = normal_of(garment.points, t), skin = normal_of(body->points, body->triangles[homes[t.corner[0]]]);
        scrap->outward = vec_along(scrap->outward, normal, vec_dot(normal, skin) < 0 ? -0.5 : 0.5);
        scrap->centre = vec_lerp(scrap->centre, box_centre(triangle_box(garment.points, t)), 1 / ++scrap->triangles);
    }
    free(order);
    return scraps;
}

float *cover_of_sites(const Body *body, SkinMesh garment, const int32_t *homes) {
    Box box = box_empty();
    ARRAY_EACH (site, body->sites) box = box_with(box, body->points[site->point]);
    const double cell = MAX(vec_length(box_size(box)) / 32, 1e-6); /* 6 cm on a person */
    Scraps scraps = gather_scraps(body, garment, homes, cell);
    float *cover = NEW(float, body->sites.count);
    for (int64_t s = 0; s < body->sites.count; s++) {
        const Site *site = &body->sites.items[s];
        Vec3 out = vec_unit(normal_of(body->points, body->triangles[site->triangle]));
        Vec3 eye = vec_along(body->points[site->point], out, -0.4 * cell); /* back from the nearest scraps */
        double solid_angle = 0;
        ARRAY_EACH (scrap, scraps) {
            Vec3 away = vec_sub(scrap->centre, eye);
            double squared = vec_dot(away, away) + 0.1 * cell * cell;
            solid_angle += vec_dot(away, scrap->outward) / (squared * sqrt(squared));
        }
        cover[s] = (float)(solid_angle / (4 * PI));
    }
    ARRAY_FREE(scraps);
    return cover;
}
