/* How long a span may be, and how many passes a frame needs.
 *
 * A span lasts while no bead can cross the search's margin. That depends on speeds relative to what is near, so space
 * is cut into districts, and the eight around each corner compare their velocities and those of the walls among them.
 * A stream that falls fast but together does not slow a pile elsewhere. */
#include "step/grains/inside.h"

#include "grains/districts.h"

/* In sizes. */
static const double LEAST_DISTRICT = 8, LEAST_MARGIN = 0.02;

/* The mean overlap of calm contacts, as a share of their distance, that asks for more passes once it has lasted. */
static const double MOST_OVERLAP = 0.008;
enum { STRAINED_FRAMES = 8, MOST_PASS_GROWTH = 5 };

/* Negative if nothing is awake. */
static double top_speed(Grains *grains, const Swarm *swarm) {
    double top = -1;
    ARRAY_EACH (grain, swarm->set.grains) {
        Row v = grain->velocity;
        if (!grain->asleep) top = MAX(top, MAX(fabsf(v.x), MAX(fabsf(v.y), fabsf(v.z))));
    }
    ranks_reduce_doubles(grains->world->ranks, REDUCE_MAX, &top, 1);
    return top;
}

static Districts districts_of(const Swarm *swarm, double edge) {
    Districts districts = {0};
    District *district = NULL;
    double per_cell = 1 / edge;
    ARRAY_EACH (grain, swarm->set.grains) {
        Cell cell = cell_at(grain->position, per_cell);
        if (!district || !cell_equal(district->cell, cell)) district = districts_at(&districts, cell);
        district->velocities = box_with(district->velocities, row_vec(grain->velocity));
        district->awake |= !grain->asleep;
    }
    return districts;
}

/* Planes stand for curved and turning walls only over a short way, so a wall counts as both still and moving. */
static void add_walls(Walls *walls, Groups groups, District *district, double edge) {
    Box box = cell_box(district->cell, edge);
    double reach = 1.5 * edge;
    if (walls_clearance(walls, groups, box_centre(box), reach) >= reach) return;
    district->velocities = box_with(district->velocities, vec_all(0));
    double speed = walls_speed_near(walls, groups, box_grown(box, edge / 2));
    district->velocities = box_with(district->velocities, vec_all(speed));
}

static Cell far_corner(Cell cell) { return (Cell){cell.x + 1, cell.y + 1, cell.z + 1}; }

static Districts corners_of(const Districts *districts) {
    Districts corners = {0};
    ARRAY_EACH (district, districts->all)
        EACH_CELL (corner, district->cell, far_corner(district->cell))
            district_add(districts_at(&corners, corner), district);
    return corners;
}

static void add_mail(Districts *corners, Mail mail) {
    ARRAY_EACH (parcel, mail)
        PARCEL_EACH (District, part, parcel) district_add(districts_at(corners, part->cell), part);
}

/* Each corner is summed by the rank that owns its place. With `answer`, the others learn the sum too. */
static void sum_corners(Ranks *ranks, Swarm *swarm, Districts *corners, double edge, bool answer) {
    Mail parts = {0};
    ARRAY_EACH (corner, corners->all) {
        int owner = territory_owner(&swarm->territory, cell_box(corner->cell, edge).low);
        if (owner != ranks_self(ranks)) bytes_append(mail_to(&parts, owner), corner, sizeof *corner);
    }
    Mail received = ranks_deliver(ranks, &parts);
    mail_free(&parts);
    add_mail(corners, received);
    if (answer) {
        ARRAY_EACH (parcel, received)
            PARCEL_EACH (District, part, parcel) *part = *districts_find(corners, part->cell);
        Mail sums = ranks_deliver(ranks, &received);
        add_mail(corners, sums);
        mail_free(&sums);
    }
    mail_free(&received);
}

static double top_relative_speed(Ranks *ranks, const Districts *corners) {
    double top = 0;
    ARRAY_EACH (corner, corners->all) {
        Vec3 spread = box_size(corner->velocities);
        if (corner->awake) top = MAX(top, vec_axis(spread, box_longest_axis(corner->velocities)));
    }
    ranks_reduce_doubles(ranks, REDUCE_MAX, &top, 1);
    return top;
}

static void park(Swarm *swarm, Districts *districts, const Districts *corners, double edge, GrainSet *parked) {
    ARRAY_EACH (district, districts->all)
        EACH_CELL (corner, district->cell, far_corner(district->cell))
            district->awake |= districts_find(corners, corner)->awake;
    const District *district = NULL;
    double per_cell = 1 / edge;
    int64_t kept = 0;
    ARRAY_EACH (grain, swarm->set.grains) {
        Cell cell = cell_at(grain->position, per_cell);
        if (!district || !cell_equal(district->cell, cell)) district = districts_find(districts, cell);
        if (district->awake)
            swarm->set.grains.items[kept++] = *grain;
        else
            grain_set_add(parked, &swarm->set, grain);
    }
    swarm->set.grains.count = kept;
}

