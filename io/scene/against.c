#include "io/scene/against.h"

#include "body/cast.h"
#include "core/bvh.h"
#include "core/hash.h"
#include "io/names.h"
#include "io/shot/moment.h"
#include "io/shot/retake.h"
#include "scene/stored.h"

#include <inttypes.h>

/* Agents are bounded for this many seconds at a time. */
static const double WINDOW = 0.25;

typedef struct {
    StoredCloth stored;
    Shot shot;
    Names garments;
    int samples_apart; /* how many of its sub-frames there are to each of the scene's */
} StoredShot;

static bool read_garment(StoredCloth *stored, const char *name, int64_t frame, int sample, Points *points,
                         Error *error) {
    StoredShot *own = (StoredShot *)stored;
    const Moment *moment = shot_find_frame(&own->shot, frame, error);
    if (!moment) return false;
    int wanted = sample * own->samples_apart;
    while (moment->frame == frame && moment->sample < wanted &&
           moment + 1 < own->shot.moments.items + own->shot.moments.count)
        moment++;
    if (moment->frame != frame || moment->sample != wanted)
        return error_set(error, STATUS_BAD_INPUT, "%s lacks sub-frame %d of frame %" PRId64, stored->folder, wanted,
                         frame);
    MomentReader reader = moment_open(&own->shot, moment);
    points->count = 0;
    moment_positions(&reader, &own->shot.cloth.parts.items[names_find_exact(&own->garments, name)], points);
    ARRAY_EACH (point, *points) *point = vec_scale(*point, units_in_metres(own->shot.units));
    return moment_close(&reader, error);
}

static bool check_fit(const Scene *scene, const Shot *shot, Error *error) {
    int64_t first = shot->moments.items->frame, last = shot->moments.items[shot->moments.count - 1].frame;
    if (shot->fps != scene->fps || shot->up != scene->up)
        return error_set(error, STATUS_BAD_INPUT, "it has %g fps and %s up, and the scene %g fps and %s up", shot->fps,
                         up_name(shot->up), scene->fps, up_name(scene->up));
    if (shot->samples % scene->output.samples)
        return error_set(error, STATUS_BAD_INPUT,
                         "it has `output.samples: %d`, so not the sub-frames of the scene's %d", shot->samples,
                         scene->output.samples);
    return (first == 0 && last >= scene->frames) ||
           error_set(error, STATUS_BAD_INPUT, "it has frames %" PRId64 " to %" PRId64 ", and the scene needs 0 to %d",
                     first, last, scene->frames);
}

bool against_open(Scene *scene, const char *folder, const bool *garments, Error *error) {
    StoredShot *own = NEW(StoredShot, 1);
    own->stored = (StoredCloth){memory_format("%s", folder),
                                .garments = memory_duplicate(garments, scene->garments.count, sizeof *garments),
                                .read = read_garment};
    scene->against = &own->stored;
    ShotRecord record = {0};
    bool ok = shot_open(&own->shot, folder, error) && check_fit(scene, &own->shot, error) &&
              shot_read_record(folder, &record, error);
    texts_free(&record.only);
    if (!ok) return error_prefix(error, "--against %s: ", folder);
    own->samples_apart = own->shot.samples / scene->output.samples;
    own->stored.last_frame = own->shot.moments.items[own->shot.moments.count - 1].frame;
    ARRAY_EACH (part, own->shot.cloth.parts) names_add(&own->garments, part->name);
    char *comment = against_comment(record.own), *resolved = memory_format("%s%s", comment, scene->resolved);
    scene->fingerprint = hash_text(scene->fingerprint, comment);
    free(comment);
    free(scene->resolved);
    scene->resolved = resolved;
    return true;
}

/* By character: how far its clothes may reach from its skin, which is the length of the longest. */
static double *clothes_reach(const Scene *scene) {
    double *reach = NEW(double, scene->characters.count);
    ARRAY_EACH (character, scene->characters)
        ARRAY_EACH (garment, character->wears) {
            Affine place = placement_affine(garment->placement);
            Box box = affine_box(&place, mesh_box(&scene->meshes.items[garment->mesh]));
            double *own = &reach[character - scene->characters.items];
            *own = fmax(*own, vec_axis(box_size(box), box_longest_axis(box)));
        }
    return reach;
}

static void mark_near(const Cast *cast, const double *reach, Span times, bool *is_near) {
    const Scene *scene = cast->scene;
    Box *boxes = NEW(Box, scene->agents.count);
    for (int64_t a = 0; a < scene->agents.count; a++) {
        const Agent *agent = cast_agent(cast, a);
        boxes[a] = box_grown(cast_bounds(cast, a, times.from, times.to),
                             agent->wears ? reach[agent->character] * agent->scale : 0);
    }
    Bvh tree = bvh_build(boxes, (int32_t)scene->agents.count);
    Indices found = {0};
    EACH_AGENT (agent, scene->agents)
        if (agent->is_retaken) bvh_overlaps(&tree, boxes[agent->number], &found);
    ARRAY_EACH (agent, found) is_near[*agent] = true;
    ARRAY_FREE(found);
    bvh_free(&tree);
    free(boxes);
}

/* Through the whole stored shot, so that a retake that is resumed with more frames keeps the same agents. */
static void drop_far_agents(Scene *scene) {
    Cast *cast = cast_create(scene, SIMD_SCALAR);
    bool *is_near = NEW(bool, scene->agents.count);
    double *reach = clothes_reach(scene);
    for (int64_t w = 0; (double)w * WINDOW <= (double)scene->against->last_frame / scene->fps; w++)
        mark_near(cast, reach, (Span){(double)w * WINDOW, (double)(w + 1) * WINDOW}, is_near);
    cast_destroy(cast);
    int64_t count = scene->agents.count;
    Agent *agents = agent_list_take(&scene->agents, 0);
    for (int64_t a = 0; a < count; a++)
        if (is_near[a]) agent_list_add(&scene->agents, agents[a]);
    free(agents);
    free(is_near);
    free(reach);
}

bool against_narrow(Scene *scene, Error *error) {
    const StoredShot *own = (const StoredShot *)scene->against;
    if (!own) return true;
    bool may_go_anywhere = scene->particles.count;
    for (int64_t g = 0; g < scene->garments.count; g++) may_go_anywhere |= !own->stored.garments[g];
    if (!may_go_anywhere) drop_far_agents(scene);
    bool ok = true;
    for (GarmentUse use = {0}; ok && scene_next_garment(scene, &use);) {
        if (!garment_is_stored(scene, use.agent, use.garment)) continue;
        char *name = garment_name(scene, use.agent, use.garment);
        int32_t part = names_find_exact(&own->garments, name);
        if (part == NONE || own->shot.cloth.parts.items[part].stored_vertices.count != use.mesh->points.count)
            ok = error_set(error, STATUS_BAD_INPUT,
                           "--against %s: it has no `%s` of %" PRId64 " vertices; is it a shot of this scene?",
                           own->stored.folder, name, use.mesh->points.count);
        free(name);
    }
    return ok;
}

void against_close(StoredCloth *stored) {
    StoredShot *own = (StoredShot *)stored;
    if (!own) return;
    names_free(&own->garments);
    shot_free(&own->shot);
    free(stored->folder);
    free(stored->garments);
    free(own);
}
