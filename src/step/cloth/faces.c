/* The cloth as particles see it: its triangles' last step, and the loads that they put on its vertices. */
#include "core/sort.h"
#include "step/cloth/burden.h"

/* Loads add up as whole numbers of these, in N s and in kg. */
static const double LOAD_UNIT = 0x1p-44;
enum { LOAD_NUMBERS = 7 };

void cloth_keep_faces(Cloth *cloth) { cloth->keeps_faces = true; }

int64_t cloth_patch_count(const Cloth *cloth) { return cloth->owned.count; }

static Vec3 swept_point(const OwnedPatch *patch, FixedRow row) {
    return fixed_vec(fixed_unwrap(row, patch->vertices[0].position));
}

Box cloth_patch_bounds(const Cloth *cloth, int64_t index, uint64_t *groups) {
    const OwnedPatch *patch = &cloth->owned.items[index];
    const GarmentInstance *instance = patch->instance;
    *groups = patch->swept.count ? instance_groups(cloth->world->scene, instance) : 0;
    Box box = box_with(box_empty(), fixed_vec(patch->vertices[0].position));
    ARRAY_EACH (kept, patch->swept)
        box = box_with(box_with(box, swept_point(patch, kept->from)), swept_point(patch, kept->to));
    return box_grown(box, instance_garment(instance)->thickness);
}

static const SweptVertex *find_swept(const OwnedPatch *patch, int32_t slot) {
    int32_t own = slot - patch->swept.items[0].slot;
    const SweptVertex *kept = &patch->swept.items[0 <= own && own < patch->vertex_count ? own : patch->vertex_count];
    while (kept->slot != slot) kept++;
    return kept;
}

static ClothFace face_of(const Cloth *cloth, const OwnedPatch *patch, const FeatureBlock *block, int lane) {
    const GarmentInstance *instance = patch->instance;
    const ClothModel *model = instance_model(instance);
    ClothFace face = {.groups = instance_groups(cloth->world->scene, instance)};
    for (int k = 0; k < 3; k++) {
        int32_t slot = block->corner[k][lane];
        const SweptVertex *kept = find_swept(patch, slot);
        face.vertex[k] = instance->first_vertex + model->topology->vertex_of_slot[slot];
        face.from[k] = swept_point(patch, kept->from);
        face.to[k] = swept_point(patch, kept->to);
        double area = model->area[slot] * instance_scale(instance) * instance_scale(instance);
        face.mass[k] =
            kept->inverse_density > 0 ? (float)(area / kept->inverse_density / burden_felt_share(patch->burden)) : 0;
        COPY(face.backing[k], kept->backing, 3);
        face.owner[k] = cloth->owner[instance->first_patch + model->topology->patch_of_slot[slot]];
        face.thickness = fmaxf(face.thickness, (float)model->garment->thickness * model_thickness_share(model, slot));
        face.friction += model->friction[slot] / 3;
    }
    return face;
}

void cloth_patch_faces(const Cloth *cloth, int64_t index, ClothFaces *faces) {
    const OwnedPatch *patch = &cloth->owned.items[index];
    const Topology *topology = instance_topology(patch->instance);
    const int32_t *first_block = topology->patches.items[patch->index].first_block;
    for (int32_t block = first_block[FEATURE_TRIANGLE]; patch->swept.count && block < first_block[FEATURE_TRIANGLE + 1];
         block++)
        for (int lane = 0; lane < topology->block_sizes.items[block]; lane++)
            ARRAY_PUSH(*faces, face_of(cloth, patch, &topology->blocks.items[block], lane));
}

static void add_load(int64_t *sums, const ClothLoad *load) {
    const double numbers[LOAD_NUMBERS] = {load->impulse.x, load->impulse.y, load->impulse.z, load->kick.x,
                                          load->kick.y,    load->kick.z,    load->mass};
    for (int k = 0; k < LOAD_NUMBERS; k++) sums[k] += (int64_t)rint(clamp(numbers[k], -1e3, 1e3) / LOAD_UNIT);
}

/* What a vertex did in the last step, with the mass that it was lent for that. */
typedef struct {
    Vec3 surge; /* its last velocity less its mean one */
    double lent;
} LastStep;

