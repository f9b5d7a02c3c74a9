#include "io/export/smoothing.h"

#include "core/bvh.h"
#include "core/sets.h"
#include "core/sort.h"
#include "io/export/objects.h"
#include "io/export/restraint.h"

/* Metres. Rounding to floats cannot close it within 400 m of the origin. */
static const double LEAST_GAP = 5e-5;

typedef ARRAY(Keyed) KeyedList;

/* A key is a moment and a number, of an object or a garment. */
struct Smoothing {
    ExportMeshes meshes; /* its own, so that those of its caller stay */
    ShotObjects objects;
    int32_t *object_of_garment;
    double gap;
    /* For the objects that touch another. The first of a group leads it. */
    KeyedList leader_of_member, members_of_leader;
    GHashTable *kept; /* by garment, until it is placed: an array of each restrained vertex with its restraint */
};

static uint64_t key_of(const Smoothing *smoothing, const MomentReader *reader, int64_t number) {
    return (uint64_t)(reader->moment - smoothing->meshes.shot->moments.items) << 32 | (uint64_t)number;
}

#define EACH_GARMENT(garment, smoothing, object)                                                                       \
    for (const Part *garment = (smoothing)->meshes.shot->cloth.parts.items +                                           \
                               (smoothing)->objects.items[object].garments.first,                                      \
                    *garment##_end = garment + (smoothing)->objects.items[object].garments.count;                      \
         garment < garment##_end; garment++)

static void append_subdivided(Points *to, const Stencil *stencil, Points coarse) {
    Points fine = {memory_duplicate(coarse.items, coarse.count, sizeof *coarse.items), coarse.count, coarse.count};
    stencil_apply(stencil, &fine);
    ARRAY_RESIZE(*to, to->count + fine.count);
    COPY(to->items + to->count - fine.count, fine.items, fine.count);
    ARRAY_FREE(fine);
}

/* One that is off stage adds nothing. */
static void add_garment(Smoothing *smoothing, MomentReader *reader, const Part *garment, FineCloth *cloth) {
    if (!moment_active(reader, garment)) return;
    Error error;
    const ExportMesh *mesh = export_mesh(&smoothing->meshes, garment, &error);
    if (!mesh) reader_fail(reader->file.reader, "%s", error.message);
    Points coarse = {0};
    moment_positions(reader, garment, &coarse);
    if (mesh && reader_sound(reader->file.reader)) {
        int32_t first = (int32_t)cloth->flat.count;
        ARRAY_EACH (fan, mesh->fans)
            ARRAY_PUSH(cloth->triangles,
                       (Triangle){{first + fan->corner[0], first + fan->corner[1], first + fan->corner[2]}});
        append_subdivided(&cloth->flat, &mesh->subdivision.flat, coarse);
        append_subdivided(&cloth->smooth, &mesh->subdivision.smooth, coarse);
    }
    ARRAY_FREE(coarse);
}

/* A fine vertex is a mean of coarse ones, so it stays in their box. */
static Bvh tree_of_objects(const Smoothing *smoothing, MomentReader *reader) {
    Box *boxes = NEW(Box, smoothing->objects.count);
    Points points = {0};
    for (int32_t object = 0; object < smoothing->objects.count; object++) {
        points.count = 0;
        EACH_GARMENT (garment, smoothing, object)
            if (moment_active(reader, garment)) moment_positions(reader, garment, &points);
        boxes[object] = box_empty();
        ARRAY_EACH (point, points) boxes[object] = box_with(boxes[object], *point);
    }
    Bvh tree = bvh_build(boxes, (int32_t)smoothing->objects.count);
    ARRAY_FREE(points);
    free(boxes);
    return tree;
}

static bool objects_touch(Smoothing *smoothing, MomentReader *reader, BvhPair pair) {
    FineCloth one = {0}, other = {0};
    EACH_GARMENT (garment, smoothing, pair.a) add_garment(smoothing, reader, garment, &one);
    EACH_GARMENT (garment, smoothing, pair.b) add_garment(smoothing, reader, garment, &other);
    bool touch = fine_cloths_may_meet(&one, &other, smoothing->gap);
    fine_cloth_free(&one);
    fine_cloth_free(&other);
    return touch;
}

static bool find_groups(Smoothing *smoothing, const Moment *moment, KeyedList *leaders, Error *error) {
    MomentReader reader = moment_open(smoothing->meshes.shot, moment);
    Bvh tree = tree_of_objects(smoothing, &reader);
    BvhPairs pairs = {0};
    bvh_pairs(&tree, &tree, smoothing->gap, &pairs);
    int32_t *groups = sets_create(smoothing->objects.count);
    ARRAY_EACH (pair, pairs)
        if (reader_sound(reader.file.reader) && set_root(groups, pair->a) != set_root(groups, pair->b) &&
            objects_touch(smoothing, &reader, *pair))
            sets_join(groups, pair->a, pair->b);
    for (int32_t object = 0; object < smoothing->objects.count; object++)
        if (set_root(groups, object) != object)
            ARRAY_PUSH(*leaders, (Keyed){key_of(smoothing, &reader, object), set_root(groups, object)});
    free(groups);
    ARRAY_FREE(pairs);
    bvh_free(&tree);
    return moment_close(&reader, error);
}

static void share_groups(Smoothing *smoothing, Ranks *ranks, KeyedList own) {
    KeyedList *leaders = &smoothing->leader_of_member, *members = &smoothing->members_of_leader;
    leaders->items = ranks_gather_all(ranks, own.items, own.count, sizeof *own.items, &leaders->count);
    sort_keyed(leaders->items, leaders->count);
    ARRAY_EACH (member, *leaders)
        ARRAY_PUSH(*members, (Keyed){member->key >> 32 << 32 | (uint64_t)member->value, (int32_t)member->key});
    sort_keyed(members->items, members->count);
}

Smoothing *smoothing_create(Ranks *ranks, const Shot *shot, const Moment *moments, int64_t count, Error *error) {
    Smoothing *smoothing = NEW(Smoothing, 1);
    *smoothing =
        (Smoothing){{shot, .subdivide = true},
                    shot_objects(shot),
                    NEW(int32_t, shot->cloth.parts.count),
                    LEAST_GAP / units_in_metres(shot->units),
                    .kept = g_hash_table_new_full(g_int64_hash, g_int64_equal, free, (GDestroyNotify)g_array_unref)};
    for (int32_t object = 0; object < smoothing->objects.count; object++)
        EACH_GARMENT (garment, smoothing, object)
            smoothing->object_of_garment[garment - shot->cloth.parts.items] = object;
    KeyedList own = {0};
    bool ok = true;
    for (int64_t i = ranks_self(ranks); ok && smoothing->objects.count > 1 && i < count; i += ranks_count(ranks))
        ok = find_groups(smoothing, &moments[i], &own, error);
    share_groups(smoothing, ranks, own);
    ARRAY_FREE(own);
    if (ranks_agree(ranks, ok, error)) return smoothing;
    smoothing_destroy(smoothing);
    return NULL;
}

void smoothing_destroy(Smoothing *smoothing) {
    if (!smoothing) return;
    export_meshes_free(&smoothing->meshes);
    shot_objects_free(&smoothing->objects);
    ARRAY_FREE(smoothing->leader_of_member);
    ARRAY_FREE(smoothing->members_of_leader);
    g_hash_table_destroy(smoothing->kept);
    free(smoothing->object_of_garment);
    free(smoothing);
}

static void append_values(KeyedList list, uint64_t key, Indices *values) {
    for (int64_t i = sort_find(list.items, list.count, key); i < list.count && list.items[i].key == key; i++)
        ARRAY_PUSH(*values, (int32_t)list.items[i].value);
}

/* The same whichever member asks. */
static Indices group_of(const Smoothing *smoothing, const MomentReader *reader, int32_t object) {
    Indices group = {0};
    append_values(smoothing->leader_of_member, key_of(smoothing, reader, object), &group);
    if (!group.count) ARRAY_PUSH(group, object);
    append_values(smoothing->members_of_leader, key_of(smoothing, reader, group.items[0]), &group);
    return group;
}

static void keep(Smoothing *smoothing, uint64_t key, const uint8_t *restraints, int64_t count) {
    GArray *list = g_array_new(false, false, sizeof(Keyed));
    for (int64_t vertex = 0; vertex < count; vertex++)
        if (restraints[vertex]) g_array_append_vals(list, &(Keyed){(uint64_t)vertex, restraints[vertex]}, 1);
    g_hash_table_insert(smoothing->kept, memory_duplicate(&key, 1, sizeof key), list);
}

static void restrain_group(Smoothing *smoothing, MomentReader *reader, Indices group) {
    FineCloth cloth = {0};
    KeyedList ends = {0}; /* of each garment's vertices */
    ARRAY_EACH (object, group)
        EACH_GARMENT (garment, smoothing, *object) {
            add_garment(smoothing, reader, garment, &cloth);
            uint64_t key = key_of(smoothing, reader, garment - smoothing->meshes.shot->cloth.parts.items);
            ARRAY_PUSH(ends, (Keyed){key, cloth.flat.count});
        }
    uint8_t *restraints = restraints_find(&cloth, smoothing->gap);
    int64_t first = 0;
    ARRAY_EACH (end, ends) {
        keep(smoothing, end->key, restraints + first, end->value - first);
        first = end->value;
    }
    free(restraints);
    ARRAY_FREE(ends);
    fine_cloth_free(&cloth);
}

static GArray *take_restraints(Smoothing *smoothing, MomentReader *reader, const Part *garment) {
    int64_t number = garment - smoothing->meshes.shot->cloth.parts.items;
    uint64_t key = key_of(smoothing, reader, number);
    if (!g_hash_table_contains(smoothing->kept, &key)) {
        Indices group = group_of(smoothing, reader, smoothing->object_of_garment[number]);
        restrain_group(smoothing, reader, group);
        ARRAY_FREE(group);
    }
    GArray *restraints = g_array_ref(g_hash_table_lookup(smoothing->kept, &key));
    g_hash_table_remove(smoothing->kept, &key);
    return restraints;
}

void smoothing_apply(Smoothing *smoothing, const Subdivision *subdivision, MomentReader *reader, const Part *garment,
                     Points *points) {
    g_autoptr(GArray) restraints = take_restraints(smoothing, reader, garment);
    Points flat = {0};
    if (restraints->len) append_subdivided(&flat, &subdivision->flat, *points);
    stencil_apply(&subdivision->smooth, points);
    for (unsigned i = 0; i < restraints->len; i++) {
        Keyed vertex = g_array_index(restraints, Keyed, i);
        points->items[vertex.key] = restrained(points->items[vertex.key], flat.items[vertex.key], (int)vertex.value);
    }
    ARRAY_FREE(flat);
}
