/* One block of moving air, as speeds across the faces of its cells (a staggered grid).
 *
 * What is stored is the difference from the wind, so that zero, which is what lies beyond the grid, is open air. */
#pragma once

#include "air/block.h"
#include "core/simd.h"

/* A step may carry the air FLOW_REACH cells along each axis; interpolation reads one layer more. */
enum { FLOW_REACH = 2, FLOW_GHOSTS = FLOW_REACH + 1 };

/* A cell's low face along `axis` that the air cannot cross, and the wall's own speed along that axis. */
typedef struct {
    int32_t index, axis;
    float speed;
} ShutFace;

typedef struct {
    Block block;
    Vec3 origin; /* the low corner of the whole grid */
    double cell;
    Vec3 wind;
    float *speed[3];
    float *shelter; /* 1 in cells that gusts do not reach */
    ARRAY(ShutFace) walls;
} Flow;

/* The cells that cover a box along each axis. */
Cell flow_cells(Box box, double cell);
/* Still air on a grid that is centred on `box`. */
Flow flow_create(Block block, Box box, double cell);
void flow_free(Flow *flow);

Vec3 flow_centre(const Flow *flow, Cell cell);
/* False if the point is beyond the grid. */
bool flow_find(const Flow *flow, Vec3 point, Cell *cell);

/* Brings the faces in a box to `velocity`; those at its edge, by the share of them that is in it. */
void flow_blow(Flow *flow, Box box, Vec3 velocity);
void flow_stop_at_walls(Flow *flow);

/* At a point in one of the block's own cells. Reads ghosts. */
Vec3 flow_velocity(const Flow *flow, Vec3 point);
double flow_shelter(const Flow *flow, Vec3 point);

/* The two halves of a MacCormack step for the speeds along one axis. The first looks upstream. The second goes back
 * through the whole `carried` flow, ghosts included, and takes out the first's error without making a new extreme. */
SIMD_DECLARE(void, flow_carry, const Flow *flow, int axis, double seconds, float *carried);
SIMD_DECLARE(void, flow_sharpen, const Flow *flow, const Flow *carried, int axis, double seconds, float *result);

/* What flows into each cell less what flows out. Reads ghosts. */
SIMD_DECLARE(void, flow_excess, const Flow *flow, float *excess);
/* Speeds each face up by the drop in pressure across it. Reads the pressure's ghosts. */
SIMD_DECLARE(void, flow_push, Flow *flow, const float *pressure);
