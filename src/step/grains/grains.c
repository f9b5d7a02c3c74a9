/* The particle solver's life, and its step from top to bottom. */
#include "step/grains/inside.h"

enum { FRAMES_PER_SORT = 4 };

/* Unpacked particles have no size that may matter, so their blocks have this edge. */
static const double POINT_BLOCK = 0.03;
/* In metres for points and in sizes for beads: beyond it, cells can no longer be numbered. */
static const double FURTHEST_POINT = 1e12, FURTHEST_BEAD = 1e8;

static double block_edge(const Family *family) {
    return family->packed ? 2 * (family->reach + MOST_MARGIN * family->size) : POINT_BLOCK;
}

static bool fail_broken(const ParticleSystem *system, int64_t frame, double furthest, Error *error) {
    return error_set(
        error, STATUS_FAILED,
        "particle system '%s' is no longer finite in frame %lld: a particle's speed has overflowed or it is "
        "over %g m from the origin; check gravity, velocities and wind, or remove strays with `kill` or `life`",
        system->name, (long long)frame, furthest);
}

/* Takes out the particles that are no longer finite, so that the ranks can go on until they next meet. Returns whether
 * there were none. */
static bool remove_broken(const Grains *grains, Swarm *swarm, int64_t frame, Error *error) {
    double furthest = swarm->family->packed ? FURTHEST_BEAD * swarm->family->size : FURTHEST_POINT;
    bool ok = true;
    for (int64_t i = swarm->set.grains.count - 1; i >= 0; i--) {
        const Grain *grain = &swarm->set.grains.items[i];
        Vec3 at = grain->position;
        if (fabs(at.x) + fabs(at.y) + fabs(at.z) < furthest && vec_finite(row_vec(grain->velocity))) continue;
        ok = ok && fail_broken(system_of(grains, grain), frame, furthest, error);
        grain_set_remove(&swarm->set, i);
    }
    return ok;
}

Grains *grains_create(const World *world, Error *error) {
    Grains *grains = NEW(Grains, 1);
    *grains = (Grains){.world = world,
                       .families = families_of(world->scene),
                       .sources = sources_of(world->scene),
                       .counts = NEW(GrainCounts, world->scene->particles.count),
                       .walls = walls_create(world->colliders, world->cast),
                       .frame_walls = walls_create(world->colliders, world->cast)};
    grains->patience = NEW(Patience, grains->sources.count);
    grains->waiting = NEW(Ids, grains->sources.count);
    ARRAY_EACH (family, grains->families) {
        ARRAY_PUSH(grains->swarms, (Swarm){.family = family,
                                           .territory = territory_create(block_edge(family)),
                                           .balanced = 1,
                                           .tempo = tempo_create(),
                                           .effort = {.passes = family->passes}});
    }
    Phase before = world->timers->current;
    ARRAY_EACH (swarm, grains->swarms) {
        swarm_meet_moment(grains, swarm, (Stretch){.start_time = -INFINITY}, 0);
        if (!ranks_agree(world->ranks, remove_broken(grains, swarm, 0, error), error)) {
            grains_destroy(grains);
            return NULL;
        }
        swarm_balance(grains, swarm, (Spots){0});
    }
    timers_enter(world->timers, before);
    return grains;
}

static void workspace_free(Workspace *work) {
    ARRAY_FREE(work->rows);
    ARRAY_FREE(work->labels);
    ARRAY_FREE(work->kicks);
    ARRAY_FREE(work->drives);
    search_free(&work->search);
    contacts_free(&work->contacts);
    ARRAY_FREE(work->views);
    ARRAY_FREE(work->planes);
}

void grains_destroy(Grains *grains) {
    if (!grains) return;
    ARRAY_EACH (swarm, grains->swarms) {
        grain_set_free(&swarm->set);
        territory_free(&swarm->territory);
        swarm_forget_neighbours(swarm);
    }
    for (int64_t i = 0; i < grains->sources.count; i++) ARRAY_FREE(grains->waiting[i]);
    ARRAY_FREE(grains->swarms);
    ARRAY_FREE(grains->sources);
    families_free(&grains->families);
    workspace_free(&grains->work);
    walls_destroy(grains->walls);
    walls_destroy(grains->frame_walls);
    free(grains->patience);
    free(grains->waiting);
    free(grains->counts);
    free(grains);
}

/* Part `index` of `count` nearly equal parts. */
static Stretch part_of(const Grains *grains, Stretch whole, int index, int count) {
    Stretch part = whole;
    int64_t passes = whole.end - whole.first;
    part.first = whole.first + (int)(passes * index / count);
    part.end = whole.first + (int)(passes * (index + 1) / count);
    part.start_time = slice_time(whole.slice, grains->world->scene->fps, part.first, whole.steps);
    part.end_time = slice_time(whole.slice, grains->world->scene->fps, part.end, whole.steps);
    return part;
}

