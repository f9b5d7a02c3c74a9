/* scene.h5 and the frame files. */
#include "run/recording.h"

#include "io/folder.h"
#include "io/record/constants.h"
#include "io/record/frame_writer.h"
#include "io/record/scene_catalogue.h"
#include "io/record/scenery.h"

#include <unistd.h>

Recording recording_create(Simulation *simulation, const char *folder) {
    const World *world = &simulation->world;
    const Scene *scene = world->scene;
    return (Recording){world,
                       simulation,
                       {world->ranks, folder, scene->units, scene->unit, .output = scene->output},
                       .catalogue = catalogue_of_scene(world->cast),
                       .agents = agent_writer_create(world->cast, world->ranks)};
}

void recording_free(Recording *recording) {
    target_close(&recording->target);
    catalogue_of_scene_free(&recording->catalogue);
    ARRAY_FREE(recording->contents);
    ARRAY_FREE(recording->files_through);
}

bool recording_write_constants(Recording *recording, Error *error) {
    const World *world = recording->world;
    target_open(&recording->target, &recording->catalogue);
    return constants_write(&recording->target, world->scene, &recording->catalogue, world->colliders, world->derived,
                           error);
}

/* Owners have a file of their own, so that frames are the same at any rank count. No file means rank 0. */
static bool notes_owners(const Recording *recording) {
    if (recording->simulation->sample > 0) return false;
    if (ranks_count(recording->world->ranks) > 1) return true;
    char *stale = folder_ranks_path(recording->target.folder, recording->simulation->frame);
    unlink(stale);
    free(stale);
    return false;
}

bool recording_write_moment(Recording *recording, Error *error) {
    const Simulation *simulation = recording->simulation;
    const World *world = recording->world;
    double time = simulation_time(simulation);
    FrameWriter writer =
        frame_writer_begin(&recording->target, simulation->frame, simulation->sample, time, notes_owners(recording));
    agents_write_frame(&recording->agents, time, &writer.sink);
    simulation_write_points(simulation, &writer.sink);
    scenery_write_frame(world->scene, world->colliders, time, &writer.sink);
    if (!frame_writer_end(&writer, error)) return false;
    ARRAY_PUSH(recording->contents, writer.contents);
    ARRAY_PUSH(recording->files_through, queue_given(recording->target.queue));
    return true;
}

bool recording_flush(Recording *recording, Error *error) {
    bool ok = queue_drain(recording->target.queue, error);
    ARRAY_EACH (files, recording->files_through)
        recording->contents.count -= *files > queue_published(recording->target.queue);
    recording->files_through.count = 0;
    return ok;
}
