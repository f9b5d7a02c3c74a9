/* Which space is taken, for births: a grid that spheres can be added to one by one. */
#pragma once

#include "grains/family.h"

/* A bead, or the place where one asks to be born. */
typedef struct {
    int64_t id;
    Vec3 position;
    float radius; /* with half the gap */
    float age;
    int32_t source, system;
} Spot;

typedef ARRAY(Spot) Spots;

typedef struct {
    int32_t spot, next;
} Tenant;

typedef struct {
    const Family *family;
    Spots spots;
    Indices first; /* by slot: one more than the index of a tenant, or 0 */
    ARRAY(Tenant) tenants;
} Occupancy;

/* Takes over `spots`. */
Occupancy occupancy_create(const Family *family, Spots spots);
void occupancy_free(Occupancy *occupancy);
void occupancy_add(Occupancy *occupancy, const Spot *spots, int64_t count);
/* Whether the spot overlaps one that it collides with and whose id is below `below`. Touching is no overlap. */
bool occupancy_blocks(const Occupancy *occupancy, const Spot *spot, int64_t below);
