/* What the cloth hands over for frames and checkpoints. */
#include "step/cloth/delivered.h"

#include "body/pose.h"
#include "cloth/solids/placing.h"

/* They stay where they were placed, or ride on the skin. */
static void add_unused_vertices(const Cloth *cloth, const GarmentInstance *instance, double time, FrameRows *rows) {
    const Topology *topology = instance_topology(instance);
    Pose pose = {0};
    if (instance->agent) pose_set(&pose, cloth->world->cast, instance_agent(instance), time);
    for (int32_t vertex = 0; vertex < topology->mesh->points.count; vertex++)
        if (topology->slot_of_vertex[vertex] == NONE)
            frame_rows_add(rows, instance->first_vertex + vertex,
                           (VertexSample){placed_point(cloth->world->cast, instance, &pose, vertex), vec_all(0)});
    pose_free(&pose);
}

void cloth_write_frame(const Cloth *cloth, int sample, FrameSink *sink) {
    if (!cloth->instances.count) return;
    const Scene *scene = cloth->world->scene;
    int samples = scene->output.samples;
    double time = cloth->time - (sample ? (samples - sample) / (samples * scene->fps) : 0);
    FrameRows rows = {0};
    ARRAY_EACH (patch, cloth->owned) {
        const GarmentInstance *instance = patch->instance;
        if (instance_is_wrapped(instance)) continue;
        const int32_t *vertex = instance_topology(instance)->vertex_of_slot + owned_first_slot(patch);
        for (int32_t i = 0; i < patch->vertex_count; i++)
            frame_rows_add(&rows, instance->first_vertex + vertex[i], owned_vertex_in(cloth, patch, i, sample));
        if (owned_unused_count(patch)) add_unused_vertices(cloth, instance, time, &rows);
    }
    add_delivered_rows(cloth, sample, &rows);
    sink->order(sink, rows_by_vertex(rows.ids.items, rows.ids.count));
    sink->put(sink, DATA_CLOTH_POSITION, rows.positions.items);
    sink->put(sink, DATA_CLOTH_VELOCITY, rows.velocities.items);
    ARRAY_FREE(rows.ids);
    ARRAY_FREE(rows.positions);
    ARRAY_FREE(rows.velocities);
}

static Rows *owned_ranges(const Cloth *cloth, int64_t *vertex_count) {
    Rows *ranges = NEW(Rows, cloth->owned.count);
    *vertex_count = 0;
    ARRAY_EACH (patch, cloth->owned) {
        ranges[patch - cloth->owned.items] =
            (Rows){patch->instance->first_slot + owned_first_slot(patch), patch->vertex_count};
        *vertex_count += patch->vertex_count;
    }
    return ranges;
}

static Rows *owned_patch_rows(const Cloth *cloth) {
    Rows *rows = NEW(Rows, cloth->owned.count);
    for (int64_t i = 0; i < cloth->owned.count; i++) rows[i] = (Rows){cloth->owned.items[i].id, 1};
    return rows;
}

static void save_burdens(const Cloth *cloth, StateSink *sink) {
    Rows *rows = owned_patch_rows(cloth);
    Burden *burdens = NEW(Burden, cloth->owned.count);
    for (int64_t i = 0; i < cloth->owned.count; i++) burdens[i] = cloth->owned.items[i].burden;
    sink->order(sink, rows_by_range(rows, cloth->owned.count));
    sink->put(sink, SAVED_CLOTH_BURDENS, UNNUMBERED, sizeof *burdens, burdens);
    free(burdens);
    free(rows);
}

static void load_burdens(const Cloth *cloth, StateSource *source) {
    Rows *rows = owned_patch_rows(cloth);
    Burden *burdens =
        source->ranges(source, SAVED_CLOTH_BURDENS, UNNUMBERED, sizeof *burdens, rows, cloth->owned.count);
    for (int64_t i = 0; i < cloth->owned.count; i++) cloth->owned.items[i].burden = burdens[i];
    free(burdens);
    free(rows);
}

