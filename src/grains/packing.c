#include "grains/packing.h"

#include "grains/forces.h"

/* In the model's speeds: impacts between beads below the first do not bounce; overlaps at birth part at the second. */
static const double BOUNCE_THRESHOLD = 0.5, EASING_SPEED = 0.1;
/* In sizes a pass: a contact that closes faster needs more than its share of the damping, or
 * beads would pass through. */
static const double FAST_IMPACT = 0.1;

enum { PASSES_PER_LOOK = 4, REGION_BEADS = 2048 };
/* Particles go through several loops this many at a time, so that they come from memory once. */
enum { RUN = 64 };

/* Adding 1.5 * 2^52 leaves the nearest whole number in the lowest bits. */
static uint32_t in_quanta(double length, double per_quantum) {
    double shifted = length * per_quantum + 0x1.8p52;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return (uint32_t)bits;
}

static BeadPlace place_of(const ParticleSystem *system, const Grain *grain, double per_quantum) {
    return (BeadPlace){in_quanta(grain->position.x, per_quantum), in_quanta(grain->position.y, per_quantum),
                       in_quanta(grain->position.z, per_quantum),
                       (float)((grain->radius + system->packing.gap / 2) * per_quantum)};
}

static BeadMotion motion_of(const ParticleSystem *system, const Grain *grain) {
    float per_radius = (float)system->packing.radius_scale / grain->radius;
    float inverse_mass = per_radius * per_radius * per_radius / (float)system->density;
    return (BeadMotion){grain->velocity[0], grain->velocity[1], grain->velocity[2],
                        .packed = motion_pack(inverse_mass, grain->contact_count)};
}

const int32_t *packing_sort(PackingScratch *packing, const GrainModel *model, const GrainSet *set, int32_t owned,
                            double margin) {
    packing->query = (SearchQuery){.grains = set->grains.items,
                                   .systems = model->scene->particles.items,
                                   .count = (int32_t)set->grains.count,
                                   .owned = owned,
                                   .quantum = model->quantum,
                                   .range = model->range,
                                   .margin = margin,
                                   .usual = model->usual,
                                   .largest = model->reach};
    _Static_assert(sizeof(Keyed) == sizeof(Kick), "the sort borrows the memory of the kicks");
    search_sort(&packing->search, &packing->query,
                (Keyed *)ARRAY_RENEW(packing->kicks, 2 * (set->grains.count + 2L * BATCH)));
    return packing->search.places_given.items;
}

static void load_run(const Beads *beads, int32_t first, int32_t end) {
    const GrainModel *model = beads->model;
    const Grain *grains = beads->set->grains.items;
    double per_quantum = 1 / model->quantum;
    for (int32_t i = first; i < end; i++) {
        const Grain *grain = &grains[i];
        const ParticleSystem *system = system_of(model, grain);
        BeadMotion *motion = bead_motion(beads, i);
        beads->places[i] = place_of(system, grain, per_quantum);
        motion[0] = motion_of(system, grain);
        if (model->spins)
            motion[1] = (BeadMotion){grain->spin[0] * grain->radius, grain->spin[1] * grain->radius,
                                     grain->spin[2] * grain->radius, .contact_count = grain->contact_count};
        beads->labels[i] = (BeadLabel){grain->id, grain->first_cached, grain->cached_count, grain->system};
    }
}

static void note_near_walls(PackingScratch *packing, int32_t first, int32_t end) {
    const Grain *grains = packing->beads.set->grains.items;
    float margin = (float)packing->query.margin, seconds = (float)packing->timing.seconds;
    int64_t count = packing->near_walls.count;
    int32_t *near = ARRAY_RESERVE(packing->near_walls, count + RUN);
    for (int32_t i = first; i < end; i++) {
        const float *velocity = grains[i].velocity;
        float way = (fabsf(velocity[0]) + fabsf(velocity[1]) + fabsf(velocity[2])) * seconds;
        near[count] = i;
        count += grains[i].clearance <= 1.001F * (grains[i].radius + MAX(way, margin));
    }
    packing->near_walls.count = count;
}

