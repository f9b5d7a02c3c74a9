/* The narrow phase: which near pairs may soon touch. */
#include "grains/contact_wide.h"
#include "grains/pairs_wide.h"

/* A vector of pairs on its way through the stages. */
typedef struct {
    Spacing spacing;
    unsigned soon, later; /* a bit for each lane */
} Staged;

/* Every term keeps its bits when the two beads change places. */
WIDE_INLINE void judge(const Pass *pass, Wide3 velocity, Lookahead lookahead, Staged *pairs) {
    const Spacing *spacing = &pairs->spacing;
    Wide reach = wide_fma(spacing->reach, wide_all(lookahead.range), wide_all(lookahead.slack / pass->quantum_speed));
    Wide furthest = wide_fma(spacing->reach, wide_all(lookahead.range), wide_all(lookahead.margin));
    Wide closing = wide_min(wide3_dot(spacing->apart, velocity), wide_zero());
    Wide square = wide3_dot(spacing->apart, spacing->apart);
    Wide square_soon = wide_fma(closing, wide_all(2 * lookahead.passes / pass->quantum_speed), square);
    pairs->soon = mask_bits(wide_less(square_soon, reach * reach));
    pairs->later = mask_bits(wide_less(square, furthest * furthest));
}

WIDE_INLINE void sift(const Pass *pass, Lookahead lookahead, NearPairs *near, NearPairs *close, int unit) {
    const NearPairs closer = *close, further = *near;
    const int32_t *a = near->a.items, *b = near->b.items;
    int64_t count = near->a.count, kept = 0, taken = 0;
    for (int64_t first = 0; first < count; first += STAGED_LANES) {
        Staged staged[STAGED_VECTORS];
        int64_t end = MIN(first + STAGED_LANES, count);
        EACH_STAGED (pairs, staged, i, first, end) pairs->spacing = spacing_of(pass, a + i, b + i);
        // NOLINTBEGIN(clang-analyzer-core.*): it lets these loops run where the same one above did not
        EACH_STAGED (pairs, staged, i, first, end)
            judge(pass, velocity_between(pass, a + i, b + i, unit), lookahead, pairs);
        EACH_STAGED (pairs, staged, i, first, end) {
            unsigned real = mask_bits(mask_first(end - i));
            WideInt ones = wide_int_load(a + i), others = wide_int_load(b + i);
            append_pairs(&closer, &taken, real & pairs->soon, ones, others);
            append_pairs(&further, &kept, real & pairs->later & ~pairs->soon, ones, others);
        }
        // NOLINTEND(clang-analyzer-core.*)
    }
    near->a.count = near->b.count = kept;
    close->a.count = close->b.count = taken;
}

void WIDE_NAME(pass_sift)(const Pass *shared, Lookahead lookahead, NearPairs *near, NearPairs *close) {
    const Pass pass = *shared;
    ARRAY_RESERVE(close->a, near->a.count + BATCH);
    ARRAY_RESERVE(close->b, near->a.count + BATCH);
    for (int64_t i = near->a.count; i % WIDE_LANES; i++) near->a.items[i] = near->b.items[i] = 0;
    if (pass.spins)
        sift(&pass, lookahead, near, close, TWO_ROWS);
    else
        sift(&pass, lookahead, near, close, ONE_ROW);
}
