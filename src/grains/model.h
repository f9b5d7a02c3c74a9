/* The constants of one group of particle systems that are solved together.
 *
 * Packed systems that can touch, directly or through others, share a model, and so one length of step. All unpacked
 * systems share another. The particles of one model never affect those of another. */
#pragma once

#include "grains/grain.h"
#include "scene/scene.h"

#define EARTH_GRAVITY 9.81
/* A solid sphere's mass times its radius squared, over its moment of inertia. */
#define SPIN_GAIN 2.5F

/* How the beads of two systems meet. The kernels read it as two rows. */
typedef struct {
    float friction, bounce, stiffness;
    float pull;    /* relative acceleration at contact */
    float falloff; /* one over the pull's reach beyond contact, in contact distances */
    int32_t meets;
    float rolling, unused;
} PairLaw;

typedef struct {
    const Scene *scene;
    Indices systems;
    Indices member_of;   /* for each of the scene's systems, its place in `systems` */
    ARRAY(PairLaw) laws; /* by two members */
    Groups groups;       /* of any member */
    Vec3 gravity;
    double most_acceleration; /* of gravity and forces together */
    bool packed, sleeps, drags, has_forces;
    bool frictionless; /* on walls too, as while a container is filled */
    bool spins;        /* some of its beads do */
    bool all_spin;
    bool beads_bounce, walls_bounce;
    bool plain;          /* one system, with no bounce and no cohesion */
    bool alike;          /* one system, of one size */
    bool adapts;         /* the solver may add passes when the load asks for them */
    double usual_pass;   /* the seconds that the solver would choose for one */
    int passes;          /* in a frame, at first */
    int steps_per_frame; /* births and deaths happen between steps */
    double quantum;      /* of position, a power of two */
    double range;        /* of cohesion, in contact distances */
    double size;         /* a typical distance between the centres of two touching beads */
    double usual;        /* the reach of the system with the smallest beads, */
    double reach;        /* and the largest distance at which any two beads act on each other */
} GrainModel;

typedef ARRAY(GrainModel) GrainModels;

bool scene_has_spin(const Scene *scene);
bool scene_has_fill(const Scene *scene);

GrainModels models_of(const Scene *scene);
void models_free(GrainModels *models);

static inline const ParticleSystem *system_of(const GrainModel *model, const Grain *grain) {
    return &model->scene->particles.items[grain->system];
}

static inline int32_t model_law(const GrainModel *model, int system, int other) {
    return model->member_of.items[system] * (int32_t)model->systems.count + model->member_of.items[other];
}

/* The speed of a fall through half a bead, which sets what counts as slow. */
static inline double model_speed(const GrainModel *model) { return sqrt(EARTH_GRAVITY * model->size); }

/* The radius that a particle of this drawn diameter is stored with. */
static inline double system_radius(const ParticleSystem *system, double diameter) {
    return diameter / 2 * (system->packing.enabled ? system->packing.radius_scale : 1);
}

double system_mass(const ParticleSystem *system, double radius);
