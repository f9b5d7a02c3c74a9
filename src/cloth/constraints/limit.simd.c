/* The stretch limit: beyond it an edge is a rope. Ropes correct positions, in one Gauss-Seidel sweep a pass. */
#include "cloth/constraints/material_wide.h"

/* A multiple of the longest length, and a share of what is beyond that. An edge that the guard or a solid has left so
 * far past its limit comes back over several steps. All at once, it would whip its neighbours. */
static const float TORN = 1.15f, FORGIVEN_SHARE = 0.85f;
/* In cloth that is stiffer than its ropes, an edge is left alone in a step that it starts, and is expected to end,
 * below this share of its limit. One that overshoots unwatched is snatched back in the next, which can fling others
 * over theirs. */
static const float WATCHED_SHARE = 0.6f;
static const float NO_LIMIT = 1e9f;

enum { WATCHED_WORDS = sizeof(WatchedBatch) / sizeof(float[BATCH]) };

/* Watched ropes of one colour that do not yet fill a batch, in the order of its members. */
typedef struct {
    float words[WATCHED_WORDS][2 * BATCH];
    int count;
} Waiting;

static void add_batch(MaterialSolve *solve, Waiting *waiting) {
    ARRAY_RESIZE(solve->scratch.watched, solve->scratch.watched.count + 1);
    WatchedBatch *batch = &solve->scratch.watched.items[solve->scratch.watched.count - 1];
    for (int k = 0; k < WATCHED_WORDS; k++) {
        memcpy((float(*)[BATCH])batch + k, waiting->words[k], sizeof(float[BATCH]));
        memcpy(waiting->words[k], waiting->words[k] + BATCH, sizeof(float[BATCH]));
    }
    for (int lane = waiting->count; lane < BATCH; lane++) {
        batch->offset[0][lane] = batch->offset[1][lane] = offset_of_row(solve->local->owned_count);
        batch->longest[lane] = NO_LIMIT;
    }
    waiting->count = MAX(waiting->count - BATCH, 0);
}

WIDE_INLINE void watch_ropes(const MaterialSolve *solve, const RopeBatch *batch, int at, Waiting *waiting) {
    WideRows from = wide_gather_both(solve->start, solve->move, batch->offset[0] + at, OFFSET_UNIT),
             to = wide_gather_both(solve->start, solve->move, batch->offset[1] + at, OFFSET_UNIT);
    Wide3 edge = wide_fixed_difference(to.first, from.first);
    Wide3 expected = wide3_add(edge, wide3_sub(wide3_of(to.second), wide3_of(from.second)));
    Wide length2 = wide3_dot(edge, edge), longest = wide_load(batch->longest + at) * solve->scale;
    Wide least = WATCHED_SHARE * longest + (1 - WATCHED_SHARE) * solve->scale * wide_load(batch->length + at);
    WideMask watched = wide_at_most(least * least * (float)solve->schedule.stiffer_than_ropes,
                                    wide_max(length2, wide3_dot(expected, expected)));
    if (!mask_any(watched)) return;
    Wide length = wide_sqrt(length2);
    longest +=
        wide_max(FORGIVEN_SHARE * wide_max(length - TORN * longest, wide_zero()), solve->slack * (length - longest));
    const Wide words[WATCHED_WORDS] = {
        wide_load(batch->offset[0] + at), wide_load(batch->offset[1] + at), edge.x, edge.y, edge.z, longest};
#pragma GCC unroll 6
    for (int k = 0; k < WATCHED_WORDS; k++)
        wide_store(waiting->words[k] + waiting->count, wide_compress(watched, words[k]));
    waiting->count += mask_count(watched);
}

void WIDE_NAME(material_watch_ropes)(MaterialSolve *solve) {
    const Ropes *ropes = &solve->local->ropes;
    Waiting waiting = {0};
    solve->scratch.watched.count = 0;
    for (Part part = 0; part < PARTS; part++) {
        for (int32_t colour = ropes->first_colour[part]; colour < ropes->first_colour[part + 1]; colour++) {
            for (int32_t i = ropes->first_batch.items[colour]; i < ropes->first_batch.items[colour + 1]; i++) {
                for (int at = 0; at < BATCH; at += WIDE_LANES)
                    watch_ropes(solve, &ropes->batches.items[i], at, &waiting);
                if (waiting.count >= BATCH) add_batch(solve, &waiting);
            }
            if (waiting.count) add_batch(solve, &waiting);
        }
        solve->scratch.first_watched[part + 1] = solve->scratch.watched.count;
    }
}

/* Moves the rows that were gathered as `was` along a direction, by an impulse times their inverse mass. */
WIDE_INLINE void push_rows(Row *move, const int32_t *offsets, WideMask lanes, WideRow was, Wide3 direction,
                           Wide impulse) {
    Wide3 pushed = wide3_select(lanes, wide3_along(wide3_of(was), direction, impulse * was.w), wide3_of(was));
    wide_scatter_spaced(move, offsets, OFFSET_UNIT, wide3_row(pushed, was.w));
}

/* Mass that particles add to the ends must not stiffen an edge that is already stretched, which would give it energy;
 * `least_give` binds only then. */
WIDE_INLINE void tighten(Row *move, const WatchedBatch *batch, int at, float least_give) {
    WideRow from = wide_gather_at(move, batch->offset[0] + at), to = wide_gather_at(move, batch->offset[1] + at);
    Wide3 edge = wide3_add(lanes_load(&batch->edge, at), wide3_sub(wide3_of(to), wide3_of(from)));
    Wide longest = wide_load(batch->longest + at), length2 = wide3_dot(edge, edge);
    WideMask taut = wide_less(longest * longest + 1e-16f, length2);
    if (!mask_any(taut)) return;
    Wide length = wide_sqrt(length2 + 1e-16f);
    Wide impulse = (length - longest) / (wide_max(from.w + to.w, wide_all(least_give)) * length);
    push_rows(move, batch->offset[0] + at, taut, from, edge, impulse);
    push_rows(move, batch->offset[1] + at, taut, to, edge, -impulse);
}

void WIDE_NAME(material_limit)(const MaterialSolve *solve, Part part) {
    const WatchedBatch *batches = solve->scratch.watched.items;
    Row *move = solve->move;
    float least_give = 1 / solve->heaviest;
    for (int64_t i = solve->scratch.first_watched[part], end = solve->scratch.first_watched[part + 1]; i < end; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) tighten(move, &batches[i], at, least_give);
}
