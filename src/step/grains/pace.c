/* How long a span may be.
 *
 * A span lasts while no bead can cross the search's margin. That depends on speeds relative to what is near, so space
 * is cut into districts, and the eight around each corner compare their velocities and those of the walls among them.
 * A stream that falls fast but together does not slow a pile elsewhere.
 *
 * The districts' size follows from the top speed, but it is nearly always the least. So after such a tick the ranks
 * assume the least, and that their neighbours are enough; one reduction gives the answer and checks both. */
#include "step/grains/inside.h"

/* In sizes. */
static const double LEAST_DISTRICT = 8, LEAST_MARGIN = 0.02;

/* Negative if nothing is awake. */
static double top_speed(const Swarm *swarm) {
    double top = -1;
    ARRAY_EACH (grain, swarm->set.grains) {
        Row v = grain->velocity;
        if (!grain->asleep) top = MAX(top, MAX(fabsf(v.x), MAX(fabsf(v.y), fabsf(v.z))));
    }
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

/* Each corner is summed by the rank that owns its place. Where beads sleep, the others learn the sum too. */
static void sum_corners(Ranks *ranks, const Neighbours *neighbours, Swarm *swarm, Districts *corners, double edge) {
    Mail parts = {0};
    ARRAY_EACH (corner, corners->all) {
        int owner = territory_owner(&swarm->territory, cell_box(corner->cell, edge).low);
        if (owner != ranks_self(ranks)) bytes_append(mail_to(&parts, owner), corner, sizeof *corner);
    }
    Mail received = neighbours_deliver(ranks, neighbours, &parts);
    mail_free(&parts);
    add_mail(corners, received);
    if (swarm->family->sleeps) {
        ARRAY_EACH (parcel, received)
            PARCEL_EACH (District, part, parcel) *part = *districts_find(corners, part->cell);
        Mail sums = neighbours_deliver(ranks, neighbours, &received);
        add_mail(corners, sums);
        mail_free(&sums);
    }
    mail_free(&received);
}

static double top_relative_speed(const Districts *corners) {
    double top = 0;
    ARRAY_EACH (corner, corners->all) {
        Vec3 spread = box_size(corner->velocities);
        if (corner->awake) top = MAX(top, vec_axis(spread, box_longest_axis(corner->velocities)));
    }
    return top;
}

/* The motion around this rank's particles. */
typedef struct {
    Districts districts, corners;
    double edge;
} Survey;

static Survey survey_of(Grains *grains, Swarm *swarm, Stretch tick, double edge, const Neighbours *neighbours) {
    Districts districts = districts_of(swarm, edge);
    ARRAY_EACH (district, districts.all) {
        add_walls(grains->walls, swarm->family->groups, district, edge);
        if (!tick.surfaces) continue;
        district->velocities = box_with(district->velocities, vec_all(0));
        district->awake = true;
    }
    Districts corners = corners_of(&districts);
    if (grains_are_split(grains)) sum_corners(grains->world->ranks, neighbours, swarm, &corners, edge);
    return (Survey){districts, corners, edge};
}

static void survey_free(Survey *survey) {
    districts_free(&survey->districts);
    districts_free(&survey->corners);
}

/* The ranks that own a corner of a newly entered district, or space within any margin of a particle in one. */
static Indices ranks_around(const Grains *grains, const Swarm *swarm, const Survey *survey) {
    Indices owners = {0};
    if (!grains_are_split(grains)) return owners;
    ARRAY_EACH (district, survey->districts.all) {
        if (districts_find(&swarm->visited, district->cell)) continue;
        Box box = box_grown(cell_box(district->cell, survey->edge), 2 * swarm->family->reach);
        territory_owners_in(&swarm->territory, box, &owners);
    }
    return owners;
}

/* The most on any rank. */
typedef struct {
    double speed, relative_speed;
    double unsure; /* 1 if the relative speed is missing some corner */
} Haste;

/* Surveys only if the last tick was steady. */
static Haste guess_haste(Grains *grains, Swarm *swarm, Stretch tick, double least_edge, Survey *survey) {
    Ranks *ranks = grains->world->ranks;
    Haste haste = {top_speed(swarm), .unsure = 1};
    if (swarm->steady) {
        *survey = survey_of(grains, swarm, tick, least_edge, &swarm->neighbours);
        haste.relative_speed = top_relative_speed(&survey->corners);
        Indices around = ranks_around(grains, swarm, survey);
        haste.unsure = !neighbours_include(ranks, &swarm->neighbours, around);
        ARRAY_FREE(around);
    }
    ranks_reduce_doubles(ranks, REDUCE_MAX, (double *)&haste, sizeof haste / sizeof(double));
    return haste;
}

/* Replaces the survey by one that any rank may take part in, and returns the top relative speed. */
static double survey_anew(Grains *grains, Swarm *swarm, Stretch tick, double edge, Survey *survey) {
    survey_free(survey);
    *survey = survey_of(grains, swarm, tick, edge, NULL);
    if (swarm->steady) {
        Indices around = ranks_around(grains, swarm, survey);
        neighbours_add(grains->world->ranks, &swarm->neighbours, around);
        ARRAY_FREE(around);
    }
    double top = top_relative_speed(&survey->corners);
    ranks_reduce_doubles(grains->world->ranks, REDUCE_MAX, &top, 1);
    return top;
}

static void park(Swarm *swarm, Survey *survey, GrainSet *parked) {
    ARRAY_EACH (district, survey->districts.all)
        EACH_CELL (corner, district->cell, far_corner(district->cell))
            district->awake |= districts_find(&survey->corners, corner)->awake;
    const District *district = NULL;
    double per_cell = 1 / survey->edge;
    int64_t kept = 0;
    ARRAY_EACH (grain, swarm->set.grains) {
        Cell cell = cell_at(grain->position, per_cell);
        if (!district || !cell_equal(district->cell, cell)) district = districts_find(&survey->districts, cell);
        if (district->awake)
            swarm->set.grains.items[kept++] = *grain;
        else
            grain_set_add(parked, &swarm->set, grain);
    }
    swarm->set.grains.count = kept;
}

static void keep_visited(Swarm *swarm, Survey *survey) {
    districts_free(&swarm->visited);
    swarm->visited = survey->districts;
    survey->districts = (Districts){0};
}

void swarm_forget_neighbours(Swarm *swarm) {
    neighbours_free(&swarm->neighbours);
    districts_free(&swarm->visited);
}

static Pace pace_for(const Grains *grains, const Swarm *swarm, Stretch tick, Haste haste) {
    const Family *family = swarm->family;
    double gain = vec_length(grains->world->scene->gravity) * (tick.end_time - tick.start_time) / 2;
    double way = (haste.relative_speed + gain) * tick.pass_seconds;
    double most = MOST_MARGIN * family->size, passes = tick.end - tick.first;
    double before_wrapping = 0x1p29 * family->quantum / ((MAX(haste.speed, 1e-9) + gain) * tick.pass_seconds);
    double spans = ceil(passes / clamp(floor(MIN(most / MAX(way, 1e-30), before_wrapping)), 1, passes));
    return (Pace){(int)spans, MIN(way * ceil(passes / spans), most) + LEAST_MARGIN * family->size,
                  swarm->steady ? &swarm->neighbours : NULL};
}

Pace swarm_pace(Grains *grains, Swarm *swarm, Stretch tick, GrainSet *parked) {
    timers_enter(grains->world->timers, PHASE_NEIGHBOURS);
    double least_edge = MAX(LEAST_DISTRICT * swarm->family->size, 2 * swarm->family->reach);
    Survey survey = {0};
    Haste haste = guess_haste(grains, swarm, tick, least_edge, &survey);
    double edge = MAX(least_edge, 2 * haste.speed * (tick.end_time - tick.start_time));
    bool stirs = haste.speed >= 0 || tick.surfaces;
    swarm->steady = stirs && edge == least_edge;
    if (stirs && (haste.unsure || !swarm->steady))
        haste.relative_speed = survey_anew(grains, swarm, tick, edge, &survey);
    if (stirs && swarm->family->sleeps) park(swarm, &survey, parked);
    if (swarm->steady) keep_visited(swarm, &survey);
    survey_free(&survey);
    return stirs ? pace_for(grains, swarm, tick, haste) : (Pace){0};
}
