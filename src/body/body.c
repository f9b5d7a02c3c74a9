#include "body/body.h"

#include "body/pose.h"

static Triangle reversed(Triangle t) { return (Triangle){{t.corner[0], t.corner[2], t.corner[1]}}; }

static void copy_mesh(Body *body, const Points *points, const Triangles *triangles) {
    body->point_count = (int32_t)points->count;
    body->triangle_count = (int32_t)triangles->count;
    body->points = memory_duplicate(points->items, points->count, sizeof(Vec3));
    body->triangles = memory_duplicate(triangles->items, triangles->count, sizeof(Triangle));
}

/* Takes the rig's points out of their meshes into the bind pose. */
static void take_rig(Body *body, const Rig *rig) {
    Pose pose = {0};
    copy_mesh(body, &rig->points, &rig->triangles);
    pose_set_clip(&pose, body, NONE, 0, 0);
    body->bind_bones = memory_duplicate(pose.bones.items, pose.bones.count, sizeof(Affine));
    pose_free(&pose);
    body->bone_boxes = NEW(Box, rig->bones.count);
    for (int64_t b = 0; b < rig->bones.count; b++) body->bone_boxes[b] = box_empty();
    for (int32_t p = 0; p < body->point_count; p++) {
        body->points[p] = vec_all(0);
        EACH_INFLUENCE (influence, rig, p) {
            Vec3 moved = affine_point(&body->bind_bones[influence->bone], rig->points.items[p]);
            body->points[p] = vec_along(body->points[p], moved, influence->weight);
            body->bone_boxes[influence->bone] = box_with(body->bone_boxes[influence->bone], rig->points.items[p]);
        }
    }
    for (Triangle *t = body->triangles; t < body->triangles + body->triangle_count; t++)
        if (affine_mirrors(&body->bind_bones[rig_heaviest_bone(rig, t->corner[0])])) *t = reversed(*t);
}

static Skinning make_skinning(const Body *body) {
    Vec3 *normals = surface_normals(body_mesh(body, body->points));
    for (int32_t p = 0; p < body->point_count; p++) {
        const Affine *bone = &body->bind_bones[rig_heaviest_bone(body->rig, p)];
        Vec3 n = normals[p]; /* goes back into its mesh by the transpose */
        normals[p] = vec_unit((Vec3){vec_dot(bone->x, n), vec_dot(bone->y, n), vec_dot(bone->z, n)});
    }
    Skinning skinning = skinning_create(body->rig, normals);
    free(normals);
    return skinning;
}

static bool ends_where_it_starts(const PointCache *cache) {
    for (int64_t p = 0; p < cache->point_count; p++)
        if (vec_distance(cache_sample(cache, 0, p), cache_sample(cache, cache->times.count - 1, p)) > 1e-3)
            return false;
    return true;
}

Body *body_create(const Scene *scene, const Character *character) {
    Body *body = NEW(Body, 1);
    body->character = character;
    body->rig = character->rig;
    if (body->rig) {
        take_rig(body, body->rig);
    } else {
        const Mesh *mesh = &scene->meshes.items[character->mesh];
        copy_mesh(body, &mesh->points, &mesh->triangles);
        body->cache = character->cache == NONE ? NULL : &scene->caches.items[character->cache];
        body->cache_loops = body->cache && ends_where_it_starts(body->cache);
    }
    SkinMesh mesh = body_mesh(body, body->points);
    if (surface_is_inside_out(mesh))
        for (int32_t t = 0; t < body->triangle_count; t++) body->triangles[t] = reversed(body->triangles[t]);
    body->faces = surface_faces(mesh);
    body->sites = surface_sites(mesh, body->faces);
    if (body->rig) body->skinning = make_skinning(body);
    return body;
}

void body_destroy(Body *body) {
    if (!body) return;
    free(body->points);
    free(body->triangles);
    free(body->faces);
    ARRAY_FREE(body->sites);
    free(body->bind_bones);
    skinning_free(&body->skinning);
    free(body->bone_boxes);
    free(body);
}
