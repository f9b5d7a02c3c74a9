/* The meshes in scene.h5. Every index is checked here, so that their users need not. */
#include "io/shot/reader.h"
#include "io/shot/shot.h"

static Reader *open_scene_file(const Shot *shot) {
    char *path = memory_format("%s/scene.h5", shot->folder);
    Reader *reader = reader_open(path);
    free(path);
    return reader;
}

/* Appends a part's stored vertex numbers, renumbered so that its first vertex is `first`. */
static void read_corners(Reader *reader, const char *name, int columns, Rows rows, const Part *part, int64_t first,
                         Indices *corners) {
    int64_t count = 0, *stored = reader_append(reader, name, READ_INT64, columns, rows.first, rows.count, NULL, &count);
    for (int64_t i = 0; i < count * columns; i++) {
        if (stored[i] < part->stored_vertices.first ||
            stored[i] - part->stored_vertices.first >= part->vertices.count) {
            reader_fail(reader, "/%s names a vertex that `%s` does not have", name, part->name);
            break;
        }
        ARRAY_PUSH(*corners, (int32_t)(first + stored[i] - part->stored_vertices.first));
    }
    free(stored);
}

static void read_surface(Reader *reader, const char *triangles, const char *rest, Surface *surface) {
    Indices corners = {0};
    ARRAY_EACH (part, surface->parts) {
        read_corners(reader, triangles, 3, part->stored_triangles, part, part->vertices.first, &corners);
        if (rest)
            READER_APPEND(reader, rest, READ_DOUBLE, 3, part->stored_vertices.first, part->vertices.count,
                          surface->rest);
    }
    surface->triangles = (Triangles){(Triangle *)corners.items, corners.count / 3, corners.capacity / 3};
}

bool shot_read_surfaces(Shot *shot, Error *error) {
    if (shot->cloth.vertex_count + shot->bodies.vertex_count + shot->colliders.vertex_count > INT32_MAX / 4)
        return error_set(error, STATUS_BAD_INPUT, "%s has over %d vertices, too many at once; take some with --only",
                         shot->folder, INT32_MAX / 4);
    Reader *reader = open_scene_file(shot);
    read_surface(reader, "cloth/triangles", "cloth/rest", &shot->cloth);
    read_surface(reader, "bodies/triangles", NULL, &shot->bodies);
    read_surface(reader, "colliders/triangles", "colliders/rest", &shot->colliders);
    return reader_close(reader, error);
}

bool shot_read_polygons(const Shot *shot, const Part *garment, Polygons *polygons, Error *error) {
    *polygons = (Polygons){0};
    Reader *reader = open_scene_file(shot);
    Rows rows = garment->stored_polygons, corners = {garment->first_corner, 0};
    READER_APPEND(reader, "cloth/polygon_sizes", READ_INT32, 1, rows.first, rows.count, polygons->sizes);
    ARRAY_EACH (size, polygons->sizes) {
        if (*size < 0) reader_fail(reader, "a polygon of `%s` has %d corners", garment->name, *size);
        corners.count += *size;
    }
    read_corners(reader, "cloth/polygon_corners", 1, corners, garment, 0, &polygons->corners);
    if (garment->has_uv) READER_APPEND(reader, "cloth/uv", READ_FLOAT, 2, corners.first, corners.count, polygons->uvs);
    bool read = reader_close(reader, error);
    if (!read) polygons_free(polygons);
    return read;
}

void polygons_free(Polygons *polygons) {
    ARRAY_FREE(polygons->sizes);
    ARRAY_FREE(polygons->corners);
    ARRAY_FREE(polygons->uvs);
}

bool shot_read_body_polygons(const Shot *shot, const Part *body, Polygons *polygons, Error *error) {
    *polygons = (Polygons){0};
    Reader *reader = open_scene_file(shot);
    read_corners(reader, "bodies/triangles", 3, body->stored_triangles, body, 0, &polygons->corners);
    for (int64_t i = 0; i < polygons->corners.count / 3; i++) ARRAY_PUSH(polygons->sizes, 3);
    bool read = reader_close(reader, error);
    if (!read) polygons_free(polygons);
    return read;
}
