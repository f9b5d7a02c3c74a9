#include "grains/speeds.h"

/* In sizes. */
static const double LEAST_MARGIN = 0.02, MOST_CLOSING = 0.6;

double top_speed(const GrainSet *set) {
    double top = -1;
    ARRAY_EACH (grain, set->grains) {
        grain_fetch_ahead(grain);
        const float *v = grain->velocity;
        if (!grain->asleep) top = MAX(top, MAX(fabsf(v[0]), MAX(fabsf(v[1]), fabsf(v[2]))));
    }
    return top;
}

/* The motion of the particles seen lately in one cell. Sorted particles go to and fro between a few cells. */
typedef struct {
    Cell cell;
    float low[3], high[3]; /* of the velocities */
    bool any, awake;
} RecentCell;

static void add_recent(MotionGrid *grid, const RecentCell *recent) {
    if (!recent->any) return;
    MotionCell *motion = motion_grid_at(grid, recent->cell);
    motion->velocities = box_union(motion->velocities, (Box){floats_vec(recent->low), floats_vec(recent->high)});
    motion->awake |= recent->awake;
}

static MotionGrid grid_of(const GrainSet *set, double edge) {
    MotionGrid grid = {0};
    RecentCell recents[128] = {0};
    double per_cell = 1 / edge;
    ARRAY_EACH (grain, set->grains) {
        grain_fetch_ahead(grain);
        Cell cell = cell_at(grain->position, per_cell);
        RecentCell *recent = &recents[(cell.x & 31) | (cell.y & 1) << 5 | (cell.z & 1) << 6];
        if (!recent->any || !cell_equal(recent->cell, cell)) {
            add_recent(&grid, recent);
            *recent =
                (RecentCell){cell, {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, .any = true};
        }
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            recent->low[axis] = MIN(recent->low[axis], grain->velocity[axis]);
            recent->high[axis] = MAX(recent->high[axis], grain->velocity[axis]);
        }
        recent->awake |= !grain->asleep;
    }
    for (int i = 0; i < COUNT_OF(recents); i++) add_recent(&grid, &recents[i]);
    return grid;
}

/* Planes stand for curved and turning walls only over a short way, so a wall counts as both still and moving. */
static void add_walls(Walls *walls, Groups groups, MotionCell *motion, double edge) {
    Box box = cell_box(motion->cell, edge);
    double reach = 1.5 * edge;
    if (walls_clearance(walls, groups, box_centre(box), reach) >= reach) return;
    motion->wall_speed = walls_speed_near(walls, groups, box_grown(box, edge / 2));
}

static Cell far_corner(Cell cell) { return (Cell){cell.x + 1, cell.y + 1, cell.z + 1}; }

static MotionGrid corners_of(const MotionGrid *grid) {
    MotionGrid corners = {0};
    motion_grid_reserve(&corners, 4 * grid->all.count);
    ARRAY_EACH (motion, grid->all)
        EACH_CELL (corner, motion->cell, far_corner(motion->cell))
            motion_cell_add(motion_grid_at(&corners, corner), motion);
    return corners;
}

static double widest(Box box) { return vec_axis(box_size(box), box_longest_axis(box)); }

double speed_survey_top_speed(const SpeedSurvey *survey) {
    double top = -1;
    ARRAY_EACH (motion, survey->grid.all) {
        Vec3 most = vec_max(motion->velocities.high, vec_scale(motion->velocities.low, -1));
        if (motion->awake) top = MAX(top, MAX(most.x, MAX(most.y, most.z)));
    }
    return top;
}

RelativeSpeeds speed_survey_relative_speeds(const SpeedSurvey *survey) {
    RelativeSpeeds top = {0};
    ARRAY_EACH (corner, survey->corners.all) {
        if (!corner->awake) continue;
        Box all = corner->velocities;
        if (corner->wall_speed >= 0) all = box_union(all, (Box){vec_all(0), vec_all(corner->wall_speed)});
        top = (RelativeSpeeds){MAX(top.all, widest(all)), MAX(top.beads, widest(corner->velocities))};
    }
    return top;
}

void speed_survey_free(SpeedSurvey *survey) {
    motion_grid_free(&survey->grid);
    motion_grid_free(&survey->corners);
}

void speed_survey_park(SpeedSurvey *survey, GrainSet *set, GrainSet *parked) {
    ARRAY_EACH (motion, survey->grid.all)
        EACH_CELL (corner, motion->cell, far_corner(motion->cell))
            motion->awake |= motion_grid_find(&survey->corners, corner)->awake;
    const MotionCell *motion = NULL;
    double per_cell = 1 / survey->edge;
    int64_t kept = 0;
    ARRAY_EACH (grain, set->grains) {
        Cell cell = cell_at(grain->position, per_cell);
        if (!motion || !cell_equal(motion->cell, cell)) motion = motion_grid_find(&survey->grid, cell);
        if (motion->awake)
            set->grains.items[kept++] = *grain;
        else
            grain_set_add(parked, set, grain);
    }
    set->grains.count = kept;
}

SpeedSurvey speed_survey_create(const GrainModel *model, const GrainSet *set, Walls *walls, bool among_surfaces,
                                double edge) {
    MotionGrid grid = grid_of(set, edge);
    ARRAY_EACH (motion, grid.all) {
        add_walls(walls, model->groups, motion, edge);
        if (!among_surfaces) continue;
        motion->wall_speed = MAX(motion->wall_speed, 0);
        motion->awake = true;
    }
    return (SpeedSurvey){grid, corners_of(&grid), edge};
}

Subdivision subdivide_step(const GrainModel *model, double speed, RelativeSpeeds relative, double seconds, int passes,
                           double pass_seconds) {
    double gain = model->most_acceleration * seconds / 2;
    double way = (relative.all + gain) * pass_seconds, most = MOST_MARGIN * model->size;
    double before_wrapping = 0x1p29 * model->quantum / ((MAX(speed, 1e-9) + gain) * pass_seconds);
    double longest = clamp(floor(MIN(most / MAX(way, 1e-30), before_wrapping)), 1, passes);
    double substeps = ceil(passes / longest);
    /* Where the scene asks for long passes, speeds that are slow for usual ones do not count as fast. */
    double limit = MOST_CLOSING * model->size;
    double closing = relative.beads * model->usual_pass > limit / 2 ? relative.beads * pass_seconds : 0;
    return (Subdivision){(int)substeps, (int)longest,
                         MIN(way * ceil(passes / substeps), most) + LEAST_MARGIN * model->size, closing > limit / 2,
                         closing > limit};
}