static double measure_hurry(Grains *grains, Swarm *swarm, Stretch tick, double edge, GrainSet *parked) {
    Districts districts = districts_of(swarm, edge);
    ARRAY_EACH (district, districts.all) {
        add_walls(grains->walls, swarm->family->groups, district, edge);
        if (!tick.surfaces) continue;
        district->velocities = box_with(district->velocities, vec_all(0));
        district->awake = true;
    }
    Districts corners = corners_of(&districts);
    if (grains_are_split(grains)) sum_corners(grains->world->ranks, swarm, &corners, edge, swarm->family->sleeps);
    double hurry = top_relative_speed(grains->world->ranks, &corners);
    if (swarm->family->sleeps) park(swarm, &districts, &corners, edge, parked);
    districts_free(&districts);
    districts_free(&corners);
    return hurry;
}

Pace swarm_pace(Grains *grains, Swarm *swarm, Stretch tick, GrainSet *parked) {
    const Family *family = swarm->family;
    timers_enter(grains->world->timers, PHASE_NEIGHBOURS);
    double seconds = tick.end_time - tick.start_time, speed = top_speed(grains, swarm);
    if (speed < 0 && !tick.surfaces) return (Pace){0};
    speed = MAX(speed, 1e-9);
    double gain = vec_length(grains->world->scene->gravity) * seconds / 2;
    double edge = MAX(MAX(LEAST_DISTRICT * family->size, 2 * family->reach), 2 * speed * seconds);
    double way = (measure_hurry(grains, swarm, tick, edge, parked) + gain) * tick.pass_seconds;
    double most = MOST_MARGIN * family->size, passes = tick.end - tick.first;
    double before_wrapping = 0x1p29 * family->quantum / ((speed + gain) * tick.pass_seconds);
    double spans = ceil(passes / clamp(floor(MIN(most / MAX(way, 1e-30), before_wrapping)), 1, passes));
    return (Pace){(int)spans, MIN(way * ceil(passes / spans), most) + LEAST_MARGIN * family->size};
}

/* Adds up the calm contacts, and their overlaps in millionths. */
static void add_overlaps(const Company *company, const PairList *list, int64_t sums[2]) {
    float slow = (float)(family_speed(company->family) / 4);
    for (int64_t i = 0; i < list->count; i++) {
        const PairBatch *batch = &list->batches.items[i / BATCH];
        int32_t holder = batch->a[i % BATCH], other = batch->b[i % BATCH];
        if (batch->grip.eased[i % BATCH] != 0 || holder >= company->owned) continue;
        BeadMotion u = company->motions[holder], v = company->motions[other];
        if (fabsf(u.x - v.x) + fabsf(u.y - v.y) + fabsf(u.z - v.z) > slow) continue;
        const BeadPlace *a = &company->places[holder], *b = &company->places[other];
        Vec3 apart = {(int32_t)(a->x - b->x), (int32_t)(a->y - b->y), (int32_t)(a->z - b->z)};
        sums[0]++;
        sums[1] += (int64_t)(1e6 * (1 - vec_length(apart) / (a->radius + b->radius)));
    }
}

/* Grips hold changes of velocity in one pass, and an overlap as a speed. */
static void set_passes(Swarm *swarm, int32_t passes, Slice slice) {
    float shorter = (float)slice_steps(slice, swarm->effort.passes) / (float)slice_steps(slice, passes);
    ARRAY_EACH (grip, swarm->set.grips.rows)
        *grip = (Row){grip->x * shorter, grip->y * shorter, grip->z * shorter, grip->w / shorter};
    swarm->effort.passes = passes;
}

double swarm_overlap(Grains *grains, const Company *company) {
    int64_t sums[2] = {0};
    add_overlaps(company, &grains->work.contacts.inner, sums);
    add_overlaps(company, &grains->work.contacts.border, sums);
    ranks_reduce_integers(grains->world->ranks, REDUCE_SUM, sums, 2);
    return sums[0] ? 1e-6 * (double)sums[1] / (double)sums[0] : 0;
}

void swarm_adapt(Swarm *swarm, Slice slice) {
    double overlap = swarm->overlap;
    swarm->overlap = 0;
    Effort *effort = &swarm->effort;
    effort->strained_frames = overlap > MOST_OVERLAP ? effort->strained_frames + 1 : 0;
    if (effort->strained_frames < STRAINED_FRAMES) return;
    double wanted = ceil(effort->passes * MIN(sqrt(overlap / MOST_OVERLAP) + 0.01, 1.08));
    set_passes(swarm, (int32_t)MIN(wanted, MOST_PASS_GROWTH * swarm->family->passes), slice);
}
