#include "step/coupling.h"

#include "coupling/barrier.h"
#include "coupling/loads.h"
#include "coupling/planes.h"
#include "scene/scene.h"
#include "step/coupling/shipping.h"

/* Unpacked points have no friction of their own that may count. */
static const double POINT_FRICTION = 0.5;
/* Slower than this over the cloth, a bead is not worth a second search. */
static const double RIDING_SPEED = 0.05;

/* A particle with cloth within its horizon, during one span. */
typedef struct {
    int32_t particle;
    double clearance;
    Vec3 position, velocity; /* at the end of the span */
    Vec3 barred;             /* the change of velocity that came from the barrier */
} Visitor;

struct Coupling {
    const World *world;
    Cloth *cloth;
    Grains *grains;
    Shipping shipping;
    ContactSearch search;
    double start, end; /* of the slice */
    Loads loads;

    /* Of the span: */
    double range; /* no particle gets further, nor is foreseen to */
    Regions wishes;
    ARRAY(Visitor) visitors;
    Indices visitor_of;           /* by particle, or NONE */
    ARRAY(ClothContact) contacts; /* by a plane's source */
};

bool coupling_needed(const Scene *scene) {
    Groups particles = 0;
    ARRAY_EACH (system, scene->particles) particles |= system->emitters.count ? system->groups : 0;
    for (GarmentUse use = {0}; particles && scene_next_garment(scene, &use);)
        if (particles & (use.agent ? agent_garment_groups(scene, use.agent, use.garment) : use.garment->groups))
            return true;
    return false;
}

Coupling *coupling_create(const World *world, Cloth *cloth, Grains *grains) {
    Coupling *coupling = NEW(Coupling, 1);
    *coupling = (Coupling){world, cloth, grains, .shipping = {.ranks = world->ranks, .cloth = cloth}};
    cloth_keep_faces(cloth);
    return coupling;
}

void coupling_destroy(Coupling *coupling) {
    if (!coupling) return;
    shipping_free(&coupling->shipping);
    contact_search_free(&coupling->search);
    ARRAY_FREE(coupling->loads.list);
    ARRAY_FREE(coupling->wishes);
    ARRAY_FREE(coupling->visitors);
    ARRAY_FREE(coupling->visitor_of);
    ARRAY_FREE(coupling->contacts);
    free(coupling);
}

static double seconds_of(const Coupling *coupling) { return coupling->end - coupling->start; }

static const ParticleSystem *system_of(const Coupling *coupling, const GrainView *grain) {
    return &coupling->world->scene->particles.items[grain->system];
}

static double friction_of(const Coupling *coupling, const GrainView *grain) {
    return grain->radius > 0 ? system_of(coupling, grain)->packing.friction : POINT_FRICTION;
}

static SheetView view_of(Coupling *coupling, const GrainView *grain) {
    Box horizon = box_grown((Box){grain->position, grain->position}, coupling->range + grain->radius + CLOTH_MARGIN);
    return (SheetView){&coupling->shipping.sheets, system_of(coupling, grain)->groups, horizon};
}

static Flight flight_of(const Coupling *coupling, const GrainSpan *span, const GrainView *grain, Vec3 move) {
    return (Flight){grain->position,
                    move,
                    grain->radius,
                    clamp((span->start - coupling->start) / seconds_of(coupling), 0, 1),
                    clamp((span->end - coupling->start) / seconds_of(coupling), 0, 1),
                    grain->radius > 0 ? grain->mass : 0};
}

/* Collective. A bead that is struck may leave at twice the speed of the fastest. */
static double range_of(const Coupling *coupling, const GrainSpan *span) {
    double squared = 0, seconds = seconds_of(coupling);
    for (int64_t i = 0; i < span->count; i++)
        squared = MAX(squared, vec_dot(span->particles[i].velocity, span->particles[i].velocity));
    ranks_reduce_doubles(coupling->world->ranks, REDUCE_MAX, &squared, 1);
    double speed = sqrt(squared) + vec_length(coupling->world->scene->gravity) * seconds;
    return speed * (span->end - span->start + seconds) + vec_length(span->move) + 5 * CLOTH_MARGIN;
}

