#include "body/envelope.h"

#include "body/pose.h"

enum { SPANS_A_SECOND = 48, MOST_SPANS = 1 << 16 };

typedef struct {
    double start, duration;
    bool loops;
    int64_t count; /* 0 for a clip that nobody plays */
    Box *boxes;
} Envelope;

struct Envelopes {
    int64_t count;
    Envelope *items; /* by clip, from NONE */
};

/* Holds a box that is seen at the start, middle and end of a short span. Its sides may bulge between the three. */
static Box through(Box start, Box middle, Box end) {
    Vec3 low_bend = vec_sub(middle.low, vec_lerp(start.low, end.low, 0.5));
    Vec3 high_bend = vec_sub(middle.high, vec_lerp(start.high, end.high, 0.5));
    Box all = box_union(middle, box_union(start, end));
    return box_grown(all, MAX(vec_length(low_bend), vec_length(high_bend)) + 0.002 * vec_length(box_size(all)));
}

static Box box_at(Pose *pose, const Body *body, int32_t clip, double time) {
    pose_set_clip(pose, body, clip, time, 1);
    return pose_own_box(pose);
}

static Envelope envelope_create(const Body *body, int32_t clip) {
    Envelope envelope = {.loops = !body->cache || body->cache_loops};
    if (clip != NONE) envelope.duration = body->rig->clips.items[clip].duration;
    if (body->cache) {
        envelope.start = body->cache->times.items[0];
        envelope.duration = body->cache->times.items[body->cache->times.count - 1] - envelope.start;
    }
    envelope.count = (int64_t)clamp(envelope.duration * SPANS_A_SECOND + 0.5, 1, MOST_SPANS);
    envelope.boxes = NEW(Box, envelope.count);
    Pose pose = {0};
    double seconds = envelope.duration / (double)envelope.count * (1 - 1e-9); /* ends before the clip starts again */
    Box start = box_at(&pose, body, clip, envelope.start);
    for (int64_t span = 0; span < envelope.count; span++) {
        Box middle = box_at(&pose, body, clip, envelope.start + ((double)span + 0.5) * seconds);
        Box end = box_at(&pose, body, clip, envelope.start + (double)(span + 1) * seconds);
        envelope.boxes[span] = through(start, middle, end);
        start = end;
    }
    pose_free(&pose);
    return envelope;
}

Envelopes *envelopes_create(const Scene *scene, const Body *body) {
    Envelopes *envelopes = NEW(Envelopes, 1);
    envelopes->count = 1 + (body->rig ? body->rig->clips.count : 0);
    envelopes->items = NEW(Envelope, envelopes->count);
    ARRAY_EACH (agent, scene->agents)
        if (agent_character(scene, agent) == body->character && !envelopes->items[agent->clip + 1].count)
            envelopes->items[agent->clip + 1] = envelope_create(body, agent->clip);
    return envelopes;
}

void envelopes_destroy(Envelopes *envelopes) {
    if (!envelopes) return;
    for (int64_t e = 0; e < envelopes->count; e++) free(envelopes->items[e].boxes);
    free(envelopes->items);
    free(envelopes);
}

Box envelopes_box(const Envelopes *envelopes, int32_t clip, double from, double to) {
    const Envelope *envelope = &envelopes->items[clip + 1];
    if (envelope->count == 1) return envelope->boxes[0];
    double count = (double)envelope->count, spans_a_second = count / envelope->duration;
    double first = floor((MIN(from, to) - envelope->start) * spans_a_second - 1e-6);
    double last = floor((MAX(from, to) - envelope->start) * spans_a_second + 1e-6);
    if (!envelope->loops) first = clamp(first, 0, count - 1), last = clamp(last, 0, count - 1);
    int64_t start = (int64_t)clamp(looped_time(first, count), 0, count - 1);
    Box box = box_empty();
    for (int64_t span = 0; span <= (int64_t)MIN(last - first, count); span++)
        box = box_union(box, envelope->boxes[(start + span) % envelope->count]);
    return box;
}

Box envelope_of_ease(const Cast *cast, int64_t agent, double from, double to) {
    int64_t halves = 2 * (int64_t)clamp((to - from) * SPANS_A_SECOND / 2 + 0.9, 1, MOST_SPANS);
    Box box = box_empty(), seen[3];
    Pose pose = {0};
    for (int64_t half = 0; half <= halves; half++) {
        pose_set(&pose, cast, agent, from + (to - from) * (double)half / (double)halves);
        seen[half % 3] = pose_own_box(&pose);
        if (half > 0 && half % 2 == 0)
            box = box_union(box, through(seen[(half - 2) % 3], seen[(half - 1) % 3], seen[half % 3]));
    }
    pose_free(&pose);
    return box;
}
