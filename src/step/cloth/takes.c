#include "step/cloth/takes.h"

#include "body/filing.h"
#include "body/take.h"
#include "cloth/solids/placing.h"
#include "collider/colliders.h"
#include "step/cloth/blends.h"
#include "step/cloth/levels.h"

/* Seconds of the simulation: to dress, to settle into the stride, and to be steered back onto the start of a loop. */
static const double DRESSING = 0.75, SETTLING = 1, STEERING = 0.5;
/* Seconds of the clip: a take of a still pose, and the cloth coming to rest after a clip that ends. */
static const double STILL_CYCLE = 2, COMING_TO_REST = 1.5;

/* When a take is recorded, in the frames of a scene of its own. */
typedef struct {
    double fps;
    int32_t substeps;
    int64_t first_frame;
    int64_t steered; /* frames of a second cycle, which replace those of the first */
    Agent agent;
} Recording;

/* A cycle is a whole number of frames. The takes of one clip start at different places in it, and so differ. With
 * no `steps_a_second`, the solver chooses its steps. */
static Recording plan_recording(const Cast *cast, const Performer *performer, double steps_a_second, Take *take) {
    Recording plan = {.agent = performer->agent};
    const Travel *travel =
        locomotion_travel(cast->locomotion[cast->scene->crowds.items[plan.agent.crowd].character], plan.agent.clip);
    take->loops = travel->duration == 0 || travel_loops(travel, plan.agent.loop);
    double length = !take->loops           ? travel->duration + COMING_TO_REST
                    : travel->duration > 0 ? travel->duration
                                           : STILL_CYCLE;
    double seconds = length / plan.agent.rate;
    double count = take_samples_at(seconds, steps_a_second);
    plan.fps = count / seconds;
    plan.substeps = steps_a_second > 0 ? (int32_t)ceil(steps_a_second / plan.fps - 1e-6) : UNSET;
    plan.first_frame = (int64_t)ceil(SETTLING * plan.fps);
    plan.steered = take->loops ? (int64_t)fmin(STEERING * plan.fps, count / 2) : 0;
    take->sample_count = (int64_t)count;
    take->seam = plan.steered ? plan.steered - 1 : take->sample_count - 1;
    take->interval = length / count;
    take->clip_start = travel->start;
    take->clip_duration = travel->duration;
    take->start = travel->start + (take->loops ? performer->offset * length : 0);
    plan.agent.phase = take->start - (double)plan.first_frame * take->interval;
    return plan;
}

/* The performer alone, in still air. Level floors that never move stay. */
static Scene scene_for(const Scene *whole, const Recording *plan) {
    Scene scene = *whole;
    scene.fps = plan->fps;
    scene.preroll = DRESSING;
    scene.output.samples = 1;
    scene.against = NULL;
    scene.substeps = plan->substeps;
    scene.agents = (AgentList){0};
    agent_list_add(&scene.agents, plan->agent);
    scene.garments.count = scene.particles.count = 0;
    memset(&scene.colliders, 0, sizeof scene.colliders);
    ARRAY_EACH (collider, whole->colliders) {
        Affine place = motion_affine(&collider->motion, 0);
        Vec3 up = scene_up(whole);
        if (collider->shape == SHAPE_PLANE && !collider->motion.keys.count &&
            vec_dot(vec_unit(affine_direction(&place, up)), up) > 1 - 1e-9 && isinf(collider->active.from) &&
            isinf(collider->active.to))
            ARRAY_PUSH(scene.colliders, *collider);
    }
    return scene;
}

/* Where a performer is simulated, on one rank. Its parts point at each other, so it must not move. */
typedef struct {
    Scene scene;
    Cast cast;
    Body body;
    Colliders *colliders;
    World world;
    Cloth *cloth;
} Studio;

/* Gives the studio a copy of the character whose garments are always active, as a take holds no entrances. */
static void keep_clothes_on(Studio *studio) {
    Scene *scene = &studio->scene;
    int32_t index = scene_agent(scene, 0)->character;
    scene->characters.items = memory_duplicate(scene->characters.items, scene->characters.count, sizeof(Character));
    studio->cast.bodies = memory_duplicate(studio->cast.bodies, scene->characters.count, sizeof(Body *));
    Character *character = &scene->characters.items[index];
    character->wears.items = memory_duplicate(character->wears.items, character->wears.count, sizeof(Garment));
    ARRAY_EACH (garment, character->wears) garment->active = span_always();
    studio->body = *studio->cast.bodies[index];
    studio->body.character = character;
    studio->cast.bodies[index] = &studio->body;
}