static void begin_frame(Grains *grains, Swarm *swarm, int64_t frame) {
    ARRAY_EACH (grain, swarm->set.grains) grain->clearance = 0;
    if (!swarm->family->packed || frame % FRAMES_PER_SORT != 1) return;
    timers_enter(grains->world->timers, PHASE_NEIGHBOURS);
    int32_t *order = NEW(int32_t, swarm->set.grains.count);
    search_order(swarm->set.grains.items, swarm->set.grains.count, swarm->family->usual, order);
    grain_set_permute(&swarm->set, order);
    free(order);
}

static void pack_tick(Grains *grains, Swarm *swarm, Stretch tick) {
    GrainSet parked = {0};
    swarm_wake_for_walls(grains, swarm);
    Pace pace = swarm_pace(grains, swarm, tick, &parked);
    for (int span = 0; span < pace.spans; span++) {
        swarm_pack(grains, swarm, part_of(grains, tick, span, pace.spans), pace);
        pace.neighbours = NULL; /* nothing bounds where a span leaves a bead */
    }
    ARRAY_EACH (grain, parked.grains) grain_set_add(&swarm->set, &parked, grain);
    grain_set_free(&parked);
}

static bool end_slice(Grains *grains, Swarm *swarm, Slice slice, bool ok, Error *error) {
    int64_t sums[] = {!ok, swarm->overlaps.count, swarm->overlaps.millionths};
    timers_enter(grains->world->timers, PHASE_EXCHANGE);
    ranks_reduce_integers(grains->world->ranks, REDUCE_SUM, sums, COUNT_OF(sums));
    if (sums[0]) return ranks_agree(grains->world->ranks, ok, error);
    if (!slice_ends_frame(slice)) return true;
    timers_enter(grains->world->timers, PHASE_BIRTHS);
    swarm->overlaps = (Overlaps){0};
    swarm_adapt(swarm, slice, (Overlaps){sums[1], sums[2]});
    swarm_drowse(grains, swarm);
    swarm_rebalance(grains, swarm);
    return true;
}

static bool advance_swarm(Grains *grains, Swarm *swarm, Slice slice, Air *air, const GrainSurfaces *surfaces,
                          Error *error) {
    int steps = slice_steps(slice, swarm->effort.passes);
    int ticks = swarm->family->packed ? MIN(slice_steps(slice, swarm->family->ticks), steps) : steps;
    Stretch whole = {slice,
                     steps,
                     0,
                     steps,
                     .pass_seconds = 1 / (grains->world->scene->fps * slice.count * steps),
                     .surfaces = surfaces};
    if (slice_starts_frame(slice)) begin_frame(grains, swarm, slice.frame);
    bool ok = true;
    for (int index = 0; index < ticks; index++) {
        Stretch tick = part_of(grains, whole, index, ticks);
        swarm_feel_air(grains, swarm, air, tick);
        walls_set(grains->walls, tick.start_time, tick.end_time);
        if (swarm->family->packed)
            pack_tick(grains, swarm, tick);
        else
            swarm_fly_points(grains, swarm, tick);
        swarm_meet_moment(grains, swarm, tick, stretch_ends_frame(tick) ? slice.frame : NONE);
        ok &= remove_broken(grains, swarm, slice.frame, error);
    }
    return end_slice(grains, swarm, slice, ok, error);
}

bool grains_advance(Grains *grains, Slice slice, Air *air, const GrainSurfaces *surfaces, Error *error) {
    if (slice.frame <= 0 || !grains->swarms.count) return true;
    const World *world = grains->world;
    Phase before = world->timers->current;
    Slice frame = {slice.frame, 0, 1};
    if (slice_starts_frame(slice))
        walls_set(grains->frame_walls, slice_start(frame, world->scene->fps), slice_end(frame, world->scene->fps));
    bool ok = true;
    ARRAY_EACH (swarm, grains->swarms) ok = ok && advance_swarm(grains, swarm, slice, air, surfaces, error);
    timers_enter(world->timers, before);
    return ok;
}

int64_t grains_owned(const Grains *grains) {
    int64_t count = 0;
    ARRAY_EACH (swarm, grains->swarms) count += swarm->set.grains.count;
    return count;
}

void grains_count(Grains *grains, GrainCounts *counts) {
    int64_t systems = grains->world->scene->particles.count;
    COPY(counts, grains->counts, systems);
    ARRAY_EACH (source, grains->sources) counts[source->system_index].lost += grains->waiting[source->index].count;
    ARRAY_EACH (swarm, grains->swarms)
        ARRAY_EACH (grain, swarm->set.grains) counts[grain->system].alive++;
    if (systems) ranks_reduce_integers(grains->world->ranks, REDUCE_SUM, (int64_t *)counts, (int)(4 * systems));
}
