#include "cloth/collision/moves.h"

#include "cloth/state/batch_wide.h"

/* Metres in one step; more would outrun the 32 bits of a position. */
static const float LONGEST_MOVE = 8;
/* A vertex whose move the guard changes by more metres than this keeps no speed but that of the new move. */
static const float HARD_CUT = 1e-3f;

WIDE_INLINE WideMask is_sane(Wide3 move) {
    return wide_less(wide3_dot(move, move), wide_all(LONGEST_MOVE * LONGEST_MOVE));
}

void WIDE_NAME(moves_predict)(IslandState *state, float seconds_left) {
    Wide seconds = wide_all(seconds_left);
    ARRAY_EACH (batch, state->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide3 move = kept_off_solids(batch, at, expected_move(batch, at, seconds));
            wide_store_rows(
                state->move.items + batch->first_row + at,
                wide3_row(wide3_select(is_sane(move), move, wide3_zero()), wide_load(batch->inverse_mass + at)));
        }
}

void WIDE_NAME(moves_divide)(IslandState *state, int substeps, Indices *failed) {
    Wide share = wide_all(1 / (float)substeps);
    ARRAY_EACH (batch, state->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide3 moved = lanes_load(&batch->moved, at);
            WideMask sane = is_sane(moved);
            if (mask_any(mask_not(sane))) ARRAY_PUSH(*failed, batch->first_row);
            lanes_store(&batch->moved, at, wide3_select(sane, wide3_scale(moved, share), wide3_zero()));
            for (int k = 0; k < 2 && substeps > 1; k++)
                lanes_store(&batch->planes[k].motion, at, wide3_scale(lanes_load(&batch->planes[k].motion, at), share));
        }
}

void WIDE_NAME(moves_begin)(IslandState *state) {
    ARRAY_EACH (batch, state->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            wide_store(batch->mass_splits + at, wide_all(1));
            wide_store_rows(state->move.items + batch->first_row + at,
                            wide3_row(lanes_load(&batch->moved, at), wide_load(batch->inverse_mass + at)));
        }
}

/* A change to the move is a change of speed, which lasts through the step's later substeps. But taut cloth that was
 * held back had already come to rest where it wanted to go, so no vertex leaves faster than its new move says: that
 * would add energy. A pinned vertex keeps to its own course. */
WIDE_INLINE void kick(VertexBatch *batch, int at, Wide3 change, float substep_seconds) {
    change = wide3_select(wide_less(wide_zero(), wide_load(batch->inverse_mass + at)), change, wide3_zero());
    Wide3 moved = wide3_add(lanes_load(&batch->moved, at), change), velocity = lanes_load(&batch->velocity, at);
    Wide lag = wide3_dot(wide3_along(moved, velocity, wide_all(-substep_seconds)), change) /
               (wide3_dot(change, change) + TINY);
    lanes_store(&batch->velocity, at,
                wide3_along(velocity, change, wide_clamp(lag, wide_zero(), wide_all(1)) / substep_seconds));
    lanes_store(&batch->moved, at, moved);
}

void WIDE_NAME(moves_take_impacts)(IslandState *state, float substep_seconds) {
    ARRAY_EACH (batch, state->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Row *rows = state->move.items + batch->first_row + at;
            Wide3 move = wide3_of(wide_load_rows(rows));
            kick(batch, at, wide3_sub(move, lanes_load(&batch->moved, at)), substep_seconds);
            wide_store(batch->mass_splits + at, wide_all(1));
            wide_store_rows(rows, wide3_row(wide3_add(move, lanes_load(&batch->push, at)),
                                            wide_load(batch->inverse_mass + at) * wide_load(batch->area + at)));
        }
}

void WIDE_NAME(moves_take_pushes)(IslandState *state) {
    ARRAY_EACH (batch, state->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES)
            lanes_store(&batch->unguarded_move, at,
                        wide3_of(wide_load_rows(state->move.items + batch->first_row + at)));
}

WIDE_INLINE WideRow end_of_move(const IslandState *state, int64_t row) {
    return wide_fixed_moved(wide_load_rows(state->start.items + row),
                            wide3_of(wide_load_rows(state->move.items + row)));
}

WIDE_INLINE void carry_planes_on(VertexBatch *batch, int at, Wide3 move) {
    for (int k = 0; k < 2; k++) {
        PlaneLanes *plane = &batch->planes[k];
        Wide opened = wide3_dot(lanes_load(&plane->normal, at), wide3_sub(move, lanes_load(&plane->motion, at)));
        wide_store(plane->gap + at, wide_max(wide_load(plane->gap + at) + opened, wide_zero()));
    }
}

void WIDE_NAME(moves_finish)(IslandState *state, const IslandLayout *layout, float substep_seconds,
                             MoveTotals *totals) {
    float moved[BATCH] = {0}, cut[BATCH] = {0};
    ARRAY_EACH (batch, state->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            int64_t row = batch->first_row + at;
            Wide3 move = wide3_of(wide_load_rows(state->move.items + row)),
                  change = wide3_sub(move, lanes_load(&batch->unguarded_move, at));
            kick(batch, at, change, substep_seconds);
            WideMask stopped = wide_less(wide_all(HARD_CUT * HARD_CUT), wide3_dot(change, change));
            lanes_store(&batch->velocity, at,
                        wide3_select(stopped, wide3_scale(move, wide_all(1 / substep_seconds)),
                                     lanes_load(&batch->velocity, at)));
            carry_planes_on(batch, at, move);
            lanes_store(&batch->push, at, wide3_zero());
            wide_store_rows(state->start.items + row, wide_fixed_moved(wide_load_rows(state->start.items + row), move));
            wide_store(moved + at, wide_load(moved + at) + wide3_length(move));
            wide_store(cut + at, wide_load(cut + at) + wide3_length(change));
        }
    ARRAY_EACH (garment, layout->garments)
        for (int64_t row = garment->first_ghost; row < garment->end_row; row += WIDE_LANES)
            wide_store_rows(state->start.items + row, end_of_move(state, row));
    for (int lane = 0; lane < BATCH; lane++) {
        totals->moved += moved[lane];
        totals->cut += cut[lane];
    }
}
