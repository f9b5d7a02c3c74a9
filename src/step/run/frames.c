/* scene.h5 and the frame files. */
#include "step/run/recording.h"

#include "io/folder.h"
#include "step/cast.h"
#include "step/scenery.h"

#include <inttypes.h>
#include <unistd.h>

/* Frames with no more points than this are held, until each of a few ranks has one to write. */
enum { MOST_HELD_POINTS = 1 << 17, MOST_WRITERS = 8 };

/* Takes over the path. Without a writer, all ranks write the file together. */
static Store *create_output(const World *world, char *path, int writer) {
    StoreUnits units = {world->scene->unit, world->scene->output.precision == PRECISION_DOUBLE};
    Store *store =
        writer == NONE ? store_create(world->ranks, path, units) : store_create_held(world->ranks, path, units, writer);
    free(path);
    return store;
}

bool recording_write_constants(Recording *recording, Error *error) {
    const World *world = &recording->simulation->world;
    const Scene *scene = world->scene;
    Store *store = create_output(world, memory_format("%s/scene.h5", recording->folder), NONE);
    store_put_integer(store, "format_version", SHOT_FORMAT_VERSION);
    store_put_number(store, "fps", scene->fps);
    store_put_text(store, "units", units_name(scene->units));
    store_put_text(store, "up", up_name(scene->up));
    store_put_integer(store, "frames", scene->frames);
    store_put_integer(store, "samples", scene->output.samples);
    store_put_integer(store, "fingerprint", (int64_t)scene->fingerprint);
    store_write_texts(store, store_order_shared(store, 1), "scene", (const char *[]){scene->resolved});
    cloth_write_constants(recording->simulation->cloth, store);
    cast_write_constants(world, store);
    scenery_write_scene(world, store);
    recording->cloth = (XdmfMesh){store_slab(store, "cloth/rest").total, store_slab(store, "cloth/triangles").total};
    recording->bodies.triangles = store_slab(store, "bodies/triangles").total;
    return store_close(store, error);
}

static bool check_same_shot(const Recording *recording, const char *path, Error *error) {
    const Scene *scene = recording->world->scene;
    Store *store = store_open(recording->world->ranks, path, error);
    if (!store) return false;
    uint64_t fingerprint = (uint64_t)store_get_integer(store, "fingerprint");
    int64_t frames = store_get_integer(store, "frames");
    if (!store_close(store, error)) return false;
    if (fingerprint != scene->fingerprint)
        return error_set(error, STATUS_BAD_INPUT,
                         "cannot resume %s: the scene, an input file, --set or --only has changed since it was run. "
                         "Only a larger `frames` may; --force starts again",
                         recording->folder);
    if (frames > scene->frames)
        return error_set(error, STATUS_BAD_INPUT,
                         "cannot resume %s: it was run with `frames` at %" PRId64
                         ", which may grow but not shrink; --force starts again",
                         recording->folder, frames);
    return true;
}

bool recording_check_constants(const Recording *recording, Error *error) {
    char *path = memory_format("%s/scene.h5", recording->folder);
    bool holds_run = ranks_self(recording->world->ranks) == 0 && folder_holds_run(recording->folder);
    ranks_broadcast(recording->world->ranks, &holds_run, sizeof holds_run);
    bool ok = !holds_run || check_same_shot(recording, path, error);
    free(path);
    if (ok || error->status == STATUS_BAD_INPUT) return ok;
    error->status = STATUS_BAD_INPUT;
    return error_prefix(error, "cannot tell which scene %s holds, so only --force can use it: ", recording->folder);
}

/* ParaView wants the points of a cloud listed. */
static int64_t write_particle_rows(const Scene *scene, Store *store) {
    if (!scene->particles.count) return 0;
    StoreSlab slab = store_slab(store, "particles/position");
    int32_t *rows = NEW(int32_t, slab.range.count);
    for (int64_t i = 0; i < slab.range.count; i++) rows[i] = (int32_t)(slab.range.first + i);
    store_write(store, store_order_by_rank(store, slab.range.count), "particles/row", STORE_INT32, 1, rows);
    free(rows);
    return slab.total;
}

static bool close_or_hold(Recording *recording, Store *store, int writer, Error *error) {
    if (writer == NONE) return store_close(store, error);
    ARRAY_PUSH(recording->held, store);
    return true;
}

/* Owners have a file of their own, so that frames are the same at any rank count. No file means rank 0. */
static bool write_owners(Recording *recording, const Store *frame, int writer, Error *error) {
    char *path = folder_ranks_path(recording->folder, recording->simulation->frame);
    if (ranks_count(recording->world->ranks) == 1) {
        unlink(path);
        free(path);
        return true;
    }
    Store *store = create_output(recording->world, path, writer);
    store_write_senders(store, "cloth/rank", frame, "cloth/position");
    store_write_senders(store, "particles/rank", frame, "particles/position");
    return close_or_hold(recording, store, writer, error);
}

/* Collective. NONE for a large frame. A body has about two triangles for each point. */
static int choose_writer(const Recording *recording) {
    Ranks *ranks = recording->world->ranks;
    int64_t points = grains_owned(recording->simulation->grains);
    ranks_reduce_integers(ranks, REDUCE_SUM, &points, 1);
    points += recording->cloth.vertices + recording->bodies.triangles / 2;
    return ranks_count(ranks) > 1 && points <= MOST_HELD_POINTS ? (int)recording->held_moments : NONE;
}

bool recording_flush(Recording *recording, Error *error) {
    bool ok = store_close_held(&recording->held, error);
    if (!ok) recording->particle_counts.count -= recording->held_moments;
    recording->held_moments = 0;
    return ok;
}

bool recording_write_moment(Recording *recording, Error *error) {
    const Simulation *simulation = recording->simulation;
    const World *world = &simulation->world;
    double time = simulation_time(simulation);
    int writer = choose_writer(recording);
    if (writer == NONE && !recording_flush(recording, error)) return false;
    Store *store =
        create_output(world, folder_frame_path(recording->folder, simulation->frame, simulation->sample), writer);
    store_put_integer(store, "frame", simulation->frame);
    store_put_number(store, "time", time);
    simulation_write_points(simulation, store);
    int64_t particles = write_particle_rows(world->scene, store);
    cast_write_frame(world, store, time);
    scenery_write_frame(world, store, time);
    recording->bodies.vertices = store_slab(store, "bodies/position").total;
    bool ok = simulation->sample > 0 || write_owners(recording, store, writer, error);
    if (!close_or_hold(recording, store, writer, error)) return false;
    ARRAY_PUSH(recording->particle_counts, particles);
    recording->held_moments += writer != NONE;
    return ok && (recording->held_moments < MIN(ranks_count(world->ranks), MOST_WRITERS) ||
                  recording_flush(recording, error));
}