/* Collective. Lists the particles that cloth may be near, and fetches it. */
static void gather_visitors(Coupling *coupling, const GrainSpan *span) {
    const Region *all = &coupling->shipping.all;
    coupling->range = range_of(coupling, span);
    coupling->visitors.count = coupling->wishes.count = 0;
    ARRAY_RESIZE(coupling->visitor_of, span->count);
    for (int32_t i = 0; i < span->count; i++) {
        const GrainView *grain = &span->particles[i];
        SheetView view = view_of(coupling, grain);
        bool near = (view.groups & all->groups) && box_overlaps(view.horizon, all->bounds);
        coupling->visitor_of.items[i] = near ? (int32_t)coupling->visitors.count : NONE;
        if (!near) continue;
        ARRAY_PUSH(coupling->visitors,
                   (Visitor){.particle = i, .position = grain->position, .velocity = grain->velocity});
        shipping_wish(&coupling->wishes, view.horizon, view.groups);
    }
    shipping_fetch(&coupling->shipping, &coupling->wishes);
}

static void add_planes(Coupling *coupling, const GrainSpan *span, Visitor *visitor, GrainPlanes *planes) {
    const GrainView *grain = &span->particles[visitor->particle];
    double seconds = span->end - span->start;
    Flight flight = flight_of(coupling, span, grain, vec_scale(grain->velocity, seconds));
    SheetView view = view_of(coupling, grain);
    ClothContacts found;
    contacts_find(&coupling->search, &view, &flight, &found);
    visitor->clearance = found.clearance;
    for (int i = 0; i < found.count; i++) {
        const ClothContact *contact = &found.items[i];
        GrainPlane plane = plane_of(view.sheets, contact, &flight, seconds);
        plane.particle = visitor->particle;
        plane.source = (int32_t)coupling->contacts.count;
        plane.tag = (uint32_t)i;
        plane.friction = (float)friction_on(&view.sheets->faces.items[contact->face], friction_of(coupling, grain));
        plane.stiffness = 1 / (float)found.count; /* planes that are nearly parallel would add up to too much */
        ARRAY_PUSH(*planes, plane);
        ARRAY_PUSH(coupling->contacts, *contact);
    }
}

static void touch(void *context, const GrainSpan *span, GrainPlanes *planes) {
    Coupling *coupling = context;
    gather_visitors(coupling, span);
    coupling->contacts.count = 0;
    if (span->end > span->start)
        ARRAY_EACH (visitor, coupling->visitors) add_planes(coupling, span, visitor, planes);
}

/* Only a collider can send a particle past its horizon, where cloth may lie that its rank has not got. */
static bool keep_in_range(const Coupling *coupling, const GrainView *grain, Vec3 *to) {
    Vec3 move = vec_sub(*to, grain->position);
    if (vec_dot(move, move) <= coupling->range * coupling->range) return false;
    const Region *all = &coupling->shipping.all;
    if (!(system_of(coupling, grain)->groups & all->groups) ||
        !box_overlaps(box_with((Box){*to, *to}, grain->position), all->bounds))
        return false;
    *to = vec_along(grain->position, vec_unit(move), coupling->range);
    return true;
}

static bool limit(void *context, const GrainSpan *span, int32_t particle, Vec3 *to, Vec3 *velocity) {
    Coupling *coupling = context;
    const GrainView *grain = &span->particles[particle];
    bool changed = keep_in_range(coupling, grain, to);
    if (coupling->visitor_of.items[particle] == NONE) return changed;
    Visitor *visitor = &coupling->visitors.items[coupling->visitor_of.items[particle]];
    if (vec_distance(*to, grain->position) + CLOTH_SKIN >= visitor->clearance) {
        Flight flight = flight_of(coupling, span, grain, vec_sub(*to, grain->position));
        SheetView view = view_of(coupling, grain);
        Vec3 pace = vec_scale(*velocity, seconds_of(coupling));
        if (barrier_sweep(&coupling->search, &view, &flight, &pace)) {
            *to = vec_add(grain->position, flight.move);
            Vec3 slowed = span->end > span->start ? vec_scale(pace, 1 / seconds_of(coupling)) : *velocity;
            visitor->barred = vec_add(visitor->barred, vec_sub(slowed, *velocity));
            *velocity = slowed;
            changed = true;
        }
    }
    visitor->position = *to;
    visitor->velocity = *velocity;
    return changed;
}

