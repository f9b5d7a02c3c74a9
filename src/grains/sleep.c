#include "grains/sleep.h"

#include "grains/motion_grid.h"

/* A bead stays put while it keeps within this many sizes of one place and below this share of the model's speed. */
static const double MOST_DRIFT = 0.08, MOST_SPEED = 0.15;
/* In the model's reach: the cells in which a disturbance is noted. */
static const double CELL_EDGE = 3;

/* It counts as calm for a frame already, so that waking does not spread by itself. */
void grain_wake(Grain *grain) {
    if (!grain->asleep) return;
    grain->asleep = false;
    grain->calm_frames = 1;
    floats_set(grain->drift, vec_all(0));
}

void sleep_wake_all(GrainSet *set) {
    ARRAY_EACH (grain, set->grains) grain_wake(grain);
}

void sleep_update(const GrainModel *model, GrainSet *set) {
    if (!model->sleeps) return;
    double most_drift = MOST_DRIFT * model->size, most_speed = MOST_SPEED * model_speed(model);
    ARRAY_EACH (grain, set->grains) {
        if (grain->asleep) continue;
        if (vec_length(floats_vec(grain->drift)) > most_drift) {
            grain->calm_frames = 0;
            floats_set(grain->drift, vec_all(0));
            continue;
        }
        const Packing *packing = &system_of(model, grain)->packing;
        if (grain->calm_frames < UINT16_MAX) grain->calm_frames++;
        grain->asleep = packing->sleep && grain->calm_frames >= MIN(packing->settle_frames, UINT16_MAX) &&
                        vec_length(grain_velocity(grain)) < most_speed &&
                        vec_length(floats_vec(grain->spin)) * grain->radius < most_speed;
        if (!grain->asleep) continue;
        floats_set(grain->velocity, vec_all(0));
        floats_set(grain->spin, vec_all(0));
    }
}

static double cell_edge(const GrainModel *model) { return CELL_EDGE * model->reach; }

/* Takes the height out of a cell, along the axis nearest to gravity's, and returns it. */
static int64_t flatten(Cell *cell, Vec3 gravity) {
    int axis = box_longest_axis((Box){vec_all(0), vec_mul(gravity, gravity)});
    int64_t *along = cell_axis(cell, axis), height = *along;
    *along = 0;
    return vec_axis(gravity, axis) > 0 ? -height : height;
}

/* Sorts the columns, and keeps each once, with its lowest height. */
static void merge_columns(Columns *columns) {
    sort_keyed(columns->items, columns->count);
    int64_t kept = 0;
    ARRAY_EACH (column, *columns) {
        Keyed *last = kept ? &columns->items[kept - 1] : NULL;
        if (last && last->key == column->key)
            last->value = MIN(last->value, column->value);
        else
            columns->items[kept++] = *column;
    }
    columns->count = kept;
}

Columns sleep_columns_over(const GrainModel *model, Places places) {
    MotionGrid disturbed = {0};
    Columns columns = {0};
    ARRAY_EACH (place, places) motion_grid_at(&disturbed, cell_at(*place, 1 / cell_edge(model)));
    ARRAY_EACH (motion, disturbed.all) {
        Cell cell = motion->cell;
        EACH_CELL (near, ((Cell){cell.x - 1, cell.y - 1, cell.z - 1}), ((Cell){cell.x + 1, cell.y + 1, cell.z + 1})) {
            Cell flat = near;
            int64_t height = flatten(&flat, model->scene->gravity);
            ARRAY_PUSH(columns, (Keyed){cell_key(flat), height});
        }
    }
    motion_grid_free(&disturbed);
    merge_columns(&columns);
    return columns;
}

void sleep_wake_columns(const GrainModel *model, GrainSet *set, Columns columns) {
    if (!columns.count) return;
    merge_columns(&columns);
    double per_cell = 1 / cell_edge(model);
    ARRAY_EACH (grain, set->grains) {
        if (!grain->asleep) continue;
        Cell cell = cell_at(grain->position, per_cell);
        int64_t height = flatten(&cell, model->scene->gravity);
        int64_t at = sort_find(columns.items, columns.count, cell_key(cell));
        if (at < columns.count && columns.items[at].key == cell_key(cell) && height >= columns.items[at].value)
            grain_wake(grain);
    }
}

Places sleep_disturbed_by_walls(const GrainModel *model, const GrainSet *set, Walls *walls) {
    double edge = cell_edge(model);
    MotionGrid beds = {0};
    Places disturbed = {0};
    ARRAY_EACH (grain, set->grains)
        if (grain->asleep) motion_grid_at(&beds, cell_at(grain->position, 1 / edge));
    ARRAY_EACH (bed, beds.all) {
        Box box = cell_box(bed->cell, edge);
        if (walls_change_near(walls, model->groups, box_grown(box, model->reach)))
            ARRAY_PUSH(disturbed, box_centre(box));
    }
    motion_grid_free(&beds);
    return disturbed;
}

static bool disturbs(const GrainModel *model, const Grain *mover, const Grain *sleeper, double seconds) {
    double speed = vec_length(grain_velocity(mover));
    if (mover->calm_frames && speed < MOST_SPEED * model_speed(model)) return false;
    if (!model->laws.items[model_law(model, mover->system, sleeper->system)].meets) return false;
    double gaps = system_of(model, mover)->packing.gap + system_of(model, sleeper)->packing.gap;
    double reach = ((double)mover->radius + sleeper->radius + gaps / 2) * model->range;
    return vec_distance(mover->position, sleeper->position) < reach + speed * seconds + MOST_DRIFT * model->size;
}

void sleep_mark_struck(const GrainModel *model, const GrainSet *set, const NearPairs *pairs, double seconds,
                       bool *struck) {
    const Grain *all = set->grains.items;
    for (int64_t i = 0; i < pairs->a.count; i++) {
        int32_t a = bead_at_offset(pairs->a.items[i]), b = bead_at_offset(pairs->b.items[i]),
                sleeper = all[a].asleep ? a : b;
        if (all[a].asleep == all[b].asleep) continue;
        struck[sleeper] |= disturbs(model, &all[a + b - sleeper], &all[sleeper], seconds);
    }
}

void sleep_mark_pushed(const GrainModel *model, const GrainPlanes *planes, bool *struck) {
    ARRAY_EACH (plane, *planes)
        struck[plane->particle] |= vec_length(plane->velocity) > MOST_SPEED * model_speed(model) / 8;
}
