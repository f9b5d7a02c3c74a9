/* One span of a packed family: find the contacts, run the passes, sweep. */
#include "step/grains/inside.h"

#include "core/hash.h"

/* In the family's speeds: impacts between beads below the first do not bounce; overlaps at birth part at the second. */
static const double BOUNCE_THRESHOLD = 0.5, EASING_SPEED = 0.1;
/* In sizes: planes from further off would stop beads that miss the wall itself. The sweep catches those that do not. */
static const double FURTHEST_PLANE = 10;

enum { PASSES_PER_LOOK = 4, MOST_CACHED_BEADS = 1 << 15 };

static uint32_t in_quanta(double length, double per_quantum) { return (uint32_t)floored(length * per_quantum); }

static BeadPlace place_of(const ParticleSystem *system, const Grain *grain, double per_quantum) {
    return (BeadPlace){in_quanta(grain->position.x, per_quantum), in_quanta(grain->position.y, per_quantum),
                       in_quanta(grain->position.z, per_quantum),
                       (float)((grain->velocity.w + system->packing.gap / 2) * per_quantum)};
}

static BeadMotion motion_of(const ParticleSystem *system, const Grain *grain) {
    float per_radius = (float)system->packing.radius_scale / grain->velocity.w;
    float lightness = per_radius * per_radius * per_radius / (float)system->density;
    uint32_t bits;
    memcpy(&bits, &lightness, sizeof bits);
    return (BeadMotion){grain->velocity.x, grain->velocity.y, grain->velocity.z,
                        (bits & ~(uint32_t)CROWD_MASK) | grain->crowd};
}

/* The beads are followed by padding up to a whole batch, and then by a batch of spares. */
static Company load_beads(Grains *grains, Swarm *swarm, int32_t owned) {
    Workspace *work = &grains->work;
    int32_t count = (int32_t)swarm->set.grains.count, spare = (count + BATCH - 1) / BATCH * BATCH, end = spare + BATCH;
    Row *rows = ARRAY_RESERVE(work->rows, 2 * (int64_t)end);
    Company company = {
        &swarm->set, swarm->family, (BeadPlace *)rows, (BeadMotion *)(rows + end), ARRAY_RESERVE(work->labels, end),
        owned,       spare};
    double per_quantum = 1 / swarm->family->quantum;
    for (int32_t i = 0; i < count; i++) {
        const Grain *grain = &swarm->set.grains.items[i];
        company.places[i] = place_of(system_of(grains, grain), grain, per_quantum);
        company.motions[i] = motion_of(system_of(grains, grain), grain);
        company.labels[i] = (BeadLabel){grain->id, grain->first_grip, grain->grip_count, grain->system};
    }
    for (int32_t i = count; i < end; i++) {
        company.places[i] = (BeadPlace){.x = (uint32_t)i << 20};
        company.motions[i] = (BeadMotion){.lightness = 0x3f800001};
    }
    ARRAY_RESERVE(work->kicks, end);
    CLEAR(work->kicks.items, end);
    return company;
}

/* Drag is implicit, so any amount of it is stable. */
static Drives load_drives(Grains *grains, const Company *company, double seconds) {
    bool shared = !company->family->drags && !company->family->sleeps;
    int32_t count = shared ? BATCH : company->spare;
    Row *kept = ARRAY_RESERVE(grains->work.drives, 2 * (int64_t)count), *gained = kept + count;
    Vec3 fall = vec_scale(grains->world->scene->gravity, seconds);
    for (int32_t i = 0; i < count; i++) {
        const Grain *grain = shared || i >= company->owned ? NULL : &company->set->grains.items[i];
        double drag = grain ? system_of(grains, grain)->drag * seconds : 0;
        double share = grain && grain->asleep ? 0 : 1 / (1 + drag);
        kept[i] = row_of(vec_all(share), 0);
        gained[i] = row_of(vec_scale(grain ? vec_along(fall, floats_vec(grain->air), drag) : fall, share), 0);
    }
    return (Drives){kept, gained, shared};
}

static void search_pairs(Grains *grains, const Company *company, double margin) {
    const Family *family = company->family;
    SearchQuery query = {.grains = company->set->grains.items,
                         .places = company->places,
                         .count = company->set->grains.count,
                         .quantum = family->quantum,
                         .range = family->range,
                         .margin = margin,
                         .usual = family->usual,
                         .largest = family->reach};
    search_run(&grains->work.search, grains->world->simd, &query, &grains->work.contacts.inner.near);
}

