#include "body/binding.h"

#include "body/cover.h"
#include "core/bvh.h"
#include "core/closest.h"

/* With a rig, a vertex is a weighted mean of points that ride on bones. */
typedef struct {
    Vec3 point; /* in the bone's mesh */
    double weight;
    int32_t bone;
} Tie;

typedef struct {
    int32_t triangle;
    int32_t first_tie, tie_count;
    float height; /* over the skin in the bind pose; negative inside */
    Vec3 weights; /* of the triangle's corners */
    Vec3 offset;  /* with no rig: from the nearest point, in the triangle's frame */
} Anchor;

struct Binding {
    Anchor *anchors;
    ARRAY(Tie) ties;
    float *cover; /* by site */
    int32_t slot;
};

typedef struct {
    const Body *body;
    Bvh triangles, sites;
    Affine *unbind; /* from the bind pose into each bone's mesh */
    double *shares; /* of each bone in one vertex; all zero between vertices */
    Indices found;
} Binder;

static TrianglePoint closest_on_skin(const Body *body, int32_t triangle, Vec3 point) {
    const int32_t *corner = body->triangles[triangle].corner;
    return closest_on_triangle(point, body->points[corner[0]], body->points[corner[1]], body->points[corner[2]]);
}

static double distance_to_skin(const void *body, int32_t triangle, Vec3 point) {
    return vec_distance(point, closest_on_skin(body, triangle, point).point);
}

static Binder binder_create(const Body *body) {
    int64_t bones = body->rig ? body->rig->bones.count : 0;
    Binder binder = {.body = body, .unbind = NEW(Affine, bones), .shares = NEW(double, bones)};
    Box *boxes = triangle_boxes(body->points, body->triangles, body->triangle_count);
    binder.triangles = bvh_build(boxes, body->triangle_count);
    for (int32_t s = 0; s < body->sites.count; s++)
        boxes[s] = box_with(box_empty(), body->points[body->sites.items[s].point]);
    binder.sites = bvh_build(boxes, (int32_t)body->sites.count);
    for (int64_t b = 0; b < bones; b++) binder.unbind[b] = affine_inverse(&body->bind_bones[b]);
    free(boxes);
    return binder;
}

static void binder_free(Binder *binder) {
    bvh_free(&binder->triangles);
    bvh_free(&binder->sites);
    free(binder->unbind);
    free(binder->shares);
    ARRAY_FREE(binder->found);
}

static double add_shares(Binder *binder, int32_t skin_point, double weight) {
    EACH_INFLUENCE (influence, binder->body->rig, skin_point)
        binder->shares[influence->bone] += weight * influence->weight;
    return weight;
}

/* Loose cloth also takes after all the skin that is nearly as close as the nearest, or a skirt would tear between the
 * legs. The mix depends on the place alone, so layers move alike. */
static double add_surroundings(Binder *binder, Vec3 point, double nearest) {
    const double further = 0.6 * nearest;
    double total = 0;
    binder->found.count = 0;
    bvh_overlaps(&binder->sites, box_grown((Box){point, point}, nearest + further), &binder->found);
    ARRAY_EACH (site, binder->found) {
        int32_t skin_point = binder->body->sites.items[*site].point;
        double left = nearest + further - vec_distance(point, binder->body->points[skin_point]);
        if (left > 0) total += add_shares(binder, skin_point, left * left / (further * further));
    }
    return total;
}

static void tie_to_bones(Binder *binder, Binding *binding, Anchor *anchor, Vec3 point, double distance) {
    const int32_t *corner = binder->body->triangles[anchor->triangle].corner;
    double total = distance > 1e-6 ? add_surroundings(binder, point, distance) : 0, kept = 0;
    for (int c = 0; c < 3; c++) total += add_shares(binder, corner[c], vec_axis(anchor->weights, c));
    anchor->first_tie = (int32_t)binding->ties.count;
    for (int32_t bone = 0; bone < binder->body->rig->bones.count; bone++) {
        double share = binder->shares[bone];
        binder->shares[bone] = 0;
        if (share < 1e-4 * total) continue;
        ARRAY_PUSH(binding->ties, (Tie){affine_point(&binder->unbind[bone], point), share, bone});
        kept += share;
    }
    anchor->tie_count = (int32_t)binding->ties.count - anchor->first_tie;
    for (int64_t t = anchor->first_tie; t < binding->ties.count; t++) binding->ties.items[t].weight /= kept;
}

/* Unit axes that turn with a triangle, about one of its points. */
static Affine triangle_frame(Vec3 a, Vec3 b, Vec3 c, Vec3 weights) {
    Vec3 along = vec_unit(vec_sub(b, a)), normal = vec_unit(triangle_normal(a, b, c));
    Affine frame = {along, vec_cross(normal, along), normal, {0, 0, 0}};
    if (vec_dot(normal, normal) == 0) frame = affine_identity();
    frame.origin = triangle_point(a, b, c, weights);
    return frame;
}

static void tie_to_triangle(const Body *body, Anchor *anchor, Vec3 point) {
    const int32_t *corner = body->triangles[anchor->triangle].corner;
    const Vec3 *points = body->points;
    Affine frame = triangle_frame(points[corner[0]], points[corner[1]], points[corner[2]], anchor->weights);
    Vec3 away = vec_sub(point, frame.origin);
    anchor->offset = (Vec3){vec_dot(away, frame.x), vec_dot(away, frame.y), vec_dot(away, frame.z)};
}