static LastStep last_step(const Cloth *cloth, const OwnedPatch *patch, int32_t index) {
    const SweptVertex *swept = &patch->swept.items[index];
    const ClothModel *model = instance_model(patch->instance);
    double scale = instance_scale(patch->instance), per_second = cloth->world->scene->fps * cloth->steps_per_frame;
    Vec3 mean = vec_scale(vec_sub(swept_point(patch, swept->to), swept_point(patch, swept->from)), per_second);
    double whole = swept->inverse_density > 0 ? model->area[swept->slot] / swept->inverse_density : 0;
    double lent = whole - model->mass[swept->slot];
    return (LastStep){vec_sub(floats_vec(patch->vertices[index].velocity), mean),
                      lent > 1e-5 * whole ? lent * scale * scale : 0};
}

/* Particles see only mean velocities, and give their kicks from those. But lent mass must go on from the velocity at
 * which it ended, or half of what the cloth did to it would be lost. Mass that has moved to other vertices of the patch
 * takes that along. */
static void carry_momentum(const Cloth *cloth, OwnedPatch *patch) {
    Vec3 moved = vec_all(0);
    double left = 0, arrived = 0;
    for (int32_t i = 0; i < patch->vertex_count; i++) {
        LastStep last = last_step(cloth, patch, i);
        double less = last.lent - patch->loads[i].mass;
        moved = vec_along(moved, last.surge, MAX(less, 0));
        left += MAX(less, 0);
        arrived += MAX(-less, 0);
    }
    if (arrived == 0) return;
    Vec3 surge = vec_scale(moved, 1 / MAX(arrived, left));
    for (int32_t i = 0; i < patch->vertex_count; i++) {
        LastStep last = last_step(cloth, patch, i);
        VertexLoad *load = &patch->loads[i];
        floats_set(load->kick,
                   vec_along(floats_vec(load->kick), vec_sub(surge, last.surge), MAX(load->mass - last.lent, 0)));
    }
}

static void set_load(Cloth *cloth, int64_t vertex, const int64_t *sums) {
    const GarmentInstance *instance = instance_of_vertex(cloth->instances, vertex);
    int32_t slot = instance_topology(instance)->slot_of_vertex[vertex - instance->first_vertex];
    OwnedPatch *patch =
        &cloth->owned
             .items[owned_find(cloth->owned, instance->first_patch + instance_topology(instance)->patch_of_slot[slot])];
    if (!patch->loads) patch->loads = NEW(VertexLoad, patch->vertex_count);
    int32_t index = slot - owned_first_slot(patch);
    VertexLoad *load = &patch->loads[index];
    for (int k = 0; k < 3; k++) {
        load->impulse[k] += (float)((double)sums[k] * LOAD_UNIT);
        load->kick[k] += (float)((double)sums[3 + k] * LOAD_UNIT);
    }
    load->mass += (float)((double)sums[6] * LOAD_UNIT);
}

static void set_loads(Cloth *cloth, const ClothLoad *loads, int64_t count) {
    Keyed *sorted = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) sorted[i] = (Keyed){(uint64_t)loads[i].vertex, i};
    sort_keyed(sorted, count);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        int64_t sums[LOAD_NUMBERS] = {0};
        for (; end < count && sorted[end].key == sorted[first].key; end++) add_load(sums, &loads[sorted[end].value]);
        set_load(cloth, (int64_t)sorted[first].key, sums);
    }
    free(sorted);
}

void cloth_add_loads(Cloth *cloth, const ClothLoad *loads, int64_t count) {
    Messages outgoing = {0};
    for (int64_t i = 0; i < count; i++) bytes_append(messages_to(&outgoing, loads[i].owner), &loads[i], sizeof *loads);
    Messages incoming = ranks_exchange(cloth->world->ranks, &outgoing);
    Bytes all = {0};
    ARRAY_EACH (message, incoming) bytes_append(&all, message->bytes.items, (size_t)message->bytes.count);
    set_loads(cloth, (const ClothLoad *)all.items, all.count / (int64_t)sizeof *loads);
    burden_follow_loads(cloth);
    ARRAY_EACH (patch, cloth->owned)
        if (patch->loads && patch->swept.count) carry_momentum(cloth, patch);
    ARRAY_FREE(all);
    messages_free(&incoming);
    messages_free(&outgoing);
}