/* A wall holds a bead that is pressed by others only as well as they keep it from rolling. */
static void add_wall(Grains *grains, const Company *company, WallPlane *plane) {
    const Packing *packing = &system_of(grains, &company->set->grains.items[plane->grain])->packing;
    plane->crowded_friction = MIN(plane->friction, 2 * packing->friction);
    contacts_add_wall(&grains->work.contacts, company, plane);
}

static void add_collider_planes(Grains *grains, const Company *company, int32_t index, Stretch span, double margin) {
    Grain *grain = &company->set->grains.items[index];
    double radius = grain->velocity.w, size = company->family->size;
    double way = vec_length(row_vec(grain->velocity)) * (span.end_time - span.start_time) + margin;
    double reach = radius + MIN(way, FURTHEST_PLANE * size);
    if (grain->clearance < radius / 2) grain_renew_clearance(grains, grain, reach + FURTHEST_PLANE * size);
    if (grain->clearance > reach) return;
    WallContacts found = walls_contacts(grains->walls, system_of(grains, grain)->groups, grain->position, reach);
    if (!found.count) grain_renew_clearance(grains, grain, reach + FURTHEST_PLANE * size);
    for (const WallContact *contact = found.items; contact < found.items + found.count; contact++) {
        WallPlane plane = {.grain = index,
                           .tag = grip_tag_of_wall(hash_with((uint64_t)contact->wall, (uint64_t)contact->feature)),
                           .normal = contact->normal,
                           .velocity = contact->velocity,
                           .gap = (contact->distance - contact->offset - radius) / span.pass_seconds,
                           .friction = contact->friction,
                           .bounce = contact->bounce,
                           .threshold = contact->threshold,
                           .stiffness = 1};
        add_wall(grains, company, &plane);
    }
}

static void add_planes(Grains *grains, const Company *company, Stretch span, double margin) {
    for (int32_t i = 0; i < company->owned; i++)
        if (!company->set->grains.items[i].asleep) add_collider_planes(grains, company, i, span, margin);
    ARRAY_EACH (given, grains->work.planes) {
        WallPlane plane = {.grain = given->particle,
                           .tag = grip_tag_of_wall(hash_with(UINT64_MAX, given->tag)),
                           .normal = given->normal,
                           .velocity = given->velocity,
                           .gap = given->gap / span.pass_seconds,
                           .friction = given->friction,
                           .stiffness = given->stiffness};
        add_wall(grains, company, &plane);
    }
    contacts_close_walls(&grains->work.contacts, company);
}

/* Most near pairs never touch, so they get only a cheap look every few passes. */
static void push_pairs(Grains *grains, const Company *company, const Pass *pass, PairList *list, Lookout lookout,
                       int done) {
    Simd simd = grains->world->simd;
    if (done % PASSES_PER_LOOK == 0) {
        timers_enter(grains->world->timers, PHASE_NEIGHBOURS);
        SIMD_PICK(simd, pass_sift)(pass, lookout, &list->near, &grains->work.contacts.close);
        contacts_add_close(&grains->work.contacts, list, simd, company);
        timers_enter(grains->world->timers, PHASE_PACKING);
    }
    const int32_t *laws = company->family->plain ? NULL : list->laws.items;
    SIMD_PICK(simd, pass_push_pairs)(pass, list->batches.items, laws, list->batches.count);
}

static void move_ghosts(const World *world, const Company *company, Halo *halo, const Pass *pass) {
    if (!halo->links.count) return;
    timers_enter(world->timers, PHASE_EXCHANGE);
    halo_end(world->ranks, halo, company->motions, sizeof(Row));
    SIMD_PICK(world->simd, pass_follow)(pass, company->owned, company->set->grains.count);
    timers_enter(world->timers, PHASE_PACKING);
}

