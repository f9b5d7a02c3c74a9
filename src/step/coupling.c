#include "step/coupling.h"

#include "coupling/obstacle.h"
#include "step/coupling/boulder_exchange.h"
#include "step/coupling/patch_exchange.h"

struct Coupling {
    const World *world;
    Cloth *cloth;
    Grains *grains;
    PatchExchange exchange;
    ClothObstacle obstacle;
    Boulders boulders;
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
    *coupling = (Coupling){world, cloth, grains, .exchange = {.ranks = world->ranks, .cloth = cloth}};
    coupling->obstacle = (ClothObstacle){world->scene, &coupling->exchange.patches,
                                         .loads = {&coupling->exchange.patches, &coupling->obstacle.search.points}};
    cloth_keep_faces(cloth);
    return coupling;
}

void coupling_destroy(Coupling *coupling) {
    if (!coupling) return;
    patch_exchange_free(&coupling->exchange);
    cloth_obstacle_free(&coupling->obstacle);
    ARRAY_FREE(coupling->boulders);
    free(coupling);
}

static void touch(void *context, const GrainSubstep *substep, GrainPlanes *planes) {
    Coupling *coupling = context;
    double squared = 0;
    for (int64_t i = 0; i < substep->count; i++)
        squared = MAX(squared, vec_dot(substep->particles[i].velocity, substep->particles[i].velocity));
    ranks_reduce_doubles(coupling->world->ranks, REDUCE_MAX, &squared, 1);
    cloth_obstacle_find_near(&coupling->obstacle, substep, sqrt(squared));
    patch_exchange_fetch(&coupling->exchange, &coupling->obstacle.requests);
    cloth_obstacle_add_planes(&coupling->obstacle, substep, planes);
}

static bool limit(void *context, const GrainSubstep *substep, int32_t particle, Vec3 *to, Vec3 *velocity) {
    return cloth_obstacle_limit(&((Coupling *)context)->obstacle, substep, particle, to, velocity);
}

static void finish(void *context, const GrainSubstep *substep, const GrainPlanes *planes) {
    cloth_obstacle_add_loads(&((Coupling *)context)->obstacle, substep, planes);
}

void coupling_begin_slice(Coupling *coupling, Slice slice) {
    if (slice.frame <= 0 || !grains_may_have_boulders(coupling->grains)) return;
    const World *world = coupling->world;
    Boulders own = grains_list_boulders(coupling->grains);
    ARRAY_FREE(coupling->boulders);
    coupling->boulders =
        boulders_gather_near_cloth(world->ranks, coupling->cloth, own, 1 / (world->scene->fps * slice.count));
    ARRAY_FREE(own);
    cloth_expect_boulders(coupling->cloth, coupling->boulders);
}

/* A boulder is kicked twice: first so that it gets to where its stand-in did, and then so that it goes on as that
 * would. Returns the first kicks, and leaves the second. */
static BoulderPushes split_off_first_kicks(BoulderPushes pushes, double seconds) {
    BoulderPushes first = {0};
    ARRAY_EACH (push, pushes) {
        ARRAY_PUSH(first, (BoulderPush){push->id, .velocity = vec_scale(push->shift, 1 / seconds)});
        push->velocity = vec_along(push->velocity, push->shift, -1 / seconds);
    }
    return first;
}

static bool advance_grains(Coupling *coupling, Air *air, Slice slice, Error *error) {
    BoulderPushes last = coupling->boulders.count ? cloth_boulder_pushes(coupling->cloth) : (BoulderPushes){0};
    BoulderPushes first = split_off_first_kicks(last, coupling->obstacle.loads.seconds);
    grains_kick_boulders(coupling->grains, first);
    bool ok = grains_advance(coupling->grains, slice, air, &(GrainSurfaces){coupling, touch, limit, finish}, error);
    grains_kick_boulders(coupling->grains, last);
    ARRAY_FREE(first);
    ARRAY_FREE(last);
    return ok;
}

bool coupling_advance(Coupling *coupling, Air *air, Slice slice, Error *error) {
    if (slice.frame <= 0) return true;
    ClothObstacle *obstacle = &coupling->obstacle;
    patch_exchange_start(&coupling->exchange);
    obstacle->all = coupling->exchange.all;
    obstacle->start = slice_start(slice, coupling->world->scene->fps);
    obstacle->end = slice_end(slice, coupling->world->scene->fps);
    obstacle->loads.seconds = obstacle->end - obstacle->start;
    obstacle->loads.list.count = 0;
    if (!advance_grains(coupling, air, slice, error)) return false;
    cloth_add_loads(coupling->cloth, obstacle->loads.list.items, obstacle->loads.list.count);
    return true;
}
