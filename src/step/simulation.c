#include "step/simulation.h"

#include "body/baked.h"
#include "body/cast.h"
#include "body/filing.h"
#include "cloth/wearer/staging.h"
#include "collider/colliders.h"
#include "scene/stored.h"
#include "step/bystanders.h"
#include "step/cloth/takes.h"

typedef struct {
    Air *air;
    double time;
} AirAtTime;

static void sample_air(void *context, const Vec3 *points, int64_t count, Vec3 *velocities) {
    const AirAtTime *moment = context;
    air_sample(moment->air, moment->time, points, count, velocities);
}

/* The cloth feels the air of the middle of the frame, however the frame is sliced. */
static void advance_cloth(Simulation *simulation, Slice slice) {
    AirAtTime middle = {simulation->air, ((double)slice.frame - 0.5) / simulation->world.scene->fps};
    ClothAir air = {.context = &middle};
    if (!air_is_uniform(middle.air, middle.time, &air.uniform)) air.sample = sample_air;
    if (simulation->coupling) coupling_begin_slice(simulation->coupling, slice);
    cloth_advance(simulation->cloth, slice, &air);
}

static bool advance_particles(Simulation *simulation, Slice slice, Error *error) {
    if (slice.frame <= 0) return true;
    if (simulation->coupling) return coupling_advance(simulation->coupling, simulation->air, slice, error);
    return grains_advance(simulation->grains, slice, simulation->air, NULL, error);
}

/* Particles and cloth that meet take turns at the cloth's base rate. Otherwise a frame is one slice, but for retakes.
 */
static int slices_in_frame(const Scene *scene, int64_t frame, bool coupled) {
    return frame <= 0 ? 1 : coupled ? cloth_steps_per_frame(scene) : stored_parts(scene);
}

/* A rank keeps only what it needs of the crowd in this frame. Births at its end meet the bodies of the next. */
static void follow_crowd(const World *world, int64_t frame) {
    const Scene *scene = world->scene;
    agent_list_forget(&scene->agents);
    for (int64_t each = MAX(frame, 1); each <= frame + 1; each++) {
        Span time = {(double)(each - 1) / scene->fps, (double)each / scene->fps};
        if (each == frame) filing_drop_before(world->cast, filing_window(scene, time));
        if (scene->particles.count || scene->air.has_grid) bystanders_prepare(world, time);
    }
}

static bool advance_frame(Simulation *simulation, int64_t frame, Error *error) {
    follow_crowd(&simulation->world, frame);
    if (!air_advance(simulation->air, (Slice){frame, 0, 1}, error)) return false;
    Slice slice = {frame, 0, slices_in_frame(simulation->world.scene, frame, simulation->coupling)};
    for (; slice.index < slice.count; slice.index++) {
        advance_cloth(simulation, slice);
        if (!advance_particles(simulation, slice, error)) return false;
    }
    return true;
}

static bool was_read(const Error *failure, Error *error) {
    return failure->status == STATUS_DONE || error_set(error, STATUS_FAILED, "%s", failure->message);
}

/* Motion files and stored shots are read in the middle of a frame, where nothing can fail. A read that did says so
 * here, before the frame is stored. */
static bool check_reads(const World *world, Error *error) {
    const StoredCloth *against = world->scene->against;
    bool any = against, ok = !against || was_read(&against->failure, error);
    ARRAY_EACH (crowd, world->scene->crowds) {
        any = any || crowd->motion;
        ok = ok && (!crowd->motion || was_read(&crowd->motion->failure, error));
    }
    return !any || ranks_agree(world->ranks, ok, error);
}

bool simulation_advance(Simulation *simulation, Error *error) {
    int64_t frame = simulation->frame + 1;
    if (simulation->sample == 0 && !advance_frame(simulation, frame, error)) return false;
    simulation->sample = frame <= 0 ? 0 : (simulation->sample + 1) % simulation->world.scene->output.samples;
    if (simulation->sample == 0) simulation->frame = frame;
    return check_reads(&simulation->world, error);
}

double simulation_time(const Simulation *simulation) {
    const Scene *scene = simulation->world.scene;
    return slice_start((Slice){simulation->frame + 1, simulation->sample, scene->output.samples}, scene->fps);
}

int64_t simulation_first_frame(const Scene *scene) { return preroll_first_frame(scene); }

static bool create_solvers(Simulation *simulation, Error *error) {
    const World *world = &simulation->world;
    bool coupled = coupling_needed(world->scene);
    Slice first = {simulation->frame + 1, 0, slices_in_frame(world->scene, simulation->frame + 1, coupled)};
    follow_crowd(world, 0);
    simulation->air = air_create(world, error);
    if (simulation->air) simulation->cloth = cloth_create(world, first);
    if (simulation->cloth) takes_simulate(simulation->cloth, simulation->cast);
    if (simulation->cloth) simulation->grains = grains_create(world, error);
    if (!simulation->grains) return false;
    if (coupled) simulation->coupling = coupling_create(world, simulation->cloth, simulation->grains);
    return true;
}

Simulation *simulation_create(const World *world, Error *error) {
    Simulation *simulation = NEW(Simulation, 1);
    *simulation =
        (Simulation){*world, cast_create(world->scene, world->simd), .frame = simulation_first_frame(world->scene)};
    simulation->world.cast = simulation->cast;
    simulation->world.colliders = colliders_create(world->scene);
    if (create_solvers(simulation, error)) return simulation;
    simulation_destroy(simulation);
    return NULL;
}

void simulation_destroy(Simulation *simulation) {
    if (!simulation) return;
    if (simulation->coupling) coupling_destroy(simulation->coupling);
    if (simulation->grains) grains_destroy(simulation->grains);
    if (simulation->cloth) cloth_destroy(simulation->cloth);
    if (simulation->air) air_destroy(simulation->air);
    colliders_destroy(simulation->world.colliders);
    takes_free(simulation->cast);
    cast_destroy(simulation->cast);
    free(simulation);
}

void simulation_write_points(const Simulation *simulation, FrameSink *sink) {
    cloth_write_frame(simulation->cloth, simulation->sample, sink);
    grains_write_frame(simulation->grains, simulation->sample, sink);
}

void simulation_save(const Simulation *simulation, StateSink *sink) {
    sink->put_value(sink, SAVED_FRAME, (double)simulation->frame);
    cloth_save(simulation->cloth, sink);
    air_save(simulation->air, sink);
    grains_save(simulation->grains, sink);
}

void simulation_load(Simulation *simulation, StateSource *source) {
    simulation->frame = (int64_t)source->value(source, SAVED_FRAME);
    cloth_load(simulation->cloth, source);
    air_load(simulation->air, source);
    grains_load(simulation->grains, source);
}