/* The ghosts' motions travel while the contacts that need none are solved. */
static void run_passes(Grains *grains, const Company *company, Halo *halo, Stretch span, double margin) {
    const World *world = grains->world;
    const Family *family = company->family;
    Workspace *work = &grains->work;
    Contacts *contacts = &work->contacts;
    Pass pass = {.places = company->places,
                 .motions = company->motions,
                 .alike = family->alike,
                 .vast = company->spare > MOST_CACHED_BEADS,
                 .kicks = work->kicks.items,
                 .laws = family->laws.items,
                 .seconds = (float)span.pass_seconds,
                 .quantum_speed = (float)(family->quantum / span.pass_seconds),
                 .easing_speed = (float)(EASING_SPEED * family_speed(family)),
                 .bounce_threshold =
                     (float)(BOUNCE_THRESHOLD * sqrt(vec_length(world->scene->gravity) * family->size))};
    float hurry = (float)(margin / (span.end_time - span.start_time));
    Lookout lookout = {PASSES_PER_LOOK + 1, hurry / 2 + 2 * pass.easing_speed, (float)family->range};
    Drives drives = load_drives(grains, company, span.pass_seconds);
    for (int done = 0; done < span.end - span.first; done++) {
        push_pairs(grains, company, &pass, &contacts->inner, lookout, done);
        SIMD_PICK(world->simd, pass_push_walls)(&pass, contacts->walls.items, contacts->walls.count, done);
        if (done) move_ghosts(world, company, halo, &pass);
        push_pairs(grains, company, &pass, &contacts->border, lookout, done);
        SIMD_PICK(world->simd, pass_move)(&pass, drives, company->owned);
        halo_begin(world->ranks, halo, company->motions, sizeof(Row));
    }
    move_ghosts(world, company, halo, &pass);
}

/* The surfaces' planes are the last of the walls. */
static void report_impulses(Workspace *work) {
    int64_t wall = work->contacts.wall_count - work->planes.count;
    ARRAY_EACH (plane, work->planes) {
        const Lanes3 *pushed = &work->contacts.walls.items[wall / BATCH].pushed;
        int64_t lane = wall++ % BATCH;
        plane->impulse = vec_scale((Vec3){pushed->x[lane], pushed->y[lane], pushed->z[lane]},
                                   work->views.items[plane->particle].mass);
    }
}

static void arrive(Grains *grains, const Company *company, const GrainSurfaces *surfaces, const GrainSpan *view) {
    double quantum = company->family->quantum, per_quantum = 1 / quantum;
    for (int32_t i = 0; i < company->owned; i++) {
        Grain *grain = &company->set->grains.items[i];
        const BeadPlace *bead = &company->places[i];
        BeadMotion motion = company->motions[i];
        if (grain->asleep) continue;
        Vec3 from = grain->position, quanta = {(int32_t)(bead->x - in_quanta(from.x, per_quantum)),
                                               (int32_t)(bead->y - in_quanta(from.y, per_quantum)),
                                               (int32_t)(bead->z - in_quanta(from.z, per_quantum))};
        grain->crowd = (uint8_t)(motion.lightness & CROWD_MASK);
        grain_arrive(grains, surfaces, view, i, grain, vec_along(from, quanta, quantum),
                     (Vec3){motion.x, motion.y, motion.z});
        if (company->family->sleeps)
            floats_set(grain->drift, vec_add(floats_vec(grain->drift), vec_sub(grain->position, from)));
    }
}

void swarm_pack(Grains *grains, Swarm *swarm, Stretch span, Pace pace) {
    const World *world = grains->world;
    Workspace *work = &grains->work;
    timers_enter(world->timers, PHASE_EXCHANGE);
    int32_t owned;
    Halo halo = swarm_gather_company(grains, swarm, pace, &owned);

    timers_enter(world->timers, PHASE_COLLIDERS);
    walls_set(grains->walls, span.start_time, span.end_time);
    GrainSpan view = surfaces_touch(grains, swarm, owned, span, vec_all(0));

    timers_enter(world->timers, PHASE_NEIGHBOURS);
    tempo_begin(&swarm->tempo, world);
    Company company = load_beads(grains, swarm, owned);
    search_pairs(grains, &company, pace.margin);
    swarm_wake_struck(grains, swarm, &halo, span.end_time - span.start_time);
    contacts_begin(&work->contacts, world->simd, &company);
    narrow_to_border(&halo, &company, &work->contacts.border.near);

    timers_enter(world->timers, PHASE_COLLIDERS);
    add_planes(grains, &company, span, pace.margin);

    timers_enter(world->timers, PHASE_PACKING);
    run_passes(grains, &company, &halo, span, pace.margin);

    timers_enter(world->timers, PHASE_NEIGHBOURS);
    contacts_keep_grips(&work->contacts, world->simd, &company);
    if (swarm->family->adapts && stretch_ends_frame(span)) swarm->overlaps = overlaps_of(&company, &work->contacts);
    swarm->set.grains.count = owned;
    halo_free(&halo);

    timers_enter(world->timers, PHASE_COLLIDERS);
    arrive(grains, &company, span.surfaces, &view);
    tempo_end(&swarm->tempo, world);
    report_impulses(work);
    surfaces_finish(grains, span.surfaces, &view);
}