/* Rank 0 speaks for all. */
#define SAVE_LIST(dataset, list)                                                                                       \
    (sink->order(sink, rows_by_rank(ranks_self(cloth->world->ranks) == 0 ? (list).count : 0)),                         \
     sink->put(sink, dataset, UNNUMBERED, sizeof *(list).items, (list).items))
#define LOAD_LIST(dataset, list)                                                                                       \
    (ARRAY_RESIZE(list, source->record_count(source, dataset, UNNUMBERED)), CLEAR((list).items, (list).count),         \
     source->fill(source, dataset, UNNUMBERED, sizeof *(list).items, (list).items, (list).count))

void cloth_save(const Cloth *cloth, StateSink *sink) {
    if (!cloth->instances.count) return;
    int64_t count, at = 0;
    Rows *ranges = owned_ranges(cloth, &count);
    ClothVertex *vertices = NEW(ClothVertex, count);
    VertexLoad *loads = NEW(VertexLoad, cloth->keeps_faces ? count : 0);
    ARRAY_EACH (patch, cloth->owned) {
        COPY(vertices + at, patch->vertices, patch->vertex_count);
        if (patch->loads) COPY(loads + at, patch->loads, patch->vertex_count);
        at += patch->vertex_count;
    }
    sink->order(sink, rows_by_range(ranges, cloth->owned.count));
    sink->put(sink, SAVED_CLOTH_VERTICES, UNNUMBERED, sizeof *vertices, vertices);
    if (cloth->keeps_faces) sink->put(sink, SAVED_CLOTH_LOADS, UNNUMBERED, sizeof *loads, loads);
    if (cloth->keeps_faces) save_burdens(cloth, sink);
    SAVE_LIST(SAVED_CLOTH_RESCUES, cloth->rescues);
    SAVE_LIST(SAVED_CLOTH_OVERLAPS, cloth->overlaps);
    SAVE_LIST(SAVED_CLOTH_PAST_OVERLAPS, cloth->past_overlaps);
    ClothCounts counts = cloth_counts(cloth);
    sink->put_value(sink, SAVED_CLOTH_MOTION, counts.motion);
    sink->put_value(sink, SAVED_CLOTH_MOTION_CUT, counts.motion_cut);
    sink->put_value(sink, SAVED_CLOTH_TIME, cloth->time);
    free(loads);
    free(vertices);
    free(ranges);
}

void cloth_load(Cloth *cloth, StateSource *source) {
    if (!cloth->instances.count) return;
    int64_t count, at = 0;
    Rows *ranges = owned_ranges(cloth, &count);
    ClothVertex *vertices =
        source->ranges(source, SAVED_CLOTH_VERTICES, UNNUMBERED, sizeof *vertices, ranges, cloth->owned.count);
    VertexLoad *loads = cloth->keeps_faces ? source->ranges(source, SAVED_CLOTH_LOADS, UNNUMBERED, sizeof *loads,
                                                            ranges, cloth->owned.count)
                                           : NULL;
    ARRAY_EACH (patch, cloth->owned) {
        COPY(patch->vertices, vertices + at, patch->vertex_count);
        if (loads) patch->loads = memory_duplicate(loads + at, patch->vertex_count, sizeof *loads);
        at += patch->vertex_count;
    }
    if (cloth->keeps_faces) load_burdens(cloth, source);
    if (ranks_self(cloth->world->ranks) == 0)
        cloth->totals =
            (MoveTotals){source->value(source, SAVED_CLOTH_MOTION), source->value(source, SAVED_CLOTH_MOTION_CUT)};
    LOAD_LIST(SAVED_CLOTH_RESCUES, cloth->rescues);
    LOAD_LIST(SAVED_CLOTH_OVERLAPS, cloth->overlaps);
    if (ranks_self(cloth->world->ranks) == 0) LOAD_LIST(SAVED_CLOTH_PAST_OVERLAPS, cloth->past_overlaps);
    cloth->time = source->value(source, SAVED_CLOTH_TIME);
    free(loads);
    free(vertices);
    free(ranges);
}
