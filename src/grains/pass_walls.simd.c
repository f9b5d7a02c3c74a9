/* Contacts between a bead and a plane. */
#include "grains/contact_wide.h"

WIDE_INLINE int motion_size(bool spins) { return (spins ? 2 : 1) * (int)sizeof(Row); }

/* Sets the normal, the gap and the relative velocity, and returns the last row of the bead's motion. */
WIDE_INLINE WideRow measure(const Pass *pass, const WallBatch *batch, int lane, Wide passes_done, bool spins,
                            Contact *contact) {
    const int32_t *bead = batch->bead + lane;
    WideRow start = {wide_load(batch->x + lane), wide_load(batch->y + lane), wide_load(batch->z + lane), wide_zero()};
    WideRows motion = spins ? twins_gather(pass->motions, bead, motion_size(true))
                            : (WideRows){.first = wide_gather_rows(pass->motions, bead)};
    Wide3 velocity = lanes_load(&batch->velocity, lane);
    Wide3 moved =
        wide3_scale(quanta_between(start, wide_gather_rows(pass->places, bead)), wide_all(pass->quantum_speed));
    contact->normal = lanes_load(&batch->normal, lane);
    contact->gap =
        wide_load(batch->gap + lane) + wide3_dot(wide3_along(moved, velocity, -passes_done), contact->normal);
    set_velocity(contact, wide3_sub(wide3_of(motion.first), velocity));
    return spins ? motion.second : motion.first;
}

WIDE_INLINE Law law_of(const WallBatch *batch, int lane) {
    return (Law){wide_load(batch->friction + lane),
                 wide_load(batch->rolling + lane),
                 wide_load(batch->bounce + lane),
                 wide_load(batch->threshold + lane),
                 wide_load(batch->stiffness + lane) * wide_all(SPRING),
                 1 / SPIN_GAIN};
}

/* A vector of contacts on its way through the stages. */
typedef struct {
    Contact contact;
    Wide count; /* of the bead's contacts */
    Loading loading;
} Staged;

WIDE_INLINE void compare_motions(const Pass *pass, const WallBatch *batch, int lane, Wide passes_done, bool spins,
                                 Staged *walls) {
    Contact *contact = &walls->contact;
    WideRow last = measure(pass, batch, lane, passes_done, spins, contact);
    walls->count = spins ? last.w : contact_count_of(last.w);
    contact->share = wide_all(1) / walls->count;
    contact->impacts = pass->impacts ? impacts_of(pass, wide_int_load(batch->bead + lane)) : wide_zero();
    if (!spins) return;
    add_spin(contact, wide3_of(last));
    contact->roll = wide3_sub(wide3_of(last), lanes_load(&batch->spin, lane));
}

WIDE_INLINE void press(const Pass *pass, WallBatch *batch, int lane, bool spins, Staged *walls) {
    Law law = law_of(batch, lane);
    if (!spins)
        law.friction =
            wide_select(wide_less(walls->count, wide_all(2)), law.friction, wide_load(batch->wedged_friction + lane));
    load_contact(pass, &walls->contact, &law, &batch->cached, lane, spins, &walls->loading);
}

WIDE_INLINE void kick_beads(const Pass *pass, WallBatch *batch, int lane, bool spins, const Staged *walls) {
    Response response = respond(&walls->loading, walls->contact.normal, 1 / KICK_UNIT, &batch->cached, lane, spins);
    lanes_store(&batch->pushed, lane,
                wide3_along(lanes_load(&batch->pushed, lane), response.change, wide_all(KICK_UNIT)));
    Wide3 turn = wide3_add(response.torque, response.roll);
    kick(pass, batch->bead + lane, motion_size(spins), response.change, wide_all(1), spins ? &turn : NULL,
         walls->loading.near);
}

enum { STAGED_WALLS = 4 };

WIDE_INLINE void push_staged(const Pass *pass, WallBatch *batches, WallBatch *end, Wide passes_done, bool spins) {
    Staged staged[STAGED_WALLS * BATCH / WIDE_LANES];
    EACH_STAGED_OF (walls, staged, batch, lane, batches, end)
        compare_motions(pass, batch, lane, passes_done, spins, walls);
    // NOLINTBEGIN(clang-analyzer-core.*): it lets these loops run where the same one above did not
    EACH_STAGED_OF (walls, staged, batch, lane, batches, end) press(pass, batch, lane, spins, walls);
    EACH_STAGED_OF (walls, staged, batch, lane, batches, end) kick_beads(pass, batch, lane, spins, walls);
    // NOLINTEND(clang-analyzer-core.*)
}

void WIDE_NAME(pass_push_walls)(const Pass *shared, WallBatch *batches, int64_t batch_count, int passes_done) {
    const Pass pass = *shared;
    for (int64_t i = 0; i < batch_count; i += STAGED_WALLS) {
        WallBatch *end = batches + MIN(i + STAGED_WALLS, batch_count);
        if (pass.spins)
            push_staged(&pass, batches + i, end, wide_all((float)passes_done), true);
        else
            push_staged(&pass, batches + i, end, wide_all((float)passes_done), false);
    }
}

void WIDE_NAME(pass_weigh_walls)(const Pass *pass, const WallBatch *batches, int64_t batch_count, int passes_done) {
    for (const WallBatch *batch = batches; batch < batches + batch_count; batch++) {
        for (int lane = 0; lane < BATCH; lane += WIDE_LANES) {
            Contact contact;
            Law law = law_of(batch, lane);
            measure(pass, batch, lane, wide_all((float)passes_done), pass->spins, &contact);
            Wide spared = spared_overlap(pass, &contact, batch->cached.eased + lane);
            add_impacts(pass, batch->bead + lane, 1, impact_weight(pass, &contact, &law, spared), contact.normal);
        }
    }
}