/* A bead that lies on the cloth will meet it in the next step where it does now. */
static bool is_riding(const Coupling *coupling, const Visitor *visitor, const GrainPlane *planes, int count,
                      double seconds) {
    bool pressed = false;
    for (int i = 0; i < count; i++) {
        Vec3 cloth = vec_scale(coupling->contacts.items[planes[i].source].move, 1 / seconds);
        if (vec_distance(visitor->velocity, cloth) > RIDING_SPEED) return false;
        pressed |= vec_length(planes[i].impulse) > 0;
    }
    return pressed;
}

/* Returns whether the bead will meet cloth in the next step. */
static bool foresee(Coupling *coupling, const GrainView *grain, const Visitor *visitor, const BeadSpan *bead) {
    double seconds = seconds_of(coupling);
    Flight next = {visitor->position, vec_scale(visitor->velocity, seconds), grain->radius, 1, 2, grain->mass};
    SheetView view = view_of(coupling, grain);
    ClothContacts ahead;
    contacts_find(&coupling->search, &view, &next, &ahead);
    return loads_foresee(&coupling->loads, bead, &ahead, next.move);
}

static void press(Coupling *coupling, const BeadSpan *bead, const GrainPlane *planes, int count, double lent) {
    double total = 0;
    for (int i = 0; i < count; i++) total += vec_length(planes[i].impulse);
    for (int i = 0; i < count && total > 0; i++)
        loads_press(&coupling->loads, bead, &coupling->contacts.items[planes[i].source], planes[i].impulse,
                    vec_length(planes[i].impulse) / total, lent);
}

static void add_loads(Coupling *coupling, const GrainSpan *span, const Visitor *visitor, const GrainPlane *planes,
                      int count) {
    const GrainView *grain = &span->particles[visitor->particle];
    double seconds = span->end - span->start;
    BeadSpan bead = {.mass = grain->mass,
                     .friction = friction_of(coupling, grain),
                     .seconds = seconds,
                     .velocity = visitor->velocity,
                     .gain =
                         vec_scale(vec_sub(vec_sub(visitor->velocity, visitor->barred), grain->velocity), grain->mass),
                     .weight = vec_scale(coupling->world->scene->gravity, grain->mass * seconds)};
    bool ends_slice = coupling->end - span->end < seconds / 2;
    bool lent_ahead =
        ends_slice && !is_riding(coupling, visitor, planes, count, seconds) && foresee(coupling, grain, visitor, &bead);
    press(coupling, &bead, planes, count, lent_ahead ? 0 : seconds / seconds_of(coupling));
}

/* Unpacked points load nothing, since their mass would let `size` change positions. */
static void finish(void *context, const GrainSpan *span, const GrainPlanes *planes) {
    Coupling *coupling = context;
    int64_t next = 0;
    ARRAY_EACH (visitor, coupling->visitors) {
        int64_t first = next;
        while (next < planes->count && planes->items[next].particle == visitor->particle) next++;
        if (span->end > span->start && span->particles[visitor->particle].radius > 0)
            add_loads(coupling, span, visitor, next > first ? &planes->items[first] : NULL, (int)(next - first));
    }
}

bool coupling_advance(Coupling *coupling, Air *air, Slice slice, Error *error) {
    if (slice.frame <= 0) return true;
    coupling->start = slice_start(slice, coupling->world->scene->fps);
    coupling->end = slice_end(slice, coupling->world->scene->fps);
    coupling->loads.sheets = &coupling->shipping.sheets;
    coupling->loads.seconds = seconds_of(coupling);
    coupling->loads.list.count = 0;
    shipping_start(&coupling->shipping);
    if (!grains_advance(coupling->grains, slice, air, &(GrainSurfaces){coupling, touch, limit, finish}, error))
        return false;
    cloth_add_loads(coupling->cloth, coupling->loads.list.items, coupling->loads.list.count);
    return true;
}
