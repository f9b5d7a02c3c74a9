/* The planes that hold beads back in a substep. */
#include "grains/packing.h"

#include "core/hash.h"

/* In sizes: walls that are further off give no plane, and are left to the sweep. */
static const double FURTHEST_PLANE = 10;
/* In radii: surfaces that differ by less are flush. */
static const double FLUSH = 1e-3;

enum { MOST_REFINEMENTS = 6 };

/* Without spin, a wall holds a bead that is pressed by others only as well as they keep it from rolling. */
static void add_wall(PackingScratch *packing, WallPlane *plane) {
    const Beads *beads = &packing->beads;
    const ParticleSystem *system = system_of(beads->model, &beads->set->grains.items[plane->grain]);
    plane->wedged_friction = MIN(plane->friction, 2 * system->packing.friction);
    plane->rolling = system->packing.rolling;
    contacts_add_wall(&packing->contacts, beads, plane);
}

/* A bead as the walls are asked about it. */
typedef struct {
    Walls *walls;
    Groups groups;
    Vec3 position, velocity;
    double radius, seconds;
} BeadPath;

static Vec3 move_past(const BeadPath *path, const WallContact *wall) {
    return vec_scale(vec_sub(path->velocity, wall->velocity), path->seconds);
}
static double gap_of(const BeadPath *path, const WallContact *contact) {
    return contact->distance - contact->offset - path->radius;
}

/* From a contact that was found at `from`; its distance is taken from the start of the path. */
static WallTangent tangent_of(const BeadPath *path, WallContact contact, Vec3 from) {
    Vec3 point = vec_along(from, contact.normal, -contact.distance);
    contact.distance += vec_dot(contact.normal, vec_sub(path->position, from));
    return (WallTangent){contact, point};
}

static const WallContact *most_alike(WallContacts found, const WallContact *to) {
    const WallContact *best = NULL;
    for (const WallContact *contact = found.items; contact < found.items + found.count; contact++)
        if (contact->wall == to->wall &&
            (!best || vec_dot(contact->normal, to->normal) > vec_dot(best->normal, to->normal)))
            best = contact;
    return best;
}

/* The plane at an edge or a curve reaches further than its wall does. So one that the path crosses is replaced by the
 * plane that is nearest where it does, until the path meets the wall itself or the plane lets it by (conservative
 * advancement). Returns false where the path has passed the wall. */
static bool refine(const BeadPath *path, WallTangent *tangent) {
    for (int i = 0; i < MOST_REFINEMENTS; i++) {
        const WallContact *contact = &tangent->contact;
        Vec3 move = move_past(path, contact);
        double gap = gap_of(path, contact), approach = -vec_dot(move, contact->normal);
        if (gap < FLUSH * path->radius || approach <= gap) break;
        Vec3 at = vec_along(path->position, move, gap / approach);
        const WallContact *there = most_alike(
            walls_contacts(path->walls, path->groups, at, vec_distance(at, tangent->point) + FLUSH * path->radius),
            contact);
        if (!there) break;
        bool touches = gap_of(path, there) < FLUSH * path->radius;
        if (vec_dot(move, there->normal) >= 0) return false;
        *tangent = tangent_of(path, *there, at);
        if (touches) break;
    }
    return true;
}

/* In a bowl, the facets that a bead is about to roll onto are not the nearest yet. */
static void add_facets_ahead(const BeadPath *path, WallTangents *tangents) {
    Vec3 end = path->position;
    ARRAY_EACH (tangent, *tangents)
        if (tangent->contact.faceted) end = vec_add(path->position, move_past(path, &tangent->contact));
    if (vec_distance(end, path->position) < path->radius / 10) return;
    WallContacts found = walls_contacts(path->walls, path->groups, end, path->radius);
    for (const WallContact *contact = found.items; contact < found.items + found.count; contact++) {
        WallTangent ahead = tangent_of(path, *contact, end);
        if (contact->faceted && gap_of(path, &ahead.contact) > gap_of(path, contact)) ARRAY_PUSH(*tangents, ahead);
    }
}

/* A nearer plane keeps the bead from all that lies on or behind it, such as the edge of the next tile of a floor. */
static bool is_covered(const BeadPath *path, const WallTangents *tangents, const WallTangent *tangent) {
    const WallContact *own = &tangent->contact;
    ARRAY_EACH (other, *tangents) {
        const WallContact *cover = &other->contact;
        double nearer = vec_distance(path->position, tangent->point) - own->offset -
                        (vec_distance(path->position, other->point) - cover->offset);
        if (nearer < 0 || (nearer == 0 && other >= tangent)) continue;
        double rise = MAX(vec_dot(cover->normal, vec_sub(own->velocity, cover->velocity)), 0) * path->seconds;
        double height = vec_dot(cover->normal, vec_sub(tangent->point, other->point)) + own->offset - cover->offset;
        if (height + rise <= FLUSH * path->radius) return true;
    }
    return false;
}

