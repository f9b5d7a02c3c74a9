/* Particles in frames and in checkpoints. */
#include "step/grains/inside.h"

#include <stdio.h>

#define EACH_OWNED(grain, grains)                                                                                      \
    ARRAY_EACH (swarm_, (grains)->swarms)                                                                              \
        ARRAY_EACH (grain, swarm_->set.grains)

/* One column at a time, through one buffer. */
#define WRITE_COLUMN(name, stored, columns, Type, value)                                                               \
    do {                                                                                                               \
        Type *row = buffer;                                                                                            \
        EACH_OWNED (grain, grains) *row++ = (value);                                                                   \
        store_write(store, order, "particles/" name, stored, columns, buffer);                                         \
    } while (0)

void grains_write_frame(Grains *grains, Store *store) {
    if (!grains->world->scene->particles.count) return;
    void *buffer = memory_resize(NULL, grains_owned(grains), sizeof(Vec3));
    int64_t *id = buffer;
    EACH_OWNED (grain, grains) *id++ = grain->id;
    const StoreOrder *order = store_order_by_id(store, buffer, grains_owned(grains));
    store_write(store, order, "particles/id", STORE_INT64, 1, buffer);
    WRITE_COLUMN("system", STORE_INT32, 1, int32_t, grain->system);
    WRITE_COLUMN("radius", STORE_LENGTH, 1, double, grain->velocity.w);
    WRITE_COLUMN("asleep", STORE_UINT8, 1, uint8_t, grain->asleep);
    WRITE_COLUMN("position", STORE_LENGTH, 3, Vec3, grain->position);
    WRITE_COLUMN("velocity", STORE_LENGTH, 3, Vec3, row_vec(grain->velocity));
    free(buffer);
}

typedef struct {
    char text[64];
} Name;

static Name name_of(const char *what, int64_t index) {
    Name name;
    snprintf(name.text, sizeof name.text, "particles/%s_%lld", what, (long long)index);
    return name;
}

/* Drops the grips of those that have left, and returns where each particle's start among those of all ranks. */
static int64_t *tidy_grips(Ranks *ranks, GrainSet *set) {
    Grips tidy = {0};
    int64_t count = 0;
    ARRAY_EACH (grain, set->grains) count += grain->grip_count;
    int64_t before = ranks_sum_before(ranks, count);
    grips_resize(&tidy, count);
    int64_t *starts = NEW(int64_t, set->grains.count);
    int32_t next = 0;
    ARRAY_EACH (grain, set->grains) {
        COPY(tidy.tags.items + next, set->grips.tags.items + grain->first_grip, grain->grip_count);
        COPY(tidy.rows.items + next, set->grips.rows.items + grain->first_grip, grain->grip_count);
        starts[grain - set->grains.items] = before + next;
        grain->first_grip = next;
        next += grain->grip_count;
    }
    grips_free(&set->grips);
    set->grips = tidy;
    return starts;
}

static void save_swarm(Ranks *ranks, Swarm *swarm, int64_t index, Store *store) {
    GrainSet *set = &swarm->set;
    int64_t *starts = tidy_grips(ranks, set);
    const StoreOrder *order = store_order_by_rank(store, set->grains.count);
    store_write_records(store, order, name_of("grains", index).text, sizeof(Grain), set->grains.items);
    store_write_records(store, order, name_of("first_grips", index).text, sizeof *starts, starts);
    free(starts);
    order = store_order_by_rank(store, set->grips.rows.count);
    store_write_records(store, order, name_of("grip_tags", index).text, sizeof(int32_t), set->grips.tags.items);
    store_write_records(store, order, name_of("grips", index).text, sizeof(Row), set->grips.rows.items);
    store_write_records(store, store_order_shared(store, 1), name_of("effort", index).text, sizeof(Effort),
                        &swarm->effort);
}

void grains_save(Grains *grains, Store *store) {
    if (!grains->swarms.count) return;
    ARRAY_EACH (swarm, grains->swarms) save_swarm(grains->world->ranks, swarm, swarm - grains->swarms.items, store);
    for (int64_t i = 0; i < grains->sources.count; i++) {
        if (!grains->patience[i].waiting) continue;
        const StoreOrder *order = store_order_by_rank(store, grains->waiting[i].count);
        store_write_records(store, order, name_of("waiting", i).text, sizeof(int64_t), grains->waiting[i].items);
    }
    store_write_records(store, store_order_shared(store, grains->sources.count), "particles/patience", sizeof(Patience),
                        grains->patience);
    int64_t systems = grains->world->scene->particles.count;
    GrainCounts *counts = NEW(GrainCounts, systems);
    grains_count(grains, counts);
    store_write_records(store, store_order_shared(store, systems), "particles/counts", sizeof *counts, counts);
    free(counts);
}

static void load_shared(Store *store, const char *name, size_t size, void *records, int64_t wanted) {
    int64_t count;
    void *read = store_read_all(store, name, size, &count);
    if (count == wanted)
        memcpy(records, read, size * (size_t)count);
    else
        store_fail(store, "%s does not fit the scene", name);
    free(read);
}

static void load_swarm(Swarm *swarm, int64_t index, Store *store) {
    GrainSet *set = &swarm->set;
    grain_set_free(set);
    set->grains.items = store_read_share(store, name_of("grains", index).text, sizeof(Grain), &set->grains.count);
    set->grains.capacity = set->grains.count;
    int64_t count;
    int64_t *starts = store_read_share(store, name_of("first_grips", index).text, sizeof *starts, &count);
    StoreRange range = {count ? starts[0] : 0, 0};
    free(starts);
    ARRAY_EACH (grain, set->grains) {
        grain->first_grip = (int32_t)range.count;
        range.count += grain->grip_count;
    }
    set->grips.tags.items = store_read_ranges(store, name_of("grip_tags", index).text, sizeof(int32_t), &range, 1);
    set->grips.rows.items = store_read_ranges(store, name_of("grips", index).text, sizeof(Row), &range, 1);
    set->grips.tags.capacity = set->grips.rows.capacity = range.count;
    grips_resize(&set->grips, range.count);
    load_shared(store, name_of("effort", index).text, sizeof(Effort), &swarm->effort, 1);
}

void grains_load(Grains *grains, Store *store) {
    if (!grains->swarms.count) return;
    ARRAY_EACH (swarm, grains->swarms) {
        load_swarm(swarm, swarm - grains->swarms.items, store);
        swarm_balance(grains, swarm, (Spots){0});
    }
    load_shared(store, "particles/patience", sizeof(Patience), grains->patience, grains->sources.count);
    for (int64_t i = 0; i < grains->sources.count; i++) {
        Ids *waiting = &grains->waiting[i];
        ARRAY_FREE(*waiting);
        if (!grains->patience[i].waiting) continue;
        waiting->items = store_read_share(store, name_of("waiting", i).text, sizeof(int64_t), &waiting->count);
        waiting->capacity = waiting->count;
    }
    int64_t systems = grains->world->scene->particles.count;
    load_shared(store, "particles/counts", sizeof(GrainCounts), grains->counts, systems);
    bool keeps = ranks_self(grains->world->ranks) == 0;
    for (GrainCounts *count = grains->counts; count < grains->counts + systems; count++)
        *count = (GrainCounts){.born = keeps ? count->born : 0, .killed = keeps ? count->killed : 0};
}
