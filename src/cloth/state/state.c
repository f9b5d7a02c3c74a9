#include "cloth/state/state.h"

void state_reset(IslandState *state, const IslandLayout *layout) {
    int64_t rows = layout_rows(layout);
    ARRAY_RENEW(state->start, rows);
    ARRAY_RENEW(state->move, rows);
    ARRAY_RENEW(state->preload, rows);
    ARRAY_RENEW(state->skin, rows / BATCH);
    ARRAY_RENEW(state->batches, layout->batch_count);
    CLEAR(state->start.items, rows);
    CLEAR(state->move.items, rows);
    CLEAR(state->preload.items, rows);
    CLEAR(state->skin.items, state->skin.count);
    CLEAR(state->batches.items, state->batches.count);
    ARRAY_EACH (garment, layout->garments)
        for (int32_t row = garment->first_row; row < garment->first_ghost; row += BATCH)
            state_batch(state, garment, row)->first_row = row;
    state->marked = state->ghosts_marked = true;
}

void state_free(IslandState *state) {
    ARRAY_FREE(state->batches);
    ARRAY_FREE(state->start);
    ARRAY_FREE(state->move);
    ARRAY_FREE(state->preload);
    ARRAY_FREE(state->step_start);
    ARRAY_FREE(state->slice_start);
    ARRAY_FREE(state->samples);
    ARRAY_FREE(state->skin);
}

void state_keep_start(FixedRows *copy, const IslandState *state) {
    ARRAY_RENEW(*copy, state->start.count);
    COPY(copy->items, state->start.items, copy->count);
}

void state_note_marks(IslandState *state, const IslandLayout *layout) {
    uint32_t marks = 0;
    ARRAY_EACH (garment, layout->garments)
        for (int32_t row = garment->first_row; row < garment->first_ghost; row++) marks |= *state_marks(state, row);
    state->marked = marks;
}

void state_set_ghost_marks(IslandState *state, const IslandLayout *layout, RowReports starts) {
    ARRAY_EACH (garment, layout->garments)
        for (int32_t row = garment->first_ghost; state->ghosts_marked && row < garment->end_row; row++)
            *state_marks(state, row) = 0;
    state->ghosts_marked = starts.count;
    ARRAY_EACH (report, starts) state->start.items[report->row] = reported_row(report);
}
