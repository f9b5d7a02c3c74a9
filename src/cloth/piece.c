#include "cloth/piece.h"

typedef struct {
    const Fabric *fabric;
    Piece *piece;
    int32_t *row_of_slot; /* one more than the row, or 0; so only the pages that are used take memory */
} Builder;

typedef struct {
    const Edge *edge;
    Part part;
    int32_t batch, lane;
} Seat;

typedef ARRAY(Seat) Seats;

static int32_t row_for(Builder *builder, int32_t slot) {
    if (!builder->row_of_slot[slot]) {
        ARRAY_PUSH(builder->piece->slots, slot);
        builder->row_of_slot[slot] = (int32_t)builder->piece->slots.count;
    }
    return builder->row_of_slot[slot] - 1;
}

/* Walks the seams backward: one matters if it moves a vertex that is owned, or that a later one which matters reads. */
static void add_needed_seams(const Builder *builder, const EdgeOrder *order, int vertices, Seats *seats) {
    bool *needed = NEW(bool, builder->fabric->pattern->slot_count), *matters = NEW(bool, order->first[0]);
    for (int32_t row = 0; row < builder->piece->owned_count; row++) needed[builder->piece->slots.items[row]] = true;
    for (int32_t i = order->first[0] - 1; i >= 0; i--) {
        for (int k = 0; k < vertices; k++) matters[i] |= needed[order->items[i].slot[k]];
        for (int k = 0; matters[i] && k < vertices; k++) needed[order->items[i].slot[k]] = true;
    }
    for (int32_t i = 0; i < order->first[0]; i++)
        if (matters[i]) ARRAY_PUSH(*seats, (Seat){.edge = &order->items[i]});
    free(needed);
    free(matters);
}

typedef struct {
    int32_t size, skip_to; /* a full batch points on toward one that is not */
} Filling;

typedef ARRAY(Filling) Fillings;

static int32_t first_with_room(Fillings *batches, int32_t earliest) {
    int32_t found = earliest;
    while (found < batches->count && batches->items[found].size == BATCH) found = batches->items[found].skip_to;
    while (batches->count <= found) ARRAY_PUSH(*batches, (Filling){0, (int32_t)batches->count});
    for (int32_t at = earliest, next; at != found; at = next) {
        next = batches->items[at].skip_to;
        batches->items[at].skip_to = found;
    }
    batches->items[found].skip_to = found + 1;
    return found;
}

/* Gives each constraint the first free lane in a wave after all that it waits for. `used` counts the batches. */
static int32_t seat_part(const Builder *builder, Seats seats, int vertices, Part part, int32_t used, Waves *waves) {
    int32_t *ready = NEW(int32_t, builder->fabric->pattern->slot_count);
    Fillings batches = {0};
    ARRAY_EACH (seat, seats) {
        if (seat->part != part) continue;
        int32_t earliest = 0;
        for (int k = 0; k < vertices; k++) earliest = MAX(earliest, ready[seat->edge->slot[k]]);
        seat->batch = first_with_room(&batches, earliest);
        seat->lane = batches.items[seat->batch].size++;
        for (int k = 0; k < vertices; k++) ready[seat->edge->slot[k]] = (seat->batch / WAVE_BATCHES + 1) * WAVE_BATCHES;
    }
    ARRAY_EACH (batch, batches) {
        if ((batch - batches.items) % WAVE_BATCHES == 0) ARRAY_PUSH(waves->first_batch, used);
        batch->skip_to = batch->size ? used++ : NONE;
    }
    waves->first_wave[part + 1] = (int32_t)waves->first_batch.count;
    ARRAY_EACH (seat, seats)
        if (seat->part == part) seat->batch = batches.items[seat->batch].skip_to;
    ARRAY_FREE(batches);
    free(ready);
    return used;
}

/* The border is the constraints that read a ghost, and those that wait for one of them. */
static void find_border(const Builder *builder, Seats seats, int vertices) {
    bool *inner = NEW(bool, builder->fabric->pattern->slot_count);
    for (int32_t row = 0; row < builder->piece->owned_count; row++) inner[builder->piece->slots.items[row]] = true;
    ARRAY_EACH (seat, seats) {
        for (int k = 0; k < vertices; k++)
            if (!inner[seat->edge->slot[k]]) seat->part = PART_BORDER;
        for (int k = 0; k < vertices; k++) inner[seat->edge->slot[k]] = seat->part == PART_INNER;
    }
    free(inner);
}

/* Returns the number of batches. */
static int32_t assign_seats(const Builder *builder, Seats seats, int vertices, Waves *waves) {
    find_border(builder, seats, vertices);
    int32_t used = 0;
    for (Part part = 0; part < PARTS; part++) used = seat_part(builder, seats, vertices, part, used, waves);
    ARRAY_PUSH(waves->first_batch, used);
    return used;
}

static Seats needed_constraints(const Builder *builder, const EdgeOrder *order, int vertices) {
    Seats seats = {0};
    add_needed_seams(builder, order, vertices, &seats);
    ARRAY_EACH (patch, builder->piece->patches)
        for (int32_t i = order->first[*patch]; i < order->first[*patch + 1]; i++)
            ARRAY_PUSH(seats, (Seat){.edge = &order->items[i]});
    return seats;
}