static void studio_open(Studio *studio, const World *whole, const Recording *plan) {
    *studio = (Studio){scene_for(whole->scene, plan), *whole->cast, .world = *whole};
    keep_clothes_on(studio);
    studio->world.scene = studio->cast.scene = &studio->scene;
    studio->cast.filings = filings_create();
    studio->world.cast = &studio->cast;
    studio->world.colliders = studio->colliders = colliders_create(&studio->scene);
    studio->world.ranks = ranks_open(NULL);
    studio->cloth = cloth_create(&studio->world, (Slice){preroll_first_frame(&studio->scene) + 1, 0, 1});
}

static void studio_close(Studio *studio) {
    cloth_destroy(studio->cloth);
    ranks_close(studio->world.ranks);
    colliders_destroy(studio->colliders);
    filings_destroy(studio->cast.filings);
    agent_list_free(&studio->scene.agents);
    void *blocks[] = {studio->body.character->wears.items, studio->scene.characters.items,
                      studio->scene.colliders.items, studio->cast.bodies};
    for (int b = 0; b < COUNT_OF(blocks); b++) free(blocks[b]);
}

/* Relative to the root. `velocities` may be NULL. */
static void record_sample(const Cloth *cloth, const Affine *root, float (*points)[3], float (*velocities)[3]) {
    Affine into_root = affine_inverse(root);
    ARRAY_EACH (patch, cloth->owned)
        for (int32_t i = 0; i < patch->vertex_count; i++) {
            int64_t slot = patch->instance->first_slot + owned_first_slot(patch) + i;
            floats_set(points[slot], affine_point(&into_root, fixed_vec(patch->vertices[i].position)));
            if (velocities)
                floats_set(velocities[slot], affine_direction(&into_root, floats_vec(patch->vertices[i].velocity)));
        }
}

/* Changes only velocities, so the solver still keeps the cloth from crossing, as a blend of two cycles would not. At
 * full strength it halves the distance in each frame. */
static void steer_toward(Cloth *cloth, const Affine *root, float (*points)[3], float (*velocities)[3],
                         double strength) {
    double pull = strength * cloth->world->scene->fps / 2;
    ARRAY_EACH (patch, cloth->owned)
        for (int32_t i = 0; i < patch->vertex_count; i++) {
            ClothVertex *vertex = &patch->vertices[i];
            int64_t slot = patch->instance->first_slot + owned_first_slot(patch) + i;
            Vec3 way = vec_sub(affine_point(root, floats_vec(points[slot])), fixed_vec(vertex->position));
            Vec3 wanted = vec_along(affine_direction(root, floats_vec(velocities[slot])), way, pull);
            floats_set(vertex->velocity, vec_lerp(floats_vec(vertex->velocity), wanted, strength));
        }
}

/* A loop goes on into its second cycle, and is steered there onto the way that it took in its first. */
static void record(Cloth *cloth, const Recording *plan, Take *take) {
    int64_t slots = take->slot_count;
    float(*velocities)[3] = memory_zeroed(plan->steered * slots, sizeof *velocities);
    for (Slice slice = cloth->first_slice; slice.frame <= plan->first_frame + take->sample_count + plan->steered;
         slice.frame++) {
        cloth_advance(cloth, slice, &(ClothAir){0});
        int64_t recorded = slice.frame - plan->first_frame, sample = recorded % take->sample_count;
        if (recorded < 0) continue;
        Affine root = pose_root(cloth->world->cast, 0, (double)slice.frame / plan->fps);
        bool is_last = recorded == take->sample_count + plan->steered;
        float(*points)[3] = take->points + (is_last ? take->sample_count : sample) * slots;
        if (recorded > sample && !is_last)
            steer_toward(cloth, &root, points, velocities + sample * slots,
                         fmin(1.5 * (double)(sample + 1) / (double)plan->steered, 1));
        record_sample(cloth, &root, points, recorded < plan->steered ? velocities + sample * slots : NULL);
    }
    free(velocities);
}

