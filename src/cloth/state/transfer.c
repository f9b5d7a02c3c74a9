#include "cloth/state/transfer.h"

static void load_mass(const IslandGarment *garment, int32_t slot, const VertexLoad *load, const Surroundings *around,
                      VertexBatch *batch, int lane) {
    float scale2 = garment->scale * garment->scale, mass = garment->model->mass[slot] * scale2;
    Vec3 pull = around->gravity;
    if (load && (load->mass > 0 || vec_length(floats_vec(load->impulse)) + vec_length(floats_vec(load->kick)) > 0)) {
        Vec3 force = vec_along(vec_scale(pull, mass), floats_vec(load->impulse), around->loads_per_second);
        mass += load->mass;
        pull = vec_scale(force, 1.0 / mass);
        lanes_set(&batch->velocity, lane,
                  vec_along(lanes_get(&batch->velocity, lane), floats_vec(load->kick), 1.0 / mass));
    }
    lanes_set(&batch->pull, lane, pull);
    batch->inverse_mass[lane] = batch->free_inverse_mass[lane] = garment->plays_stored ? 0 : 1 / mass;
    batch->area[lane] = garment->model->area[slot] * scale2;
}

void transfer_in(IslandState *state, const IslandLayout *layout, const IslandPatch *patch, const OwnedPatch *owned,
                 const Surroundings *around, uint32_t marks) {
    const IslandGarment *garment = &layout->garments.items[patch->garment];
    for (int32_t i = 0; i < patch->row_count; i++) {
        const ClothVertex *vertex = &owned->vertices[i];
        int32_t row = patch->first_row + i, lane = row % BATCH;
        VertexBatch *batch = state_batch(state, garment, row);
        state->start.items[row] = fixed_row(vertex->position, vertex->marks | marks);
        tracks_set(&state->skin.items[row / BATCH], lane, vertex->skin);
        state->preload.items[row] = vertex->preload;
        lanes_set(&batch->velocity, lane, floats_vec(vertex->velocity));
        lanes_set(&batch->wind, lane, vec_sub(around->winds ? around->winds[i] : around->wind, around->headwind));
        load_mass(garment, layout->slot.items[row], owned->loads ? &owned->loads[i] : NULL, around, batch, lane);
    }
}

void transfer_moves(IslandState *state, const IslandPatch *patch, const OwnedPatch *owned) {
    for (int32_t i = 0; i < patch->row_count; i++) {
        int32_t row = patch->first_row + i;
        state->move.items[row] =
            row_of(fixed_difference(fixed_row(owned->next[i].position, 0), state->start.items[row]), 0);
    }
}

void transfer_out(OwnedPatch *owned, const IslandLayout *layout, const IslandState *state, const IslandPatch *patch,
                  float step_seconds) {
    const IslandGarment *garment = &layout->garments.items[patch->garment];
    if (!owned->next) owned->next = NEW(ClothVertex, owned->vertex_count);
    for (int32_t i = 0; i < patch->row_count; i++) {
        int32_t row = patch->first_row + i;
        FixedRow at = state->start.items[row];
        ClothVertex *vertex = &owned->next[i];
        *vertex = (ClothVertex){fixed_unwrap(at, owned->vertices[i].position),
                                .skin = tracks_get(&state->skin.items[row / BATCH], row % BATCH),
                                .marks = *state_marks(state, row), .preload = state->preload.items[row]};
        floats_set(vertex->velocity, lanes_get(&state_batch(state, garment, row)->velocity, row % BATCH));
        floats_set(vertex->mean_velocity,
                   vec_scale(fixed_difference(at, state->step_start.items[row]), 1.0 / step_seconds));
    }
}

void transfer_note_backing(IslandState *state) {
    ARRAY_EACH (batch, state->batches)
        for (int lane = 0; lane < BATCH; lane++) {
            Row *move = &state->move.items[batch->first_row + lane];
            *move = row_of(batch_backing(batch, lane), move->w);
        }
}

/* A step ends with the guard, so the mobility is then the area over the mass. */
static void add_swept(OwnedPatch *owned, const IslandLayout *layout, const IslandState *state, int32_t row) {
    Row move = state->move.items[row];
    ARRAY_PUSH(owned->swept, (SweptVertex){state->slice_start.items[row],
                                           state->start.items[row],
                                           layout->slot.items[row],
                                           move.w,
                                           {move.x, move.y, move.z}});
}

void transfer_sweep(OwnedPatch *owned, const IslandLayout *layout, const IslandState *state, const IslandPatch *patch) {
    owned->swept.count = 0;
    for (int32_t i = 0; i < patch->row_count; i++) add_swept(owned, layout, state, patch->first_row + i);
    for (int32_t block = patch->first_block[FEATURE_RIM]; block < patch->first_block[FEATURE_KINDS]; block++)
        EACH_BIT (lane, layout->used_lanes.items[block])
            add_swept(owned, layout, state, layout->blocks.items[block].corner[0][lane]);
}
