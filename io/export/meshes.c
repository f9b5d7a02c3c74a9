#include "io/export/meshes.h"

#include "io/export/smoothing.h"
#include "io/shot/twins.h"

/* A shot of format 1 has a mesh for every garment, which must not all be kept. */
enum { MOST_HELD_VERTICES = 1 << 21 };

static ExportMesh *make_mesh(const ExportMeshes *meshes, const Part *part, Error *error) {
    ShotMesh stored;
    if (!shot_read_mesh(meshes->shot, part->mesh, &stored, error)) return NULL;
    ExportMesh *mesh = NEW(ExportMesh, 1);
    *mesh = (ExportMesh){stored.polygons, .vertex_count = part->stored_vertices.count};
    if (meshes->subdivide && !part->is_body) {
        mesh->subdivision = subdivide(&mesh->polygons, stored.triangles, mesh->vertex_count);
        mesh->vertex_count = mesh->subdivision.smooth.fine_count;
        mesh->fans = fans_of(&mesh->polygons);
        mesh->smoothing = meshes->smoothing;
        if (stored.points.count) stencil_apply(&mesh->subdivision.smooth, &stored.points);
    }
    mesh->twin = NEW(int32_t, mesh->vertex_count);
    for (int32_t i = 0; i < mesh->vertex_count; i++) mesh->twin[i] = i;
    find_twins(stored.points.items, stored.points.count, mesh->twin);
    ARRAY_FREE(stored.points);
    ARRAY_FREE(stored.triangles);
    return mesh;
}

const ExportMesh *export_mesh(ExportMeshes *meshes, const Part *part, Error *error) {
    if (meshes->made && meshes->made[part->mesh]) return meshes->made[part->mesh];
    if (meshes->vertices_held > MOST_HELD_VERTICES) export_meshes_free(meshes);
    if (!meshes->made) meshes->made = NEW(ExportMesh *, meshes->shot->meshes.count);
    meshes->vertices_held += part->stored_vertices.count;
    return meshes->made[part->mesh] = make_mesh(meshes, part, error);
}

void export_meshes_free(ExportMeshes *meshes) {
    for (int64_t i = 0; meshes->made && i < meshes->shot->meshes.count; i++) {
        ExportMesh *mesh = meshes->made[i];
        if (!mesh) continue;
        polygons_free(&mesh->polygons);
        subdivision_free(&mesh->subdivision);
        ARRAY_FREE(mesh->fans);
        free(mesh->twin);
        free(mesh);
    }
    free((void *)meshes->made);
    meshes->made = NULL;
    meshes->vertices_held = 0;
}

void export_positions(const ExportMesh *mesh, MomentReader *reader, const Part *part, Points *points) {
    points->count = 0;
    moment_positions(reader, part, points);
    if (mesh->smoothing) smoothing_apply(mesh->smoothing, &mesh->subdivision, reader, part, points);
}

void export_velocities(const ExportMesh *mesh, MomentReader *reader, const Part *part, Points *points) {
    points->count = 0;
    moment_velocities(reader, part, points);
    if (mesh->smoothing) stencil_apply(&mesh->subdivision.smooth, points);
}

void export_shown_positions(const ExportMesh *mesh, MomentReader *reader, const Part *part, Points *points) {
    export_positions(mesh, reader, part, points);
    if (moment_active(reader, part)) return;
    Box box = box_empty();
    ARRAY_EACH (point, *points) box = box_with(box, *point);
    ARRAY_EACH (point, *points) *point = box_centre(box);
}

void export_normals(const ExportMesh *mesh, const Points *points, Points *normals) {
    ARRAY_RESIZE(*normals, points->count);
    Vec3 *own = normals->items, *joint = NEW(Vec3, points->count);
    CLEAR(own, points->count);
    const Vec3 *at = points->items;
    const int32_t *corner = mesh->polygons.corners.items;
    ARRAY_EACH (size, mesh->polygons.sizes) {
        Vec3 area = vec_all(0);
        for (int32_t k = 2; k < *size; k++)
            area = vec_add(area,
                           vec_cross(vec_sub(at[corner[k - 1]], at[corner[0]]), vec_sub(at[corner[k]], at[corner[0]])));
        for (const int32_t *end = corner + *size; corner < end; corner++) own[*corner] = vec_add(own[*corner], area);
    }
    for (int64_t i = 0; i < points->count; i++) {
        own[i] = vec_unit(own[i]);
        joint[mesh->twin[i]] = vec_add(joint[mesh->twin[i]], own[i]);
    }
    for (int64_t i = 0; i < points->count; i++) {
        Vec3 smooth = vec_unit(joint[mesh->twin[i]]);
        if (vec_dot(smooth, own[i]) > 0.85) own[i] = smooth;
        if (vec_dot(own[i], own[i]) == 0) own[i].y = 1;
    }
    free(joint);
}

bool has_named_regions(const Polygons *polygons) {
    ARRAY_EACH (name, polygons->region_names)
        if (**name) return true;
    return false;
}

const char *region_name(const Polygons *polygons, int32_t region) {
    return region < polygons->region_names.count && *polygons->region_names.items[region]
               ? polygons->region_names.items[region]
               : "default";
}