/* `guess` bounds the search. */
static Anchor anchor_at(Binder *binder, Binding *binding, Vec3 point, int32_t guess) {
    const Body *body = binder->body;
    double distance = distance_to_skin(body, guess, point);
    int32_t nearer = bvh_nearest(&binder->triangles, point, distance_to_skin, body, &distance);
    Anchor anchor = {.triangle = nearer >= 0 ? nearer : guess};
    TrianglePoint nearest = closest_on_skin(body, anchor.triangle, point);
    const int32_t *corner = body->triangles[anchor.triangle].corner;
    Vec3 outward = triangle_normal(body->points[corner[0]], body->points[corner[1]], body->points[corner[2]]);
    anchor.weights = nearest.weights;
    anchor.height = (float)copysign(distance, vec_dot(outward, vec_sub(point, nearest.point)));
    if (body->rig)
        tie_to_bones(binder, binding, &anchor, point, distance);
    else
        tie_to_triangle(body, &anchor, point);
    return anchor;
}

/* A garment that is a mesh of the body's file has weights of its own. They replace the anchor's ties, the last made. */
static void tie_by_own_weights(const Binder *binder, Binding *binding, const Garment *garment, int32_t vertex,
                               Vec3 point) {
    Anchor *anchor = &binding->anchors[vertex];
    binding->ties.count = anchor->first_tie;
    EACH_INFLUENCE (influence, &binder->body->rig->parts.items[garment->part],
                    tailoring_source(garment->tailoring, vertex))
        ARRAY_PUSH(binding->ties,
                   (Tie){affine_point(&binder->unbind[influence->bone], point), influence->weight, influence->bone});
    anchor->tie_count = (int32_t)binding->ties.count - anchor->first_tie;
}

static Binding *binding_create(Binder *binder, const Scene *scene, int32_t slot) {
    const Garment *garment = &binder->body->character->wears.items[slot];
    const Mesh *mesh = &scene->meshes.items[garment->mesh];
    int32_t count = (int32_t)mesh->points.count, *homes = NEW(int32_t, count);
    Affine placement = placement_affine(garment->placement);
    Vec3 *points = NEW(Vec3, count);
    Binding *binding = NEW(Binding, 1);
    *binding = (Binding){.anchors = NEW(Anchor, count), .slot = slot};
    for (int32_t v = 0; v < count; v++) {
        points[v] = affine_point(&placement, mesh->points.items[v]);
        binding->anchors[v] = anchor_at(binder, binding, points[v], homes[MAX(v - 1, 0)]);
        if (garment->part != NONE) tie_by_own_weights(binder, binding, garment, v, points[v]);
        homes[v] = binding->anchors[v].triangle;
    }
    SkinMesh placed = {points, mesh->triangles.items, count, (int32_t)mesh->triangles.count};
    binding->cover = cover_of_sites(binder->body, placed, homes);
    free(points);
    free(homes);
    return binding;
}

Binding **bindings_create(const Scene *scene, const Body *body) {
    int64_t count = body->character->wears.count;
    Binding **bindings = NEW(Binding *, count);
    if (!count) return bindings;
    Binder binder = binder_create(body);
    for (int32_t slot = 0; slot < count; slot++) bindings[slot] = binding_create(&binder, scene, slot);
    binder_free(&binder);
    return bindings;
}

void bindings_destroy(Binding **bindings, const Body *body) {
    for (int64_t g = 0; g < body->character->wears.count; g++) {
        free(bindings[g]->anchors);
        ARRAY_FREE(bindings[g]->ties);
        free(bindings[g]->cover);
        free(bindings[g]);
    }
    free(bindings);
}

Vec3 binding_point(const Binding *binding, const Pose *pose, int32_t vertex) {
    const Anchor *anchor = &binding->anchors[vertex];
    Vec3 own = {0};
    for (int32_t t = anchor->first_tie; t < anchor->first_tie + anchor->tie_count; t++) {
        const Tie *tie = &binding->ties.items[t];
        own = vec_along(own, affine_point(&pose->bones.items[tie->bone], tie->point), tie->weight);
    }
    const int32_t *corner = pose->body->triangles[anchor->triangle].corner;
    for (int c = 0; c < 3 && pose->morphed.count; c++)
        own = vec_along(own, pose->morphed.items[corner[c]], vec_axis(anchor->weights, c));
    if (!pose->body->rig) {
        Affine frame = triangle_frame(pose_mesh_point(pose, corner[0]), pose_mesh_point(pose, corner[1]),
                                      pose_mesh_point(pose, corner[2]), anchor->weights);
        own = affine_point(&frame, anchor->offset);
    }
    return affine_point(&pose->place, own);
}

int32_t binding_triangle(const Binding *binding, int32_t vertex) { return binding->anchors[vertex].triangle; }

double binding_height(const Binding *binding, int32_t vertex) { return binding->anchors[vertex].height; }

Vec3 binding_upward(const Binding *binding, const Body *body, int32_t vertex, Vec3 point) {
    const Anchor *anchor = &binding->anchors[vertex];
    const int32_t *corner = body->triangles[anchor->triangle].corner;
    Affine frame =
        triangle_frame(body->points[corner[0]], body->points[corner[1]], body->points[corner[2]], anchor->weights);
    return fabsf(anchor->height) > 1e-6f ? vec_scale(vec_sub(point, frame.origin), 1.0 / anchor->height) : frame.z;
}

const float *binding_covers(const Binding *binding) { return binding->cover; }

int32_t binding_slot(const Binding *binding) { return binding->slot; }

float binding_cover(const Binding *binding, const Body *body, int32_t triangle) {
    return binding->cover[body->faces[triangle].site];
}