/* The beads are followed by padding up to a whole batch, and then by a batch of spares. */
void packing_load(PackingScratch *packing, const GrainModel *model, GrainSet *set, PassTiming timing) {
    int32_t count = (int32_t)set->grains.count, spare = (count + BATCH - 1) / BATCH * BATCH, end = spare + BATCH;
    Beads beads = {set, model, .labels = ARRAY_RESERVE(packing->labels, end), packing->query.owned, spare};
    int64_t rows = (int64_t)beads_rows(&beads) * end;
    beads.places = (BeadPlace *)ARRAY_RENEW(packing->rows, end + rows);
    beads.motions = (BeadMotion *)(packing->rows.items + end);
    packing->beads = beads;
    packing->timing = timing;
    packing->near_walls.count = 0;
    for (int32_t first = 0; first < beads.owned; first += RUN) {
        int32_t run_end = MIN(first + RUN, beads.owned);
        for (int32_t next = run_end; next < MIN(run_end + RUN, beads.owned); next++)
            grain_fetch(&set->grains.items[packing->search.places_taken.items[next]]);
        grain_set_permute(set, first, run_end, packing->search.places_taken.items, packing->search.places_given.items);
        load_run(&beads, first, run_end);
        note_near_walls(packing, first, run_end);
    }
    load_run(&beads, beads.owned, count);
    for (int32_t i = count; i < end; i++) {
        beads.labels[i] = (BeadLabel){0};
        beads.places[i] = (BeadPlace){.x = (uint32_t)i << 23, .radius = 1};
        *bead_motion(&beads, i) = (BeadMotion){.packed = motion_pack(1, 1)};
        if (model->spins) bead_motion(&beads, i)[1] = (BeadMotion){.contact_count = 1};
    }
    ARRAY_RENEW(packing->kicks, rows);
    CLEAR(packing->kicks.items, rows);
}

/* Drag is implicit, so any amount of it is stable. It slows spin as much as it does speed. */
static Drives load_drives(PackingScratch *packing) {
    const Beads *beads = &packing->beads;
    const GrainModel *model = beads->model;
    double seconds = packing->timing.pass_seconds;
    Span time = {packing->timing.start, packing->timing.start + packing->timing.seconds};
    bool shared = !model->drags && !model->has_forces && !model->sleeps && model->spins == model->all_spin;
    int64_t count = shared ? BATCH : beads->spare, rows = beads_rows(beads);
    Row *kept = ARRAY_RENEW(packing->drive_rows, 2 * rows * count), *gained = kept + rows * count;
    for (int64_t i = 0; i < count; i++) {
        const Grain *grain = shared || i >= beads->owned ? NULL : &beads->set->grains.items[i];
        double drag = grain ? system_of(model, grain)->drag * seconds : 0;
        double share = grain && grain->asleep ? 0 : 1 / (1 + drag);
        Vec3 fall = vec_scale(grain ? grain_acceleration(model, grain, time) : model->gravity, seconds);
        kept[rows * i] = row_of(vec_all(share), 1);
        gained[rows * i] = row_of(vec_scale(grain ? vec_along(fall, floats_vec(grain->air), drag) : fall, share), 0);
        if (!model->spins) continue;
        kept[2 * i + 1] = row_of(vec_all(!grain || system_of(model, grain)->packing.spin ? share : 0), 0);
        gained[2 * i + 1] = (Row){0};
    }
    return (Drives){kept, gained, shared};
}

void packing_find_pairs(PackingScratch *packing) {
    const SearchQuery *query = &packing->query;
    Contacts *contacts = &packing->contacts;
    contacts_begin(contacts, &packing->beads);
    search_begin(&packing->search, query, packing->beads.places);
    Region region = {0};
    for (SearchProgress progress = {0}; !progress.done;) {
        int64_t first_pair = contacts->near.a.count;
        progress = search_next(&packing->search, packing->simd, query, REGION_BEADS, &contacts->near);
        int32_t end = progress.done ? query->owned : progress.covered / BATCH * BATCH;
        region = (Region){region.end, end, MAX(progress.reached, end),
                          .pairs = contacts_add_list(contacts, packing->simd, &packing->beads, first_pair)};
        ARRAY_PUSH(contacts->regions, region);
    }
    contacts_add_border(contacts);
}

