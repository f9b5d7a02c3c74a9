/* The cloth in frame files and checkpoints. */
#include "step/cloth/state.h"

typedef struct {
    Ids ids;
    Points positions, velocities;
} FrameRows;

static void add_row(FrameRows *rows, int64_t id, Vec3 position, Vec3 velocity) {
    ARRAY_PUSH(rows->ids, id);
    ARRAY_PUSH(rows->positions, position);
    ARRAY_PUSH(rows->velocities, velocity);
}

/* They stay where they were placed, or ride on the skin. */
static void add_unused_vertices(const Cloth *cloth, const Outfit *outfit, FrameRows *rows) {
    const Pattern *pattern = outfit_pattern(outfit);
    Pose pose = {0};
    if (outfit->agent) pose_set(&pose, cloth->world->cast, outfit_agent(cloth, outfit), cloth->time);
    for (int32_t vertex = 0; vertex < pattern->mesh->points.count; vertex++)
        if (pattern->slot_of_vertex[vertex] == NONE)
            add_row(rows, outfit->first_vertex + vertex, outfit_point(cloth, outfit, &pose, vertex), vec_all(0));
    pose_free(&pose);
}

static bool lasts(Span span) { return span.from <= 0 && span.to == INFINITY; }

static void write_activity(const Cloth *cloth, Store *store) {
    bool varies = false;
    ARRAY_EACH (outfit, cloth->outfits)
        varies |= !lasts(outfit_garment(outfit)->active) || (outfit->agent && !lasts(outfit->agent->active));
    if (!varies) return;
    uint8_t *active = NEW(uint8_t, cloth->outfits.count);
    for (int64_t i = 0; i < cloth->outfits.count; i++) active[i] = outfit_active(&cloth->outfits.items[i], cloth->time);
    store_write(store, store_order_shared(store, cloth->outfits.count), "garments/active", STORE_UINT8, 1, active);
    free(active);
}

void cloth_write_frame(const Cloth *cloth, Store *store) {
    if (!cloth->outfits.count) return;
    FrameRows rows = {0};
    ARRAY_EACH (patch, cloth->held) {
        const Outfit *outfit = held_outfit(cloth, patch);
        const int32_t *vertex = outfit_pattern(outfit)->vertex_of_slot + held_first_slot(cloth, patch);
        for (int32_t i = 0; i < patch->vertex_count; i++)
            add_row(&rows, outfit->first_vertex + vertex[i], fixed_vec(patch->vertices[i].position),
                    floats_vec(patch->vertices[i].drift));
        if (held_unused_count(cloth, patch)) add_unused_vertices(cloth, outfit, &rows);
    }
    const StoreOrder *order = store_order_by_id(store, rows.ids.items, rows.ids.count);
    store_write(store, order, "cloth/position", STORE_LENGTH, 3, rows.positions.items);
    store_write(store, order, "cloth/velocity", STORE_LENGTH, 3, rows.velocities.items);
    write_activity(cloth, store);
    ARRAY_FREE(rows.ids);
    ARRAY_FREE(rows.positions);
    ARRAY_FREE(rows.velocities);
}

static StoreRange *held_ranges(const Cloth *cloth, int64_t *vertex_count) {
    StoreRange *ranges = NEW(StoreRange, cloth->held.count);
    *vertex_count = 0;
    ARRAY_EACH (patch, cloth->held) {
        ranges[patch - cloth->held.items] =
            (StoreRange){held_outfit(cloth, patch)->first_slot + held_first_slot(cloth, patch), patch->vertex_count};
        *vertex_count += patch->vertex_count;
    }
    return ranges;
}

void cloth_save(const Cloth *cloth, Store *store) {
    if (!cloth->outfits.count) return;
    int64_t count, at = 0;
    StoreRange *ranges = held_ranges(cloth, &count);
    ClothVertex *vertices = NEW(ClothVertex, count);
    VertexLoad *loads = NEW(VertexLoad, cloth->keeps_faces ? count : 0);
    ARRAY_EACH (patch, cloth->held) {
        COPY(vertices + at, patch->vertices, patch->vertex_count);
        if (patch->loads) COPY(loads + at, patch->loads, patch->vertex_count);
        at += patch->vertex_count;
    }
    const StoreOrder *order = store_order_by_range(store, ranges, cloth->held.count);
    store_write_records(store, order, "cloth/vertices", sizeof *vertices, vertices);
    if (cloth->keeps_faces) store_write_records(store, order, "cloth/loads", sizeof *loads, loads);
    ClothCounts counts = cloth_counts(cloth);
    store_put_number(store, "cloth_motion", counts.motion);
    store_put_number(store, "cloth_motion_cut", counts.motion_cut);
    store_put_number(store, "cloth_time", cloth->time);
    free(loads);
    free(vertices);
    free(ranges);
}

void cloth_load(Cloth *cloth, Store *store) {
    if (!cloth->outfits.count) return;
    int64_t count, at = 0;
    StoreRange *ranges = held_ranges(cloth, &count);
    ClothVertex *vertices = store_read_ranges(store, "cloth/vertices", sizeof *vertices, ranges, cloth->held.count);
    VertexLoad *loads =
        cloth->keeps_faces ? store_read_ranges(store, "cloth/loads", sizeof *loads, ranges, cloth->held.count) : NULL;
    ARRAY_EACH (patch, cloth->held) {
        COPY(patch->vertices, vertices + at, patch->vertex_count);
        if (loads) patch->loads = memory_duplicate(loads + at, patch->vertex_count, sizeof *loads);
        at += patch->vertex_count;
    }
    if (ranks_self(cloth->world->ranks) == 0)
        cloth->totals =
            (MoveTotals){store_get_number(store, "cloth_motion"), store_get_number(store, "cloth_motion_cut")};
    cloth->time = store_get_number(store, "cloth_time");
    free(loads);
    free(vertices);
    free(ranges);
}