static void find_tangents(const BeadPath *path, double reach, WallTangents *tangents) {
    WallContacts found = walls_contacts(path->walls, path->groups, path->position, reach);
    tangents->count = 0;
    for (int64_t i = 0; i < found.count; i++) ARRAY_PUSH(*tangents, tangent_of(path, found.items[i], path->position));
    int64_t kept = 0;
    ARRAY_EACH (tangent, *tangents)
        if (refine(path, tangent)) tangents->items[kept++] = *tangent;
    tangents->count = kept;
    add_facets_ahead(path, tangents);
}

static void add_collider_planes(PackingScratch *packing, const Obstacles *obstacles, int32_t index) {
    const GrainModel *model = packing->beads.model;
    Grain *grain = &packing->beads.set->grains.items[index];
    double radius = grain->radius, furthest = FURTHEST_PLANE * model->size;
    double way = MAX(vec_length(grain_velocity(grain)) * packing->timing.seconds, packing->query.margin);
    double reach = radius + MIN(way, furthest);
    if (grain->clearance < radius / 2) grain_renew_clearance(obstacles, model, grain, reach + furthest);
    if (grain->clearance > reach) return;
    BeadPath path = {obstacles->walls, system_of(model, grain)->groups, grain->position, grain_velocity(grain),
                     radius,           packing->timing.seconds};
    find_tangents(&path, reach, &packing->tangents);
    if (!packing->tangents.count) grain_renew_clearance(obstacles, model, grain, reach + furthest);
    ARRAY_EACH (tangent, packing->tangents) {
        if (packing->tangents.count > 1 && is_covered(&path, &packing->tangents, tangent)) continue;
        const WallContact *contact = &tangent->contact;
        WallPlane plane = {.grain = index,
                           .tag = contact_tag_of_wall(hash_with((uint64_t)contact->wall, (uint64_t)contact->feature)),
                           .normal = contact->normal,
                           .velocity = contact->velocity,
                           .spin = vec_scale(contact->turning, radius),
                           .gap = gap_of(&path, contact) / packing->timing.pass_seconds,
                           .friction = model->frictionless ? 0 : contact->friction,
                           .bounce = contact->bounce,
                           .threshold = contact->threshold,
                           .stiffness = 1};
        add_wall(packing, &plane);
    }
}

static void add_given_plane(PackingScratch *packing, const GrainPlane *given) {
    WallPlane plane = {.grain = given->particle,
                       .tag = contact_tag_of_wall(hash_with(UINT64_MAX, given->tag)),
                       .normal = given->normal,
                       .velocity = given->velocity,
                       .gap = given->gap / packing->timing.pass_seconds,
                       .friction = given->friction,
                       .stiffness = given->stiffness};
    ARRAY_PUSH(packing->given_walls, (int32_t)packing->contacts.wall_count);
    add_wall(packing, &plane);
}

/* The beads near walls lie far apart in memory. Were it not inlined, the compiler would drop it as doing nothing. */
static inline __attribute__((always_inline)) void fetch_ahead(const PackingScratch *packing, int64_t place) {
    const Indices *near = &packing->near_walls;
    const GrainSet *set = packing->beads.set;
    if (place + 4 >= near->count) return;
    __builtin_prefetch(&set->grains.items[near->items[place + 4]]);
    int32_t first = set->grains.items[near->items[place + 2]].first_cached;
    int32_t last = first + MAX(set->grains.items[near->items[place + 2]].cached_count - 1, 0);
    __builtin_prefetch(&set->cache.tags.items[first]);
    __builtin_prefetch(&set->cache.rows.items[last]);
}

void packing_find_planes(PackingScratch *packing, const Obstacles *obstacles) {
    const Beads *beads = &packing->beads;
    const GrainPlanes *given = &obstacles->planes;
    const Indices *near = &packing->near_walls;
    Indices *added = &packing->given_walls;
    int64_t place = added->count = 0;
    ARRAY_EACH (region, packing->contacts.regions) {
        for (; place < near->count && near->items[place] < region->end; place++) {
            fetch_ahead(packing, place);
            if (!bead_is_asleep(beads, near->items[place])) add_collider_planes(packing, obstacles, near->items[place]);
        }
        while (added->count < given->count && given->items[added->count].particle < region->end)
            add_given_plane(packing, &given->items[added->count]);
        contacts_close_walls(&packing->contacts, beads, region);
    }
}

void packing_report_impulses(const PackingScratch *packing, Obstacles *obstacles) {
    ARRAY_EACH (plane, obstacles->planes) {
        int32_t wall = packing->given_walls.items[plane - obstacles->planes.items], lane = wall % BATCH;
        const Lanes3 *pushed = &packing->contacts.walls.items[wall / BATCH].pushed;
        plane->impulse = vec_scale((Vec3){pushed->x[lane], pushed->y[lane], pushed->z[lane]},
                                   obstacles->views.items[plane->particle].mass);
    }
}