/* The most that the scene would take for the performer anywhere in its clip. */
static double steps_a_second(const World *world, const Performer *performer) {
    if (is_set(world->scene->substeps)) return world->scene->substeps * world->scene->fps;
    Take take = {0};
    Recording plan = plan_recording(world->cast, performer, 0, &take);
    double seconds = (double)(plan.first_frame + take.sample_count) / plan.fps;
    plan.fps = world->scene->fps;
    Studio studio;
    studio_open(&studio, world, &plan);
    uint8_t *levels = NEW(uint8_t, studio.cloth->instances.count);
    levels_choose(studio.cloth, &(Staging){&studio.cast, STAGE_SHOT, 1}, 1, (int64_t)ceil(seconds * plan.fps), NULL,
                  levels);
    int steps = level_steps(studio.cloth, MIN(levels[0], LEVEL_IMPOSSIBLE - 1));
    free(levels);
    studio_close(&studio);
    return steps * plan.fps;
}

static Take simulate(const World *world, const Performer *performer) {
    Take take = {0};
    Recording plan = plan_recording(world->cast, performer, steps_a_second(world, performer), &take);
    Studio studio;
    studio_open(&studio, world, &plan);
    take.slot_count = studio.cloth->instances.slot_count;
    Outfit outfit = outfit_at(studio.cloth->instances, 0);
    ARRAY_EACH (instance, outfit)
        take.first_slots[instance_garment(instance) - studio.body.character->wears.items] = instance->first_slot;
    take.points = memory_zeroed(take_point_count(&take), sizeof *take.points);
    record(studio.cloth, &plan, &take);
    take.jump = take_find_jump(&take);
    studio_close(&studio);
    return take;
}

static bool *find_played(const Scene *scene) {
    bool *played = NEW(bool, scene->performers.count);
    EACH_AGENT (agent, scene->agents) {
        if (agent->take != NONE) played[agent->take] = true;
        for (int32_t cue = 0; agent->take != NONE && cue < agent->cue_count; cue++)
            played[scene->crowds.items[agent->crowd].cues.items[agent->first_cue + cue].take] = true;
    }
    return played;
}

/* The one rank that has simulated it gives it to all, and each node keeps one copy. */
static void share(Cloth *cloth, Take *take) {
    Ranks *ranks = cloth->world->ranks;
    int64_t total = 0;
    Take *made = ranks_gather_all(ranks, take, take->points != NULL, sizeof *take, &total);
    void *points = ranks_gather_all(ranks, take->points, take_point_count(take), sizeof *take->points, &total);
    free(take->points);
    *take = *made;
    free(made);
    take->points = node_shared_built_here(ranks) ? points : NULL;
    if (!take->points) free(points);
    ARRAY_PUSH(cloth->tables.node_shared,
               node_shared_create(ranks, (Tables){{TABLE(take->points, take_point_count(take))}}));
}

/* With no pre-roll, frame 0 shows the cloth as it is first placed. */
static void place_players(Cloth *cloth) {
    Staging staging = {cloth->world->cast, STAGE_SHOT, 0};
    EACH_OWNED_INSTANCE (patches, cloth->owned)
        if (patches.items->instance->agent && patches.items->instance->agent->take != NONE)
            place_patches(patches, &staging, 0, cloth_step_seconds(cloth));
}

void takes_simulate(Cloth *cloth, Cast *cast) {
    const World *world = cloth->world;
    const Scene *scene = world->scene;
    bool *played = find_played(scene);
    Take *takes = NEW(Take, scene->performers.count);
    for (int64_t t = 0, dealt = 0; t < scene->performers.count; t++)
        if (played[t] && dealt++ % ranks_count(world->ranks) == ranks_self(world->ranks))
            takes[t] = simulate(world, &scene->performers.items[t]);
    for (int64_t t = 0; t < scene->performers.count; t++)
        if (played[t]) share(cloth, &takes[t]);
    cast->takes = takes;
    place_players(cloth);
    blends_lead_in(cloth);
    free(played);
}

void takes_free(Cast *cast) {
    for (int64_t t = 0; cast->takes && t < cast->scene->performers.count; t++) free(cast->takes[t].points);
    free(cast->takes);
}
