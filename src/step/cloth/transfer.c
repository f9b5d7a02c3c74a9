/* Moves a crew's state between its held patches and the island. */
#include "step/cloth/workshop.h"

/* The cost of a vertex that touches nothing is 1; a worn one also pays for its wearer's skin. */
static const double WORN_WORK = 1.5;

static void load_mass(const Cloth *cloth, const IslandGarment *garment, int32_t slot, const VertexLoad *load,
                      VertexBatch *batch, int lane) {
    const Scene *scene = cloth->world->scene;
    float scale2 = garment->scale * garment->scale, mass = garment->fabric->mass[slot] * scale2;
    Vec3 pull = scene->gravity;
    if (load && (load->mass > 0 || vec_length(floats_vec(load->impulse)) + vec_length(floats_vec(load->kick)) > 0)) {
        Vec3 force = vec_along(vec_scale(pull, mass), floats_vec(load->impulse), scene->fps * cloth->steps_per_frame);
        mass += load->mass;
        pull = vec_scale(force, 1.0 / mass);
        lanes_set(&batch->velocity, lane,
                  vec_along(lanes_get(&batch->velocity, lane), floats_vec(load->kick), 1.0 / mass));
    }
    lanes_set(&batch->pull, lane, pull);
    batch->inverse_mass[lane] = batch->free_inverse_mass[lane] = 1 / mass;
    batch->area[lane] = garment->fabric->area[slot] * scale2;
}

static void load_patch(const Cloth *cloth, const HeldPatch *held, const IslandPatch *patch, const Winds *winds,
                       uint32_t marks) {
    Island *island = &cloth->workshop->island;
    const IslandGarment *garment = &island->garments.items[patch->garment];
    const Vec3 *wind = winds->velocities ? winds->velocities + winds->first_of_held[held - cloth->held.items] : NULL;
    for (int32_t i = 0; i < patch->row_count; i++) {
        const ClothVertex *vertex = &held->vertices[i];
        int32_t row = patch->first_row + i, lane = row % BATCH;
        VertexBatch *batch = island_batch(island, garment, row - garment->first_row);
        island->start.items[row] = fixed_row(vertex->position, vertex->marks | marks);
        patch_memory(cloth->workshop, patch)[i] = vertex->skin;
        lanes_set(&batch->velocity, lane, floats_vec(vertex->velocity));
        lanes_set(&batch->wind, lane, wind ? wind[i] : winds->uniform);
        load_mass(cloth, garment, island->slot.items[row], held->loads ? &held->loads[i] : NULL, batch, lane);
    }
}

void workshop_load(Cloth *cloth, const Crew *crew, const Winds *winds, bool suspect) {
    Workshop *shop = cloth->workshop;
    ARRAY_RENEW(shop->skin_memory, shop->island.slot.count + BATCH * shop->island.patches.count);
    CLEAR(shop->skin_memory.items, shop->skin_memory.count);
    const int32_t *held = crew->held.items;
    ARRAY_EACH (patch, shop->island.patches)
        if (patch->row_count) load_patch(cloth, &cloth->held.items[*held++], patch, winds, suspect ? MARK_TANGLED : 0);
    shop->marks_about = true;
    workshop_exchange(shop, &shop->all_ghosts, shop->island.start.items);
}

static void keep_vertex(const Workshop *shop, HeldPatch *held, int32_t row) {
    const Island *island = &shop->island;
    ARRAY_PUSH(held->kept, (KeptVertex){shop->step_start.items[row], island->start.items[row], island->slot.items[row],
                                        island->move.items[row].w});
}

static void keep_last_step(const Workshop *shop, HeldPatch *held, const IslandPatch *patch) {
    held->kept.count = 0;
    for (int32_t i = 0; i < patch->row_count; i++) keep_vertex(shop, held, patch->first_row + i);
    for (int32_t block = patch->first_block[FEATURE_RIM]; block < patch->first_block[FEATURE_KINDS]; block++)
        EACH_BIT (lane, shop->island.block_states.items[block].used)
            keep_vertex(shop, held, shop->island.blocks.items[block].corner[0][lane]);
}

static void unload_patch(const Workshop *shop, HeldPatch *held, const IslandPatch *patch, float step_seconds) {
    const Island *island = &shop->island;
    const IslandGarment *garment = &island->garments.items[patch->garment];
    if (!held->next) held->next = NEW(ClothVertex, held->vertex_count);
    for (int32_t i = 0; i < patch->row_count; i++) {
        int32_t row = patch->first_row + i;
        FixedRow at = island->start.items[row];
        ClothVertex *vertex = &held->next[i];
        *vertex =
            (ClothVertex){fixed_unwrap(at, held->vertices[i].position), patch_memory(shop, patch)[i], .marks = at.w};
        floats_set(vertex->velocity,
                   lanes_get(&island_batch(island, garment, row - garment->first_row)->velocity, row % BATCH));
        floats_set(vertex->drift, vec_scale(fixed_difference(at, shop->step_start.items[row]), 1.0 / step_seconds));
    }
    held->observed = patch->observed;
}

void workshop_unload(Cloth *cloth, const Crew *crew, float step_seconds) {
    const Workshop *shop = cloth->workshop;
    const int32_t *index = crew->held.items;
    ARRAY_EACH (patch, shop->island.patches) {
        if (!patch->row_count) continue;
        HeldPatch *held = &cloth->held.items[*index++];
        unload_patch(shop, held, patch, step_seconds);
        if (cloth->keeps_faces) keep_last_step(shop, held, patch);
        held->work = patch->work + patch->row_count * (held_outfit(cloth, held)->agent ? WORN_WORK : 1);
        held->stepped_with = crew->name;
        held->totals = (MoveTotals){0};
    }
}
