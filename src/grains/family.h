/* Families: the groups of particle systems that are solved together, and the constants that follow from their settings.
 *
 * Packed systems that can touch, directly or through others, are one family, with one length of step. All unpacked
 * systems are another. No family changes a bit of any other. */
#pragma once

#include "scene/scene.h"

#define EARTH_GRAVITY 9.81

/* How the beads of two systems meet. The kernels read it as two rows. */
typedef struct {
    float friction, bounce, stiffness;
    float pull;    /* relative acceleration at contact */
    float falloff; /* one over the pull's reach beyond contact, in contact distances */
    int32_t meets;
    float spare[2];
} PairLaw;

typedef struct {
    Indices systems;
    Indices member_of;   /* for each of the scene's systems, its place in `systems` */
    ARRAY(PairLaw) laws; /* by two members */
    Groups groups;       /* of any member */
    bool packed, sleeps, drags;
    bool plain;     /* one system, with no bounce and no cohesion */
    bool alike;     /* one system, of one size */
    bool adapts;    /* the solver may add passes when the load asks for them */
    int passes;     /* in a frame, at first */
    int ticks;      /* in a frame: moments for births and deaths */
    double quantum; /* of position, a power of two */
    double range;   /* of cohesion, in contact distances */
    double size;    /* a typical distance between the centres of two touching beads */
    double usual;   /* the reach of the system with the smallest beads, */
    double reach;   /* and the largest distance at which any two beads act on each other */
} Family;

typedef ARRAY(Family) Families;

Families families_of(const Scene *scene);
void families_free(Families *families);

static inline int32_t family_law(const Family *family, int system, int other) {
    return family->member_of.items[system] * (int32_t)family->systems.count + family->member_of.items[other];
}

/* The speed of a fall through half a bead, which sets what counts as slow. */
static inline double family_speed(const Family *family) { return sqrt(EARTH_GRAVITY * family->size); }

/* The radius that a particle of this drawn diameter is stored with. */
static inline double system_radius(const ParticleSystem *system, double diameter) {
    return diameter / 2 * (system->packing.enabled ? system->packing.radius_scale : 1);
}

double system_mass(const ParticleSystem *system, double radius);