void packing_prepare_passes(PackingScratch *packing) {
    const Beads *beads = &packing->beads;
    const GrainModel *model = beads->model;
    PassTiming timing = packing->timing;
    packing->pass =
        (Pass){.places = beads->places,
               .motions = beads->motions,
               .alike = model->alike,
               .radius = beads->places->radius,
               .spins = model->spins,
               .impacts = timing.fast || model->beads_bounce || model->walls_bounce
                              ? ARRAY_RESERVE(packing->impacts, beads->spare + BATCH)
                              : NULL,
               .fast = timing.fast ? (float)(FAST_IMPACT * model->size / timing.pass_seconds) : INFINITY,
               .softness = timing.shortening * timing.shortening,
               .kicks = packing->kicks.items,
               .laws = model->laws.items,
               .seconds = (float)packing->timing.pass_seconds,
               .quantum_speed = (float)(model->quantum / packing->timing.pass_seconds),
               .easing_speed = (float)(EASING_SPEED * model_speed(model)),
               .bounce_threshold = (float)(BOUNCE_THRESHOLD * sqrt(model->most_acceleration * model->size))};
    if (packing->pass.impacts) {
        packing->pass.impact_axes = ARRAY_RENEW(packing->impact_axes, beads->spare + BATCH);
        CLEAR(packing->pass.impacts, beads->spare + BATCH);
        CLEAR(packing->pass.impact_axes, beads->spare + BATCH);
    }
    float top_speed = (float)(packing->query.margin / packing->timing.seconds);
    /* Among slow beads, twice as long between looks makes them no less sure. */
    int times = top_speed < 8 * packing->pass.easing_speed ? 2 : 1;
    packing->passes_per_look = times * PASSES_PER_LOOK;
    packing->lookahead =
        (Lookahead){(float)packing->passes_per_look + 1, (float)times * top_speed / 2 + 2 * packing->pass.easing_speed,
                    (float)model->range, (float)(packing->query.margin / model->quantum)};
    packing->drives = load_drives(packing);
}

static void store_run(PackingScratch *packing, const Obstacles *obstacles, int32_t first, int32_t end) {
    const Beads *beads = &packing->beads;
    const GrainModel *model = beads->model;
    double quantum = model->quantum, per_quantum = 1 / quantum;
    for (int32_t i = first; i < end; i++) {
        Grain *grain = &beads->set->grains.items[i];
        const BeadPlace *bead = &beads->places[i];
        const BeadMotion *motion = bead_motion(beads, i);
        grain_fetch_ahead(grain);
        __builtin_prefetch(grain->spin);
        contacts_tell_grain(&packing->contacts, beads, i, grain);
        if (grain->asleep) continue;
        Vec3 from = grain->position, quanta = {(int32_t)(bead->x - in_quanta(from.x, per_quantum)),
                                               (int32_t)(bead->y - in_quanta(from.y, per_quantum)),
                                               (int32_t)(bead->z - in_quanta(from.z, per_quantum))};
        Vec3 to = vec_along(from, quanta, quantum), velocity = {motion->x, motion->y, motion->z};
        grain->contact_count = model->spins ? (uint8_t)motion[1].contact_count : motion_contact_count(*motion);
        if (!grain_arrive_freely(obstacles, grain, to, velocity))
            grain_arrive(obstacles, model, i, grain, to, velocity);
        if (model->sleeps) floats_set(grain->drift, vec_add(floats_vec(grain->drift), vec_sub(grain->position, from)));
    }
}

void packing_store(PackingScratch *packing, Obstacles *obstacles) {
    const Beads *beads = &packing->beads;
    for (int32_t first = 0; first < beads->owned; first += RUN) {
        int32_t end = MIN(first + RUN, beads->owned);
        store_run(packing, obstacles, first, end);
        if (beads->model->spins)
            SIMD_PICK(packing->simd, beads_turn)(beads, first, end, (float)packing->timing.seconds);
    }
}

void packing_free(PackingScratch *packing) {
    search_free(&packing->search);
    contacts_free(&packing->contacts);
    ARRAY_FREE(packing->rows);
    ARRAY_FREE(packing->drive_rows);
    ARRAY_FREE(packing->labels);
    ARRAY_FREE(packing->kicks);
    ARRAY_FREE(packing->near_walls);
    ARRAY_FREE(packing->tangents);
    ARRAY_FREE(packing->given_walls);
    ARRAY_FREE(packing->impacts);
    ARRAY_FREE(packing->impact_axes);
}
