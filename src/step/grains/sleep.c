/* Falling asleep and waking. A sleeper stands still, keeps its grips, and bears its neighbours as it did awake. */
#include "step/grains/inside.h"

/* A bead stays put while it keeps within this many sizes of one spot and below this share of the family's speed. */
static const double MOST_DRIFT = 0.08, MOST_SPEED = 0.15;
/* In the family's reach: the cells in which a disturbance is noted. */
static const double CELL_EDGE = 3;

/* It counts as calm for a frame already, so that waking does not spread by itself. */
void grain_wake(Grain *grain) {
    if (!grain->asleep) return;
    grain->asleep = false;
    grain->calm_frames = 1;
    floats_set(grain->drift, vec_all(0));
}

void swarm_wake_all(Swarm *swarm) {
    ARRAY_EACH (grain, swarm->set.grains) grain_wake(grain);
}

void swarm_drowse(const Grains *grains, Swarm *swarm) {
    if (!swarm->family->sleeps) return;
    double most_drift = MOST_DRIFT * swarm->family->size, most_speed = MOST_SPEED * family_speed(swarm->family);
    ARRAY_EACH (grain, swarm->set.grains) {
        if (grain->asleep) continue;
        if (vec_length(floats_vec(grain->drift)) > most_drift) {
            grain->calm_frames = 0;
            floats_set(grain->drift, vec_all(0));
            continue;
        }
        const Packing *packing = &system_of(grains, grain)->packing;
        if (grain->calm_frames < UINT16_MAX) grain->calm_frames++;
        grain->asleep = packing->sleep && grain->calm_frames >= MIN(packing->settle_frames, UINT16_MAX) &&
                        vec_length(row_vec(grain->velocity)) < most_speed;
        if (grain->asleep) grain->velocity = row_of(vec_all(0), grain->velocity.w);
    }
}

static double cell_edge(const Swarm *swarm) { return CELL_EDGE * swarm->family->reach; }

/* Takes the height out of a cell, along the axis nearest to gravity's, and returns it. */
static double flatten(Cell *cell, Vec3 gravity) {
    int axis = box_longest_axis((Box){vec_all(0), vec_mul(gravity, gravity)});
    int64_t *along = cell_axis(cell, axis), height = *along;
    *along = 0;
    return (double)(vec_axis(gravity, axis) > 0 ? -height : height);
}

/* Columns are districts too. The low x of a column's box is the lowest height at which it was disturbed. */
static void disturb(Districts *columns, Cell cell, Vec3 gravity) {
    EACH_CELL (near, ((Cell){cell.x - 1, cell.y - 1, cell.z - 1}), ((Cell){cell.x + 1, cell.y + 1, cell.z + 1})) {
        Cell flat = near;
        double height = flatten(&flat, gravity);
        District *column = districts_at(columns, flat);
        column->velocities = box_with(column->velocities, vec_all(height));
    }
}

/* What rested on a bead must fall with it at once, not layer by layer, so the whole column above it wakes. */
void swarm_wake_above(Grains *grains, Swarm *swarm, Places places) {
    if (!swarm->family->sleeps) return;
    Vec3 gravity = grains->world->scene->gravity;
    double per_cell = 1 / cell_edge(swarm);
    Districts own = {0}, columns = {0};
    ARRAY_EACH (place, places) disturb(&own, cell_at(*place, per_cell), gravity);
    int64_t count;
    District *all = ranks_gather_all(grains->world->ranks, own.all.items, own.all.count, sizeof *all, &count);
    for (int64_t i = 0; i < count; i++) district_add(districts_at(&columns, all[i].cell), &all[i]);
    for (int64_t i = 0; count && i < swarm->set.grains.count; i++) {
        Grain *grain = &swarm->set.grains.items[i];
        if (!grain->asleep) continue;
        Cell cell = cell_at(grain->position, per_cell);
        double height = flatten(&cell, gravity);
        const District *column = districts_find(&columns, cell);
        if (column && height >= column->velocities.low.x) grain_wake(grain);
    }
    free(all);
    districts_free(&own);
    districts_free(&columns);
}

void swarm_wake_for_walls(Grains *grains, Swarm *swarm) {
    Box everywhere = box_grown((Box){0}, 1e12);
    if (!swarm->family->sleeps || !walls_change_near(grains->walls, swarm->family->groups, everywhere)) return;
    double edge = cell_edge(swarm);
    Districts beds = {0};
    Places disturbed = {0};
    ARRAY_EACH (grain, swarm->set.grains)
        if (grain->asleep) districts_at(&beds, cell_at(grain->position, 1 / edge));
    ARRAY_EACH (bed, beds.all) {
        Box box = cell_box(bed->cell, edge);
        if (walls_change_near(grains->walls, swarm->family->groups, box_grown(box, swarm->family->reach)))
            ARRAY_PUSH(disturbed, box_centre(box));
    }
    swarm_wake_above(grains, swarm, disturbed);
    districts_free(&beds);
    ARRAY_FREE(disturbed);
}

static bool disturbs(const Grains *grains, const Family *family, const Grain *mover, const Grain *sleeper,
                     double seconds) {
    double speed = vec_length(row_vec(mover->velocity));
    if (mover->calm_frames && speed < MOST_SPEED * family_speed(family)) return false;
    if (!family->laws.items[family_law(family, mover->system, sleeper->system)].meets) return false;
    double gaps = system_of(grains, mover)->packing.gap + system_of(grains, sleeper)->packing.gap;
    double reach = ((double)mover->velocity.w + sleeper->velocity.w + gaps / 2) * family->range;
    return vec_distance(mover->position, sleeper->position) < reach + speed * seconds + MOST_DRIFT * family->size;
}

void swarm_wake_struck(Grains *grains, Swarm *swarm, Halo *halo, double seconds) {
    if (!swarm->family->sleeps) return;
    Grain *all = swarm->set.grains.items;
    const NearPairs *pairs = &grains->work.contacts.inner.near;
    bool *struck = NEW(bool, swarm->set.grains.count);
    for (int64_t i = 0; i < pairs->a.count; i++) {
        int32_t a = pairs->a.items[i], b = pairs->b.items[i], sleeper = all[a].asleep ? a : b;
        if (all[a].asleep == all[b].asleep) continue;
        struck[sleeper] |= disturbs(grains, swarm->family, &all[a + b - sleeper], &all[sleeper], seconds);
    }
    ARRAY_EACH (plane, grains->work.planes)
        struck[plane->particle] |= vec_length(plane->velocity) > MOST_SPEED * family_speed(swarm->family) / 8;
    Phase phase = timers_enter(grains->world->timers, PHASE_EXCHANGE);
    halo_begin(grains->world->ranks, halo, struck, sizeof *struck);
    halo_end(grains->world->ranks, halo, struck, sizeof *struck);
    timers_enter(grains->world->timers, phase);
    for (int64_t i = 0; i < swarm->set.grains.count; i++)
        if (struck[i]) grain_wake(&all[i]);
    free(struck);
}
