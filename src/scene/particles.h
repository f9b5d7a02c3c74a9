/* Particle systems as a scene describes them. */
#pragma once

#include "scene/common.h"
#include "scene/mesh.h"

typedef enum { EMITTER_POINTS, EMITTER_PULSE, EMITTER_RATE } EmitterKind;
typedef enum { BIRTH_IN_BOX, BIRTH_IN_SPHERE, BIRTH_ON_SURFACE } Birthplace;

typedef struct {
    EmitterKind kind;
    Points points;         /* points */
    int64_t count;         /* pulse; for points, their number */
    double at;             /* points, pulse */
    double rate;           /* rate: births a second */
    Span active;           /* rate: never starts before 0 */
    Birthplace birthplace; /* pulse, rate */
    Box box;
    Vec3 centre;
    double radius;
    int32_t surface; /* in Scene.colliders, or NONE */
    Vec3 velocity;
    double spread;
} Emitter;

typedef struct {
    bool enabled;
    int32_t substeps, iterations; /* or UNSET */
    double radius_scale, gap;
    double friction, bounce, stiffness;
    double cohesion, cohesion_range;
    bool sleep;
    int32_t settle_frames;
    bool others;
} Packing;

typedef struct {
    int32_t collider; /* in Scene.colliders */
    bool inside;      /* deletes what is inside it; else what is outside */
} Kill;

typedef struct {
    double at;
    Vec3 by;
} Move;

typedef struct {
    char *name;
    Range size; /* drawn diameter */
    double density;
    double life; /* seconds; INFINITY by default */
    double drag;
    ARRAY(Emitter) emitters;
    Packing packing;
    ARRAY(Kill) kills;
    ARRAY(Move) moves; /* in the order given */
    Groups groups;
} ParticleSystem;