static void point_at_spare_row(int32_t (*offsets)[BATCH], int vertices, const Piece *piece) {
    for (int k = 0; k < vertices; k++)
        for (int lane = 0; lane < BATCH; lane++) offsets[k][lane] = offset_of_row(piece->owned_count);
}

static void pack_stretch(Builder *builder) {
    Piece *piece = builder->piece;
    Seats seats = needed_constraints(builder, &builder->fabric->pattern->edges, 2);
    ARRAY_RENEW(piece->stretch, assign_seats(builder, seats, 2, &piece->stretch_waves));
    ARRAY_EACH (batch, piece->stretch) point_at_spare_row(batch->offset, 2, piece);
    ARRAY_EACH (seat, seats) {
        StretchBatch *batch = &piece->stretch.items[seat->batch];
        Stretch stretch = fabric_stretch(builder->fabric, seat->edge);
        for (int k = 0; k < 2; k++) batch->offset[k][seat->lane] = offset_of_row(row_for(builder, seat->edge->slot[k]));
        batch->length[seat->lane] = stretch.length;
        batch->compliance[seat->lane] = stretch.compliance;
        batch->longest[seat->lane] = stretch.longest;
    }
    ARRAY_FREE(seats);
}

static void pack_bend(Builder *builder) {
    Piece *piece = builder->piece;
    Seats seats = needed_constraints(builder, &builder->fabric->pattern->hinges, 4);
    ARRAY_RENEW(piece->bend, assign_seats(builder, seats, 4, &piece->bend_waves));
    ARRAY_EACH (batch, piece->bend) point_at_spare_row(batch->offset, 4, piece);
    ARRAY_EACH (seat, seats) {
        BendBatch *batch = &piece->bend.items[seat->batch];
        Bend bend = fabric_bend(builder->fabric, seat->edge);
        for (int k = 0; k < 4; k++) batch->offset[k][seat->lane] = offset_of_row(row_for(builder, seat->edge->slot[k]));
        batch->cos[seat->lane] = bend.cos;
        batch->sin[seat->lane] = bend.sin;
        batch->compliance[seat->lane] = bend.compliance;
    }
    ARRAY_FREE(seats);
}

static void pack_compasses(Builder *builder) {
    Piece *piece = builder->piece;
    ARRAY_RENEW(piece->compass, piece->first_ghost / BATCH);
    ARRAY_EACH (batch, piece->compass) point_at_spare_row(batch->offset, 4, piece);
    for (int32_t row = 0; row < piece->owned_count; row++)
        for (int k = 0; k < 4; k++) {
            int32_t slot = builder->fabric->pattern->compass[piece->slots.items[row]][k];
            piece->compass.items[row / BATCH].offset[k][row % BATCH] = offset_of_row(row_for(builder, slot));
        }
}

static void number_owned_rows(Builder *builder) {
    const Fabric *fabric = builder->fabric;
    Piece *piece = builder->piece;
    ARRAY_EACH (index, piece->patches) {
        const Patch *patch = &fabric->pattern->patches.items[*index];
        for (int32_t i = 0; i < patch->slot_count; i++) row_for(builder, patch->first_slot + i);
    }
    piece->owned_count = (int32_t)piece->slots.count;
    piece->first_ghost = (piece->owned_count / BATCH + 1) * BATCH;
    while (piece->slots.count < piece->first_ghost) ARRAY_PUSH(piece->slots, NONE);
    piece->pinned_rows = NEW(int32_t, fabric->pinned.count);
    for (int64_t i = 0; i < fabric->pinned.count; i++)
        piece->pinned_rows[i] = builder->row_of_slot[fabric->pinned.items[i].slot] - 1;
}

Piece *piece_create(const Fabric *fabric, const int32_t *patches, int32_t patch_count) {
    Builder builder = {fabric, NEW(Piece, 1), NEW(int32_t, fabric->pattern->slot_count)};
    builder.piece->patches =
        (Indices){memory_duplicate(patches, patch_count, sizeof *patches), patch_count, patch_count};
    number_owned_rows(&builder);
    pack_stretch(&builder);
    builder.piece->stretch_rows = (int32_t)builder.piece->slots.count;
    pack_bend(&builder);
    builder.piece->bend_rows = (int32_t)builder.piece->slots.count;
    pack_compasses(&builder);
    free(builder.row_of_slot);
    return builder.piece;
}

void piece_destroy(Piece *piece) {
    if (!piece) return;
    ARRAY_FREE(piece->patches);
    ARRAY_FREE(piece->slots);
    ARRAY_FREE(piece->stretch);
    ARRAY_FREE(piece->bend);
    ARRAY_FREE(piece->compass);
    ARRAY_FREE(piece->stretch_waves.first_batch);
    ARRAY_FREE(piece->bend_waves.first_batch);
    free(piece->pinned_rows);
    free(piece);
}
