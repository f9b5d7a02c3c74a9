/* Takes a particle through the span, leg by leg. */
#include "collider/slide.h"

enum { MOST_BOUNCES = 32 };

typedef struct {
    Walls *walls;
    Groups groups;
    Vec3 position, velocity;
    Vec3 drive; /* a sweep's whole move, or a flight's acceleration */
    bool has_met;
} Traveller;

/* `share` is of the span. */
typedef void Stride(Traveller *traveller, Stint stint, double share);

static double span_seconds(const Walls *walls) { return walls->span.to - walls->span.from; }

/* Where nothing within reach changes, any leg is as good as another, and one stride covers the span. */
static void travel(Traveller *traveller, Stride *stride, double reach) {
    Walls *walls = traveller->walls;
    if (walls_leg_count(walls) == 1) {
        stride(traveller, stint_of_leg(0), 1);
        return;
    }
    Box within = box_grown((Box){traveller->position, traveller->position}, 1.1 * reach + 100 * WALL_SKIN);
    if (!walls_change_near(walls, traveller->groups, within)) {
        Traveller start = *traveller;
        stride(traveller, stint_of_leg(0), 1);
        if (box_contains(within, traveller->position)) return;
        *traveller = start;
    }
    for (int32_t leg = 0; leg < walls_leg_count(walls); leg++)
        stride(traveller, stint_of_leg(leg), walls_leg_seconds(walls, leg) / span_seconds(walls));
}

static void sweep_stride(Traveller *traveller, Stint stint, double share) {
    Slide slide;
    Move3 path = {traveller->position, vec_along(traveller->position, traveller->drive, share)};
    slide_begin(&slide, traveller->walls, traveller->groups, stint, share * span_seconds(traveller->walls), path);
    slide_run(&slide, NULL);
    traveller->position = slide.to;
    traveller->velocity = slide_velocity(&slide, traveller->velocity, NULL);
    traveller->has_met |= slide.limit_count > 0 || vec_distance(slide.to, path.to) > 0;
}

bool walls_sweep(Walls *walls, Groups groups, Vec3 *position, Vec3 wanted, Vec3 *velocity) {
    Traveller traveller = {walls, groups, *position, *velocity, vec_sub(wanted, *position), false};
    travel(&traveller, sweep_stride, vec_length(traveller.drive));
    *position = traveller.has_met ? traveller.position : wanted;
    *velocity = traveller.velocity;
    return traveller.has_met;
}

static void begin_flight(Slide *slide, const Traveller *traveller, Stint stint, double seconds) {
    Vec3 mean_velocity = vec_along(traveller->velocity, traveller->drive, seconds / 2);
    Move3 path = {traveller->position, vec_along(traveller->position, mean_velocity, seconds)};
    slide_begin(slide, traveller->walls, traveller->groups, stint, seconds, path);
    slide->has_friction = true;
}

static bool is_among_still_walls(const Slide *slide) {
    for (int i = 0; i < slide->limit_count; i++)
        if (vec_length(slide->limits[i].touch.motion) > 0) return false;
    return slide->limit_count > 0;
}

/* A curved wall may be met a little before its tangent plane, and lift the point. Its speed pays for that. */
static Vec3 within_energy(const Traveller *traveller, const Slide *slide, Vec3 velocity) {
    double work = vec_dot(traveller->drive, vec_sub(slide->to, slide->from));
    double most = sqrt(MAX(vec_dot(traveller->velocity, traveller->velocity) + 2 * work, 0));
    return vec_length(velocity) > most ? vec_scale(vec_unit(velocity), most) : velocity;
}

static void end_flight(Traveller *traveller, const Slide *slide, bool may_bounce) {
    Vec3 gained = vec_scale(traveller->drive, slide->seconds);
    Vec3 velocity = slide_velocity(slide, vec_add(traveller->velocity, gained), may_bounce ? &gained : NULL);
    traveller->velocity =
        may_bounce && is_among_still_walls(slide) ? within_energy(traveller, slide, velocity) : velocity;
    traveller->has_met |= slide->limit_count > 0;
    bool rests = vec_length(traveller->velocity) == 0 && vec_distance(slide->to, slide->from) < WALL_SKIN / 4 &&
                 is_among_still_walls(slide);
    if (!rests) traveller->position = slide->to;
}

/* When the free flight strikes a limit hard enough to bounce, in seconds; INFINITY if it does not. */
static double time_of_bounce(const Traveller *traveller, const Slide *slide, const Limit *limit) {
    const Wall *wall = &slide->walls->all.items[limit->touch.wall];
    if (wall->bounce == 0 || slide_room(slide, limit, slide->wanted) > slide->skin / 4) return INFINITY;
    Vec3 normal = limit->touch.normal;
    double height = MAX(slide_room(slide, limit, vec_add(slide->from, limit->touch.motion)), 0);
    double approach = vec_dot(normal, limit->touch.motion) / slide->seconds - vec_dot(normal, traveller->velocity);
    double pull = -vec_dot(normal, traveller->drive), impact = sqrt(MAX(approach * approach + 2 * pull * height, 0));
    double seconds = approach > 0 ? 2 * height / (approach + impact) : (impact - approach) / MAX(pull, 1e-30);
    bool is_hard = impact > wall_threshold(slide->walls, wall) && impact > 1.02 * pull * seconds;
    return is_hard ? MIN(seconds, slide->seconds) : INFINITY;
}

/* Returns the share of the slide after which the first bounce comes, with the plane at that moment; else INFINITY. */
static double first_bounce(const Traveller *traveller, const Slide *slide, Touch *plane) {
    double first = INFINITY;
    for (int i = 0; i < slide->limit_count && slide->seconds > 0; i++) {
        double share = time_of_bounce(traveller, slide, &slide->limits[i]) / slide->seconds;
        if (share >= first) continue;
        /* Some time must pass, for a wall's velocity is its motion over that time. */
        first = MAX(share, 1e-6);
        *plane = slide->limits[i].touch;
        plane->point = vec_along(plane->point, plane->motion, first - 1);
        plane->motion = vec_scale(plane->motion, first);
    }
    return first;
}

static void flight_stride(Traveller *traveller, Stint stint, double share) {
    double seconds = share * span_seconds(traveller->walls);
    for (int bounces = 0; seconds > 0; bounces++) {
        Slide slide;
        begin_flight(&slide, traveller, stint, seconds);
        slide_run(&slide, NULL);
        Touch plane;
        double part = first_bounce(traveller, &slide, &plane);
        if (part >= 1 - 1e-6 || bounces == MOST_BOUNCES) {
            end_flight(traveller, &slide, part < INFINITY);
            return;
        }
        Stint before = {stint.leg, stint.from, stint.from + part * (stint.to - stint.from)};
        begin_flight(&slide, traveller, before, part * seconds);
        slide_run(&slide, &plane);
        end_flight(traveller, &slide, true);
        stint.from = before.to;
        seconds -= slide.seconds;
    }
}

bool walls_advance_point(Walls *walls, Groups groups, Vec3 *position, Vec3 *velocity, Vec3 acceleration) {
    Traveller traveller = {walls, groups, *position, *velocity, acceleration, false};
    double seconds = span_seconds(walls);
    travel(&traveller, flight_stride, seconds * (vec_length(*velocity) + seconds * vec_length(acceleration)));
    *position = traveller.position;
    *velocity = traveller.velocity;
    return traveller.has_met;
}
