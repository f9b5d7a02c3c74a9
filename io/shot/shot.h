/* A run's folder, read back: what it holds, a choice among its objects, and their state at each stored moment.
 *
 * Only the rows of chosen objects are ever read, so one character can be taken from a crowd of any size. Lengths stay
 * in the shot's own units. Nothing here is collective. */
#pragma once

#include "core/error.h"
#include "scene/scene.h"

/* How a collider's surface is to be read; the values are stored in /colliders/role. */
typedef enum { ROLE_OBSTACLE, ROLE_CONTAINER, ROLE_SHEET, ROLE_PLANE } ColliderRole;

typedef struct {
    int64_t first, count;
} Rows;

/* A garment, a body or a collider. */
typedef struct {
    char *name;
    int64_t row; /* in its table in scene.h5 */
    Groups groups;
    Rows stored_vertices, stored_triangles; /* in the files */
    Rows vertices, triangles;               /* among the chosen parts of its kind, end to end */
    Rows stored_polygons;                   /* garments only, as are the next three */
    int64_t first_corner, layer;
    bool has_uv;
    ColliderRole role; /* colliders only, as are the next two */
    bool hauls;        /* a container that promises to hold everything in its groups while it is shut */
    bool deforms;
} Part;

typedef struct {
    ARRAY(Part) parts;
    int64_t vertex_count;
    Triangles triangles; /* these two are filled by shot_read_surfaces; bodies have no rest shape */
    Points rest;
} Surface;

typedef struct {
    char *name;
    Groups groups;
    bool packed, others, chosen;
    double radius_scale; /* stored radius over drawn radius */
} ShotSystem;

/* A frame, or one of the sub-frames that follow it. */
typedef struct {
    int64_t frame;
    int sample;
    char *path;
} Moment;

typedef struct {
    char *folder;
    double fps;
    Units units;
    UpAxis up;
    int samples;
    bool double_precision;
    ARRAY(Moment) moments; /* at least one, in order of time */
    Surface cloth, bodies, colliders;
    ARRAY(ShotSystem) systems;
} Shot;

/* Reads the tables of scene.h5 and lists the frames. A shot that failed to open needs no freeing. */
bool shot_open(Shot *shot, const char *folder, Error *error);
void shot_free(Shot *shot);

/* Keeps the garments, bodies and particle systems that any of the names picks, or all if there are none. A name is a
 * whole one, a crowd, an agent, or the name of a garment in `wears`. `with_wearers` keeps each chosen garment's body
 * too. Call it before anything else is read. */
bool shot_choose(Shot *shot, const char *const *names, int64_t count, bool with_wearers, Error *error);
void surface_drop_parts(Surface *surface);
bool shot_has_particles(const Shot *shot);
bool shot_read_surfaces(Shot *shot, Error *error);

/* The moment that is the frame itself, or an error that says which frames there are. */
const Moment *shot_find_frame(const Shot *shot, int64_t frame, Error *error);
static inline double moment_in_frames(const Shot *shot, const Moment *moment) {
    return (double)moment->frame + (double)moment->sample / shot->samples;
}

/* A garment's own polygons, or a body's triangles, with corners that count from its first vertex. */
typedef struct {
    Indices sizes, corners;
    ARRAY(Uv) uvs; /* one for each corner, or none */
} Polygons;

bool shot_read_polygons(const Shot *shot, const Part *garment, Polygons *polygons, Error *error);
bool shot_read_body_polygons(const Shot *shot, const Part *body, Polygons *polygons, Error *error);
void polygons_free(Polygons *polygons);

/* The part that holds a chosen vertex. */
const Part *surface_part_at(const Surface *surface, int64_t vertex);
