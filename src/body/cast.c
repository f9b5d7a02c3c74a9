#include "body/cast.h"

#include "body/binding.h"
#include "body/envelope.h"
#include "body/filing.h"
#include "core/trig.h"

/* A new presence is compared with so many of the latest. */
enum { RECENT_PRESENCES = 16 };

static void add_character(Cast *cast, int32_t character) {
    Body *body = cast->bodies[character] = body_create(cast->scene, &cast->scene->characters.items[character]);
    cast->bindings[character] = bindings_create(cast->scene, body);
    cast->envelopes[character] = envelopes_create(body);
    cast->locomotion[character] = locomotion_create(cast->scene, body);
}

Presence cast_presence(const Cast *cast, int64_t index) {
    const Agent *agent = cast_agent(cast, index);
    bool plays = agent_is_animated(cast->scene, agent) && (agent->rate != 0 || agent->cue_count);
    return (Presence){agent->active, cast_crowd(cast, index)->groups,
                      plays || agent->speed != 0 || agent->path != NONE};
}

static void add_presence(Cast *cast, Presence added) {
    for (int64_t i = MAX(cast->presences.count - RECENT_PRESENCES, 0); i < cast->presences.count; i++) {
        Presence known = cast->presences.items[i];
        if (known.active.from == added.active.from && known.active.to == added.active.to &&
            known.groups == added.groups && known.moves == added.moves)
            return;
    }
    ARRAY_PUSH(cast->presences, added);
}

static void add_agent(Cast *cast, int64_t index) {
    const Agent *agent = cast_agent(cast, index);
    const Crowd *crowd = cast_crowd(cast, index);
    int32_t character = crowd->character;
    if (!cast->bodies[character]) add_character(cast, character);
    if (!cast->bodies[agent->character]) {
        cast->bodies[agent->character] = memory_duplicate(cast->bodies[character], 1, sizeof(Body));
        cast->bodies[agent->character]->character = agent_character(cast->scene, agent);
    }
    if (!cast->anchors[agent->crowd]) cast->anchors[agent->crowd] = NEW(Affine, crowd->cues.count);
    add_presence(cast, cast_presence(cast, index));
    playback_prepare(cast, index, cast->locomotion[character], cast->anchors[agent->crowd]);
    for (int32_t cue = 0; cue < MAX(agent->cue_count, 1); cue++) {
        int32_t clip = agent->cue_count ? crowd->cues.items[agent->first_cue + cue].clip : agent->clip;
        envelopes_add(cast->envelopes[character], cast->locomotion[character], clip);
    }
}

Cast *cast_create(const Scene *scene, Simd simd) {
    Cast *cast = NEW(Cast, 1);
    int64_t count = scene->characters.count;
    *cast = (Cast){scene,
                   simd,
                   NEW(Body *, count),
                   NEW(Binding **, count),
                   NEW(Envelopes *, count),
                   NEW(Locomotion *, count),
                   .anchors = NEW(Affine *, scene->crowds.count),
                   .filings = filings_create()};
    EACH_AGENT (agent, scene->agents) add_agent(cast, agent->number);
    return cast;
}

void cast_destroy(Cast *cast) {
    if (!cast) return;
    for (int64_t character = 0; character < cast->scene->characters.count; character++) {
        if (cast->scene->characters.items[character].is_variant) {
            free(cast->bodies[character]);
        } else if (cast->bodies[character]) {
            locomotion_destroy(cast->locomotion[character]);
            envelopes_destroy(cast->envelopes[character]);
            bindings_destroy(cast->bindings[character], cast->bodies[character]);
            body_destroy(cast->bodies[character]);
        }
    }
    for (int64_t crowd = 0; crowd < cast->scene->crowds.count; crowd++) free(cast->anchors[crowd]);
    filings_destroy(cast->filings);
    void *blocks[] = {cast->presences.items, cast->bodies, cast->bindings, cast->envelopes, cast->locomotion,
                      cast->anchors,         cast};
    for (int b = 0; b < COUNT_OF(blocks); b++) free(blocks[b]);
}

/* Holds a box of the character's own space between two times with no key of its path between them. */
static Box carried(const Scene *scene, const Agent *agent, Box own, double from, double to) {
    Placement start = agent_placement(scene, agent, from), end = agent_placement(scene, agent, to);
    Affine first = placement_affine(start), last = placement_affine(end);
    Box box = box_union(affine_box(&first, own), affine_box(&last, own));
    Vec3 turn = vec_sub(end.rotation, start.rotation);
    double angle = (fabs(turn.x) + fabs(turn.y) + fabs(turn.z)) * PI / 180;
    double radius = vec_length(vec_max(own.high, vec_scale(own.low, -1)));
    double scale = vec_length(vec_max(start.scale, end.scale)), growth = vec_distance(start.scale, end.scale);
    double arc_over_chord = scale * angle * angle / 8 + growth * angle / 4;
    return box_grown(box, radius * MIN(arc_over_chord, 2 * scale));
}

static Box bounds_in_shot(const Cast *cast, int64_t index, double from, double to) {
    const Scene *scene = cast->scene;
    const Agent *agent = cast_agent(cast, index);
    ClipBounds clips = {envelopes_box, cast->envelopes[cast_crowd(cast, index)->character]};
    Box own = playback_bounds(cast, index, from, to, &clips);
    const Keys *keys = agent->path == NONE ? NULL : &scene->paths.items[agent->path].motion.keys;
    Box box = box_empty();
    if (keys && keys->count)
        for (int64_t k = between_times(keys->items, keys->count, sizeof(Key), from).after;
             k < keys->count && keys->items[k].time < to; k++) {
            if (keys->items[k].time <= from) continue;
            box = box_union(box, carried(scene, agent, own, from, keys->items[k].time));
            from = keys->items[k].time;
        }
    return box_union(box, carried(scene, agent, own, from, to));
}

/* The agent stands where it will be at time 0, anywhere between its bind pose and its animation. */
static Box bounds_in_preroll(const Cast *cast, int64_t agent) {
    Pose pose = {0};
    Box own = box_empty();
    for (int ease = 0; ease < 2; ease++) {
        pose_set_eased(&pose, cast, agent, 0, ease);
        own = box_union(own, pose_own_box(&pose));
    }
    Box box = affine_box(&pose.place, box_grown(own, vec_length(box_size(own)) / 2));
    pose_free(&pose);
    return box;
}

Box cast_bounds(const Cast *cast, int64_t agent, double from, double to) {
    Box box = from < 0 ? bounds_in_preroll(cast, agent) : box_empty();
    return to > 0 || from >= 0 ? box_union(box, bounds_in_shot(cast, agent, MAX(from, 0), to)) : box;
}
