#include "air/flow.h"

Cell flow_cells(Box box, double cell) {
    Cell cells;
    for (int axis = 0; axis < 3; axis++)
        cells.at[axis] = (int32_t)clamp(ceil(vec_axis(box_size(box), axis) / cell - 1e-6), 1, 1 << 20);
    return cells;
}

static Vec3 vec_of(Cell cell) { return (Vec3){cell.at[0], cell.at[1], cell.at[2]}; }

Flow flow_create(Block block, Box box, double cell) {
    Flow flow = {.block = block, .cell = cell, .shelter = block_array(&block)};
    flow.origin = vec_along(box_centre(box), vec_of(block.split.finest), -cell / 2);
    for (int axis = 0; axis < 3; axis++) flow.speed[axis] = block_array(&block);
    return flow;
}

void flow_free(Flow *flow) {
    for (int axis = 0; axis < 3; axis++) free(flow->speed[axis]);
    free(flow->shelter);
    ARRAY_FREE(flow->walls);
}

Vec3 flow_centre(const Flow *flow, Cell cell) {
    return vec_along(flow->origin, vec_add(vec_of(cell), vec_all(0.5)), flow->cell);
}

static Vec3 in_cells(const Flow *flow, Vec3 point) { return vec_scale(vec_sub(point, flow->origin), 1 / flow->cell); }

bool flow_find(const Flow *flow, Vec3 point, Cell *cell) {
    Vec3 place = in_cells(flow, point);
    for (int axis = 0; axis < 3; axis++) {
        double along = vec_axis(place, axis);
        if (!(along >= 0 && along < flow->block.split.finest.at[axis])) return false;
        cell->at[axis] = (int32_t)along;
    }
    return true;
}

/* In cells, counted from the centre of the first low face along `face_axis`; NO_AXIS counts from the first cell's. */
enum { NO_AXIS = -1 };

static Vec3 among_faces(Vec3 place, int face_axis) {
    return vec_sub(place, (Vec3){face_axis == 0 ? 0 : 0.5, face_axis == 1 ? 0 : 0.5, face_axis == 2 ? 0 : 0.5});
}

/* The share of the cell-sized cube around a face that lies in `box`. */
static double share_in(Box box, Cell face) {
    Vec3 low = vec_sub(vec_of(face), vec_all(0.5)), high = vec_add(low, vec_all(1));
    Vec3 overlap = vec_max(vec_sub(vec_min(high, box.high), vec_max(low, box.low)), vec_all(0));
    return overlap.x * overlap.y * overlap.z;
}

static Cells own_cells_near(const Flow *flow, Box box) {
    Cells near;
    for (int axis = 0; axis < 3; axis++) {
        double low = flow->block.owned.low.at[axis], high = flow->block.owned.high.at[axis];
        near.low.at[axis] = (int32_t)clamp(floor(vec_axis(box.low, axis)), low, high);
        near.high.at[axis] = (int32_t)clamp(floor(vec_axis(box.high, axis)) + 2, low, high);
    }
    return near;
}

void flow_blow(Flow *flow, Box box, Vec3 velocity) {
    Vec3 half = vec_max(vec_scale(box_size(box), 0.5 / flow->cell), vec_all(0.5));
    for (int axis = 0; axis < 3; axis++) {
        Vec3 centre = among_faces(in_cells(flow, box_centre(box)), axis);
        Box reach = {vec_sub(centre, half), vec_add(centre, half)};
        Cells faces = own_cells_near(flow, reach);
        double goal = vec_axis(vec_sub(velocity, flow->wind), axis);
        EACH_CELL (face, faces) {
            float *speed = &flow->speed[axis][block_index(&flow->block, face)];
            *speed = (float)(*speed + share_in(reach, face) * (goal - *speed));
        }
    }
}

void flow_stop_at_walls(Flow *flow) {
    ARRAY_EACH (wall, flow->walls) {
        flow->speed[wall->axis][wall->index] = (float)(wall->speed - vec_axis(flow->wind, wall->axis));
    }
}

static double mix(double a, double b, double share) { return a + (b - a) * share; }

static double interpolate(const Block *block, const float *values, Vec3 place) {
    /* No coordinate is below -1, so the casts round down. */
    Cell low = {{(int32_t)(place.x + 1) - 1, (int32_t)(place.y + 1) - 1, (int32_t)(place.z + 1) - 1}};
    Vec3 share = vec_sub(place, vec_of(low));
    const float *v = values + block_index(block, low);
    int64_t y = block->stride[1], z = block->stride[2];
    return mix(mix(mix(v[0], v[1], share.x), mix(v[y], v[y + 1], share.x), share.y),
               mix(mix(v[z], v[z + 1], share.x), mix(v[y + z], v[y + z + 1], share.x), share.y), share.z);
}

Vec3 flow_velocity(const Flow *flow, Vec3 point) {
    Vec3 place = in_cells(flow, point);
    return vec_add(flow->wind, (Vec3){interpolate(&flow->block, flow->speed[0], among_faces(place, 0)),
                                      interpolate(&flow->block, flow->speed[1], among_faces(place, 1)),
                                      interpolate(&flow->block, flow->speed[2], among_faces(place, 2))});
}

double flow_shelter(const Flow *flow, Vec3 point) {
    return interpolate(&flow->block, flow->shelter, among_faces(in_cells(flow, point), NO_AXIS));
}
