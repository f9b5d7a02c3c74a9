/* A whole scene, resolved: constant plain data that is the same on every rank.
 *
 * Everything is in metres and seconds, in the scene's own axes. Defaults are filled in, names have become indices and
 * every input file is loaded, once however often it is named. io/scene.h makes and frees a Scene. */
#pragma once

#include "scene/agent_list.h"
#include "scene/air.h"
#include "scene/collider.h"
#include "scene/particles.h"

struct Image;
struct StoredCloth;

typedef enum { UNITS_M, UNITS_CM, UNITS_MM, UNITS_IN, UNITS_FT } Units;
typedef enum { UP_Y, UP_Z } UpAxis;
typedef enum { PRECISION_SINGLE, PRECISION_DOUBLE, PRECISION_AUTO } Precision;
typedef enum { FORMAT_PLAIN, FORMAT_COMPACT } FrameFormat;

typedef struct {
    FrameFormat format;
    Precision precision; /* of plain frames */
    double tolerance;    /* of compact frames */
    bool velocities, bodies;
    int32_t samples;          /* stored moments a frame, the frame itself included; 1 by default */
    int32_t checkpoint_every; /* frames, or UNSET */
} OutputSettings;

typedef struct {
    int32_t frames;
    double fps;
    Units units;
    double unit; /* metres in one of the scene's units */
    UpAxis up;
    int64_t seed;
    Vec3 gravity;
    double preroll;
    int32_t substeps; /* or UNSET */
    OutputSettings output;
    SelfCollision self_collision;
    AirSettings air;

    Garments garments; /* those that nobody wears */
    bool has_stitches; /* on any garment */
    ARRAY(Character) characters;
    ARRAY(Crowd) crowds;
    AgentList agents; /* of all crowds, in the order of the output */
    ARRAY(Performer) performers;
    ARRAY(Path) paths;
    ARRAY(SceneCollider) colliders;
    ARRAY(Artwork) artworks;
    ARRAY(ParticleSystem) particles; /* one that `--only` leaves out keeps its place and has no emitters */

    ARRAY(Mesh) meshes;
    ARRAY(Tailoring *) tailorings;
    ARRAY(PointCache) caches;
    ARRAY(struct Image *) images;
    ARRAY(struct Rig *) rigs;

    ARRAY(char *) warnings;      /* about what the files hold and the run will not use */
    struct StoredCloth *against; /* in a retake; else NULL */

    char *resolved;       /* the scene as YAML, with overrides and defaults written out, for the record */
    uint64_t fingerprint; /* of all that decides the frames, input files included, but for `frames` itself */
} Scene;

const char *units_name(Units units);
double units_in_metres(Units units);
static inline const char *up_name(UpAxis up) { return up == UP_Z ? "z" : "y"; }

static inline Vec3 scene_up(const Scene *scene) { return scene->up == UP_Z ? (Vec3){0, 0, 1} : (Vec3){0, 1, 0}; }

/* Stands what was modelled with y up upright in the scene: the identity, or a quarter turn about x. */
static inline Affine scene_upright(const Scene *scene) {
    return scene->up == UP_Z ? (Affine){{1, 0, 0}, {0, 0, 1}, {0, -1, 0}, {0, 0, 0}} : affine_identity();
}

/* See scene/agent_list.h for how long the pointer lasts. */
static inline const Agent *scene_agent(const Scene *scene, int64_t number) {
    return agent_list_get(&scene->agents, number);
}

static inline const Character *agent_character(const Scene *scene, const Agent *agent) {
    return &scene->characters.items[agent->character];
}

static inline const Mesh *simulated_mesh(const Scene *scene, const Garment *garment) {
    return &scene->meshes.items[garment->mesh];
}

static inline Groups agent_garment_groups(const Scene *scene, const Agent *agent, const Garment *garment) {
    return garment->has_own_groups ? garment->groups : scene->crowds.items[agent->crowd].groups;
}

/* From the character's own space into the scene. Before time 0 an agent with a speed is further back on its line. */
Placement agent_placement(const Scene *scene, const Agent *agent, double time);
Affine agent_affine(const Scene *scene, const Agent *agent, double time);

/* `crowd/index`, and `crowd/index/garment`; the second takes a NULL agent for a free garment. The caller frees both. */
char *agent_name(const Scene *scene, const Agent *agent);
char *garment_name(const Scene *scene, const Agent *agent, const Garment *garment);

/* Whether it plays as an earlier shot has stored it; see scene/stored.h. */
bool garment_is_stored(const Scene *scene, const Agent *agent, const Garment *garment);

/* From an artwork's own frame into the scene, through all its parents. */
Affine artwork_affine(const Scene *scene, int32_t artwork, double time);

/* One garment of the output, free or on an agent. */
typedef struct {
    const Garment *garment;
    const Mesh *mesh;   /* as it was delivered */
    const Agent *agent; /* NULL for a free garment. It lasts until the next step */
    int64_t wearer;     /* its number */
    int64_t index;      /* among all garments of the output */
    int64_t first_vertex, first_triangle;
} GarmentUse;

/* Steps a zeroed `use` through all garments in the order of the output. At the end it returns false and leaves the
 * totals in `index`, `first_vertex` and `first_triangle`. */
bool scene_next_garment(const Scene *scene, GarmentUse *use);
