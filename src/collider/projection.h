/* The nearest vector that a few planes allow, exactly, however sharp the wedge between them. */
#pragma once

#include "core/vec.h"

/* Allows the vectors v with normal . v >= level. */
typedef struct {
    Vec3 normal; /* unit */
    double level;
    Vec3 carry; /* what friction draws v toward */
    double friction;
} Bound;

typedef struct {
    Vec3 vector;
    int count;        /* of the bounds that push */
    int pushing[3];   /* which */
    double pushes[3]; /* along their normals; together they lead from the wanted vector to this one */
} Projection;

/* False if the bounds allow nothing. */
bool project(const Bound *bounds, int count, Vec3 wanted, Projection *result);

/* The vector after Coulomb friction with the bounds that push. It still lies on them. */
Vec3 projection_after_friction(const Projection *projection, const Bound *bounds);
