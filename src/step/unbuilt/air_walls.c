/* Keeps the air linking until the walls are built. Delete this file when they land. */
#include "collider/walls.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))

WEAK Walls *walls_create(const Colliders *colliders, const Cast *cast) { return NULL; }
WEAK void walls_destroy(Walls *walls) {}
WEAK void walls_set(Walls *walls, double from, double to) {}
WEAK double walls_clearance(Walls *walls, Groups groups, Vec3 point, double limit) { return limit; }
WEAK bool walls_is_active(const Walls *walls, int32_t collider) { return false; }
WEAK bool walls_is_inside(Walls *walls, int32_t collider, Vec3 point) { return false; }
WEAK bool walls_change_near(Walls *walls, Groups groups, Box box) { return false; }
WEAK bool walls_block(Walls *walls, Groups groups, Vec3 from, Vec3 to, Vec3 *velocity) { return false; }
WEAK bool walls_is_solid(Walls *walls, Groups groups, Vec3 point) { return false; }
