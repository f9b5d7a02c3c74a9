/* Makes, starts and advances the particle solver. slice.c has one slice, and step.c one step. */
#include "step/grains/solver.h"

#include "grains/events.h"

/* Unpacked particles have no size that may matter, so their blocks have this edge. */
static const double POINT_BLOCK = 0.03;

static double block_edge(const GrainModel *model) {
    return model->packed ? 2 * (model->reach + MOST_MARGIN * model->size) : POINT_BLOCK;
}

/* The births of time 0. With an `error`, it checks that they are finite. */
static bool start(Grains *grains, Error *error) {
    const World *world = grains->world;
    Phase before = world->timers->current;
    grains->started = true;
    ARRAY_EACH (state, grains->states) {
        state_fill(grains, state);
        state_apply_events(grains, state, (Span){-INFINITY, 0}, 0);
        if (error && !ranks_agree(world->ranks, events_remove_broken(state->model, &state->set, 0, error), error))
            return false;
        state_balance(grains, state, (BirthSites){0});
    }
    timers_enter(world->timers, before);
    return true;
}

Grains *grains_create(const World *world, Error *error) {
    const Cast *cast = world->scene->particles.count ? world->cast : NULL;
    Grains *grains = NEW(Grains, 1);
    *grains = (Grains){.world = world,
                       .models = models_of(world->scene),
                       .sources = sources_of(world->scene, world->colliders),
                       .counts = NEW(GrainCounts, world->scene->particles.count),
                       .obstacles = {walls_create(world->colliders, cast), walls_create(world->colliders, cast)},
                       .birth_walls = walls_create(world->colliders, cast),
                       .samples = samples_create(world->scene, world->colliders, cast),
                       .packing = {.simd = world->simd}};
    grains->backlog = NEW(Backlog, grains->sources.count);
    grains->waiting = NEW(Ids, grains->sources.count);
    ARRAY_EACH (model, grains->models) {
        ARRAY_PUSH(grains->states, (GrainState){.model = model,
                                                .map = block_owners_create(block_edge(model)),
                                                .balanced = 1,
                                                .rank_speed = rank_speed_create(),
                                                .control = {.passes = model->passes}});
    }
    if (scene_has_fill(world->scene) || start(grains, error)) return grains;
    grains_destroy(grains);
    return NULL;
}

/* A particle that is broken from birth is left to the first step to report. */
void grains_ensure_started(Grains *grains) {
    if (!grains->started) start(grains, NULL);
}

void grains_destroy(Grains *grains) {
    if (!grains) return;
    ARRAY_EACH (state, grains->states) {
        grain_set_free(&state->set);
        block_owners_free(&state->map);
        state_forget_neighbours(state);
    }
    for (int64_t i = 0; i < grains->sources.count; i++) ARRAY_FREE(grains->waiting[i]);
    ARRAY_FREE(grains->states);
    ARRAY_FREE(grains->sources);
    models_free(&grains->models);
    walls_destroy(grains->birth_walls);
    samples_free(&grains->samples);
    packing_free(&grains->packing);
    obstacles_free(&grains->obstacles);
    free(grains->backlog);
    free(grains->waiting);
    free(grains->counts);
    free(grains);
}

bool grains_advance(Grains *grains, Slice slice, Air *air, const GrainSurfaces *surfaces, Error *error) {
    if (slice.frame <= 0 || !grains->states.count) return true;
    grains_ensure_started(grains);
    const World *world = grains->world;
    Phase before = world->timers->current;
    Slice frame = {slice.frame, 0, 1};
    if (slice_starts_frame(slice))
        walls_set(grains->obstacles.frame_walls, slice_start(frame, world->scene->fps),
                  slice_end(frame, world->scene->fps));
    if (slice_starts_frame(slice)) samples_begin_frame(&grains->samples, slice.frame);
    grains->obstacles.surfaces = surfaces;
    bool ok = true;
    ARRAY_EACH (state, grains->states) ok = ok && state_advance(grains, state, slice, air, error);
    grains->obstacles.surfaces = NULL;
    timers_enter(world->timers, before);
    return ok;
}

int64_t grains_owned(const Grains *grains) {
    int64_t count = 0;
    ARRAY_EACH (state, grains->states) count += state->set.grains.count;
    return count;
}

void grains_count(Grains *grains, GrainCounts *counts) {
    grains_ensure_started(grains);
    int64_t systems = grains->world->scene->particles.count;
    COPY(counts, grains->counts, systems);
    ARRAY_EACH (source, grains->sources) counts[source->system_index].lost += grains->waiting[source->index].count;
    ARRAY_EACH (state, grains->states)
        ARRAY_EACH (grain, state->set.grains) counts[grain->system].alive++;
    if (systems)
        ranks_reduce_integers(grains->world->ranks, REDUCE_SUM, (int64_t *)counts,
                              (int)(systems * (int64_t)(sizeof *counts / sizeof(int64_t))));
}
