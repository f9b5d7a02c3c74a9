/* Takes a particle through the step, substep by substep. */
#include "collider/slide.h"

enum { MOST_BOUNCES = 32 };

typedef struct {
    Walls *walls;
    Groups groups;
    Vec3 position, velocity;
    Vec3 drive; /* a sweep's whole move, or a flight's acceleration */
    bool has_met;
} Particle;

/* `share` is of the step. */
typedef void Advance(Particle *particle, SubstepPart part, double share);

static double step_seconds(const Walls *walls) { return walls->step.to - walls->step.from; }

/* Where nothing within reach changes, any substep is as good as another, and one move covers the step. */
static void travel(Particle *particle, Advance *advance, double reach) {
    Walls *walls = particle->walls;
    if (walls_substep_count(walls) == 1) {
        advance(particle, whole_substep(0), 1);
        return;
    }
    Box within = box_grown((Box){particle->position, particle->position}, 1.1 * reach + 100 * WALL_SKIN);
    if (!walls_change_near(walls, particle->groups, within)) {
        Particle start = *particle;
        advance(particle, whole_substep(0), 1);
        if (box_contains(within, particle->position)) return;
        *particle = start;
    }
    for (int32_t substep = 0; substep < walls_substep_count(walls); substep++)
        advance(particle, whole_substep(substep), walls_substep_seconds(walls, substep) / step_seconds(walls));
}

static void advance_sweep(Particle *particle, SubstepPart part, double share) {
    Slide slide;
    Move3 path = {particle->position, vec_along(particle->position, particle->drive, share)};
    slide_begin(&slide, particle->walls, particle->groups, part, share * step_seconds(particle->walls), path);
    slide_run(&slide, NULL);
    particle->position = slide.to;
    particle->velocity = slide_velocity(&slide, particle->velocity, NULL);
    particle->has_met |= slide.limit_count > 0 || vec_distance(slide.to, path.to) > 0;
}

bool walls_sweep(Walls *walls, Groups groups, Vec3 *position, Vec3 wanted, Vec3 *velocity) {
    Particle particle = {walls, groups, *position, *velocity, vec_sub(wanted, *position), false};
    travel(&particle, advance_sweep, vec_length(particle.drive));
    *position = particle.has_met ? particle.position : wanted;
    *velocity = particle.velocity;
    return particle.has_met;
}

static void begin_flight(Slide *slide, const Particle *particle, SubstepPart part, double seconds) {
    Vec3 mean_velocity = vec_along(particle->velocity, particle->drive, seconds / 2);
    Move3 path = {particle->position, vec_along(particle->position, mean_velocity, seconds)};
    slide_begin(slide, particle->walls, particle->groups, part, seconds, path);
    slide->has_friction = true;
}

static bool is_among_still_walls(const Slide *slide) {
    for (int i = 0; i < slide->limit_count; i++)
        if (vec_length(slide->limits[i].touch.motion) > 0) return false;
    return slide->limit_count > 0;
}

/* A curved wall may be met a little before its tangent plane, and lift the point. Its speed pays for that. */
static Vec3 within_energy(const Particle *particle, const Slide *slide, Vec3 velocity) {
    double work = vec_dot(particle->drive, vec_sub(slide->to, slide->from));
    double most = sqrt(MAX(vec_dot(particle->velocity, particle->velocity) + 2 * work, 0));
    return vec_length(velocity) > most ? vec_scale(vec_unit(velocity), most) : velocity;
}

static void end_flight(Particle *particle, const Slide *slide, bool may_bounce) {
    Vec3 gained = vec_scale(particle->drive, slide->seconds);
    Vec3 velocity = slide_velocity(slide, vec_add(particle->velocity, gained), may_bounce ? &gained : NULL);
    particle->velocity =
        may_bounce && is_among_still_walls(slide) ? within_energy(particle, slide, velocity) : velocity;
    particle->has_met |= slide->limit_count > 0;
    bool rests = vec_length(particle->velocity) == 0 && vec_distance(slide->to, slide->from) < WALL_SKIN / 4 &&
                 is_among_still_walls(slide);
    if (!rests) particle->position = slide->to;
}

/* When the free flight strikes a limit hard enough to bounce, in seconds; INFINITY if it does not. */
static double time_of_bounce(const Particle *particle, const Slide *slide, const Limit *limit) {
    const Wall *wall = wall_of(slide->walls, limit->touch.wall);
    if (wall->bounce == 0 || slide_room(slide, limit, slide->wanted) > slide->skin / 4) return INFINITY;
    Vec3 normal = limit->touch.normal;
    double height = MAX(slide_room(slide, limit, vec_add(slide->from, limit->touch.motion)), 0);
    double approach = vec_dot(normal, limit->touch.motion) / slide->seconds - vec_dot(normal, particle->velocity);
    double pull = -vec_dot(normal, particle->drive), impact = sqrt(MAX(approach * approach + 2 * pull * height, 0));
    double seconds = approach > 0 ? 2 * height / (approach + impact) : (impact - approach) / MAX(pull, 1e-30);
    bool is_hard = impact > wall_threshold(slide->walls, wall) && impact > 1.02 * pull * seconds;
    return is_hard ? MIN(seconds, slide->seconds) : INFINITY;
}

/* Returns the share of the slide after which the first bounce comes, with the plane at that moment; else INFINITY. */
static double first_bounce(const Particle *particle, const Slide *slide, TangentPlane *plane) {
    double first = INFINITY;
    for (int i = 0; i < slide->limit_count && slide->seconds > 0; i++) {
        double share = time_of_bounce(particle, slide, &slide->limits[i]) / slide->seconds;
        if (share >= first) continue;
        /* Some time must pass, for a wall's velocity is its motion over that time. */
        first = MAX(share, 1e-6);
        *plane = slide->limits[i].touch;
        plane->point = vec_along(plane->point, plane->motion, first - 1);
        plane->motion = vec_scale(plane->motion, first);
    }
    return first;
}

static void advance_flight(Particle *particle, SubstepPart part, double share) {
    double seconds = share * step_seconds(particle->walls);
    for (int bounces = 0; seconds > 0; bounces++) {
        Slide slide;
        begin_flight(&slide, particle, part, seconds);
        slide_run(&slide, NULL);
        TangentPlane plane;
        double first = first_bounce(particle, &slide, &plane);
        if (first >= 1 - 1e-6 || bounces == MOST_BOUNCES) {
            end_flight(particle, &slide, first < INFINITY);
            return;
        }
        SubstepPart before = {part.substep, part.from, part.from + first * (part.to - part.from)};
        begin_flight(&slide, particle, before, first * seconds);
        slide_run(&slide, &plane);
        end_flight(particle, &slide, true);
        part.from = before.to;
        seconds -= slide.seconds;
    }
}

bool walls_advance_point(Walls *walls, Groups groups, Vec3 *position, Vec3 *velocity, Vec3 acceleration) {
    Particle particle = {walls, groups, *position, *velocity, acceleration, false};
    double seconds = step_seconds(walls);
    travel(&particle, advance_flight, seconds * (vec_length(*velocity) + seconds * vec_length(acceleration)));
    *position = particle.position;
    *velocity = particle.velocity;
    return particle.has_met;
}
