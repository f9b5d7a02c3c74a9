#include "io/record/agents.h"

#include "body/pose.h"

static bool lasts(Span span) { return span.from <= 0 && span.to == INFINITY; }

static Span wearer_span(const GarmentUse *use) { return use->agent ? use->agent->active : span_always(); }

AgentWriter agent_writer_create(const Cast *cast, const Ranks *ranks) {
    const Scene *scene = cast->scene;
    AgentWriter writer = {cast, .agents = rows_share(scene->agents.count, ranks_self(ranks), ranks_count(ranks))};
    int64_t count = 0;
    for (GarmentUse use = {0}; scene_next_garment(scene, &use); count++)
        writer.garments_vary |= !lasts(use.garment->active) || !lasts(wearer_span(&use));
    EACH_AGENT (agent, scene->agents) writer.agents_vary |= !lasts(agent->active);
    writer.garments = rows_share(count, ranks_self(ranks), ranks_count(ranks));
    for (int64_t i = 0; i < writer.garments.first; i++) scene_next_garment(scene, &writer.before);
    return writer;
}

static void write_garment_activity(const AgentWriter *writer, double time, FrameSink *sink) {
    uint8_t *active = NEW(uint8_t, writer->garments.count);
    GarmentUse use = writer->before;
    for (int64_t i = 0; i < writer->garments.count && scene_next_garment(writer->cast->scene, &use); i++)
        active[i] = span_holds(use.garment->active, time) && span_holds(wearer_span(&use), time);
    sink->order(sink, rows_by_rank(writer->garments.count));
    sink->put(sink, DATA_GARMENT_ACTIVE, active);
    free(active);
}

static void write_body_activity(const Scene *scene, Rows agents, double time, FrameSink *sink) {
    uint8_t *active = NEW(uint8_t, agents.count);
    for (int64_t i = 0; i < agents.count; i++)
        active[i] = span_holds(agent_list_visit(&scene->agents, agents.first + i)->active, time);
    sink->order(sink, rows_by_rank(agents.count));
    sink->put(sink, DATA_BODY_ACTIVE, active);
    free(active);
}

static void write_poses(const Cast *cast, Rows agents, double time, FrameSink *sink) {
    int64_t count = 0;
    for (int64_t i = 0; i < agents.count; i++) count += cast_body(cast, agents.first + i)->point_count;
    Vec3 *points = NEW(Vec3, count), *next = points;
    Pose pose = {0};
    for (int64_t i = 0; i < agents.count; i++) {
        pose_set(&pose, cast, agents.first + i, time);
        pose_points(&pose, next);
        next += pose.body->point_count;
    }
    sink->order(sink, rows_by_rank(count));
    sink->put(sink, DATA_BODY_POSITION, points);
    pose_free(&pose);
    free(points);
}

void agents_write_frame(const AgentWriter *writer, double time, FrameSink *sink) {
    const Scene *scene = writer->cast->scene;
    if (writer->garments_vary) write_garment_activity(writer, time, sink);
    if (!scene->output.bodies || !scene->agents.count) return;
    write_poses(writer->cast, writer->agents, time, sink);
    if (writer->agents_vary) write_body_activity(scene, writer->agents, time, sink);
}
