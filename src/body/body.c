#include "body/body.h"

#include "body/skeleton.h"
#include "body/uvs.h"

/* Metres. */
static const double PERSON = 1.7;

static void reverse_triangle(Body *body, int32_t triangle) {
    const int32_t *corner = body->triangles[triangle].corner;
    body->triangles[triangle] = (Triangle){{corner[0], corner[2], corner[1]}};
    if (!body->uvs) return;
    Uv *uvs = &body->uvs[3 * triangle], second = uvs[1];
    uvs[1] = uvs[2];
    uvs[2] = second;
}

static void copy_mesh(Body *body, const Points *points, const Triangles *triangles) {
    body->point_count = (int32_t)points->count;
    body->triangle_count = (int32_t)triangles->count;
    body->points = memory_duplicate(points->items, points->count, sizeof(Vec3));
    body->triangles = memory_duplicate(triangles->items, triangles->count, sizeof(Triangle));
}

/* Takes the rig's points out of their meshes into the bind pose. */
static void take_rig(Body *body, const Rig *rig) {
    copy_mesh(body, &rig->points, &rig->triangles);
    if (rig->uvs.count) body->uvs = memory_duplicate(rig->uvs.items, rig->uvs.count, sizeof(Uv));
    body->bind_bones = rig_bind_bones(rig);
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
    for (int32_t t = 0; t < body->triangle_count; t++)
        if (affine_mirrors(&body->bind_bones[rig_heaviest_bone(rig, body->triangles[t].corner[0])]))
            reverse_triangle(body, t);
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

static float size_class(const Body *body) {
    Box box = box_empty();
    for (int32_t p = 0; p < body->point_count; p++) box = box_with(box, body->points[p]);
    int exponent;
    frexp(clamp(vec_axis(box_size(box), box_longest_axis(box)) / PERSON, 0x1p-6, 0x1p6) * M_SQRT1_2, &exponent);
    return ldexpf(1, exponent);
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
        Uv *uvs = NEW(Uv, 3 * mesh->triangles.count);
        if (mesh_triangle_uvs(mesh, uvs))
            body->uvs = uvs;
        else
            free(uvs);
        body->cache = character->cache == NONE ? NULL : &scene->caches.items[character->cache];
    }
    SkinMesh mesh = body_mesh(body, body->points);
    if (surface_is_inside_out(mesh))
        for (int32_t t = 0; t < body->triangle_count; t++) reverse_triangle(body, t);
    body->size_class = size_class(body);
    body->faces = surface_faces(mesh);
    body->sites = surface_sites(mesh, body->faces);
    body->samples = skin_samples_create(mesh, body->faces);
    if (body->rig) body->skinning = make_skinning(body);
    return body;
}

void body_destroy(Body *body) {
    if (!body) return;
    free(body->points);
    free(body->triangles);
    free(body->uvs);
    free(body->faces);
    ARRAY_FREE(body->sites);
    ARRAY_FREE(body->samples);
    free(body->bind_bones);
    skinning_free(&body->skinning);
    free(body->bone_boxes);
    free(body);
}
