/* Garments and bodies as they are exported: their polygons, made once for each distinct mesh, and their poses. */
#pragma once

#include "io/export/subdivide.h"
#include "io/shot/moment.h"

typedef struct Smoothing Smoothing;

typedef struct {
    Polygons polygons;
    int64_t vertex_count;
    Subdivision subdivision; /* of no vertices, unless it is subdivided */
    Triangles fans;          /* likewise */
    Smoothing *smoothing;
    int32_t *twin; /* for each vertex, the first that rests in the same place, as on a seam */
} ExportMesh;

/* Zeroed but for the first three members, it is empty. */
typedef struct {
    const Shot *shot;
    bool subdivide;       /* the garments */
    Smoothing *smoothing; /* places those that are */
    ExportMesh **made;
    int64_t vertices_held;
} ExportMeshes;

/* It holds until the next call. */
const ExportMesh *export_mesh(ExportMeshes *meshes, const Part *part, Error *error);
void export_meshes_free(ExportMeshes *meshes);

/* Each replaces what `points` held. */
void export_positions(const ExportMesh *mesh, MomentReader *reader, const Part *part, Points *points);
void export_velocities(const ExportMesh *mesh, MomentReader *reader, const Part *part, Points *points);
/* For formats with no visibility: while the part is off stage, all its points are in one place. */
void export_shown_positions(const ExportMesh *mesh, MomentReader *reader, const Part *part, Points *points);
/* Smooth across seams, unless the cloth makes a sharp fold there. */
void export_normals(const ExportMesh *mesh, const Points *points, Points *normals);

bool has_named_regions(const Polygons *polygons);
/* Faces with no material are in "default". */
const char *region_name(const Polygons *polygons, int32_t region);
static inline int32_t polygon_region(const Polygons *polygons, int64_t polygon) {
    return polygons->regions.count ? polygons->regions.items[polygon] : 0;
}
