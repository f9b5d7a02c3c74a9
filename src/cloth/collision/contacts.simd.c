/* One pass over a table of contacts. */
#include "cloth/collision/contacts_wide.h"

/* An overlap of this share of the target distance is left alone. */
static const float SLOP = 0.01f;
/* In a stack, the upper side of an overlap moves this many times further than the lower. */
static const float STACKING_BIAS = 8;
/* A contact pushes by this share of the overlap that it remembers. What it lets go of damps a stack. */
static const float PRELOAD_SHARE = 0.5f;
/* It remembers up to this many times its vertices' preload, which is a mean, and up to this share of its target is then
 * left closed. */
static const float PRELOAD_MARGIN = 2, DEEPEST_PRELOAD = 0.3f;
/* A deep overlap that is opened at once is opened a little wider, or the ripples that the push leaves would knock the
 * layers apart. */
static const float DEEP = 0.1f, OVERSHOOT = 0.08f;
/* The most that one pass separates. What an impact left unresolved is for the guard. */
static const float LONGEST_PUSH = 0.35f;

typedef struct {
    Columns contacts;
    const Row *move;
    FixedRow *sums;
    const float *preload;
    Vec3 up;
    float tolerance;
    float least_gap; /* an inelastic contact only stops its gap from closing further */
} Pass;

/* A batch of contacts as their vertices now move. */
typedef struct {
    WideRow rows[4];
    WideWeights weights;
    Wide3 motion, normal;
    Wide layer_weight, give, opening;
    WideMask active;
    Wide3 change;
} Measured;

/* How squarely a contact bears a load from above, from 0 to 1; negative where its first feature is the lower. */
WIDE_INLINE Wide stacking_of(const Pass *pass, int64_t line, Wide3 normal) {
    Wide rise = wide3_dot(normal, wide3_all(pass->up));
    return wide_or_zero(wide_less(wide_zero(), column_load(&pass->contacts, CONTACT_PRELOAD, line)),
                        rise * rise * rise);
}

/* A stack's overlaps are opened mostly by lifting their upper sides, as in shock propagation. Pushed equally both ways,
 * one that an impact has crushed would take seconds to regain its height. */
WIDE_INLINE Wide stacking_weight(Wide stacking) {
    Wide bias = wide_fma(wide_abs(stacking), wide_all(STACKING_BIAS), wide_all(1));
    return wide_select(wide_less(wide_zero(), stacking), bias, 1 / bias);
}

WIDE_INLINE void measure(PairKind kind, Relaxation what, const Pass *pass, int64_t line, Measured *now) {
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        now->rows[k] = wide_gather_at(pass->move, columns_int(&pass->contacts, CONTACT_OFFSET + k, line));
    now->weights = weights_of(kind, &pass->contacts, line);
    Weighed sum = weigh_rows(kind, now->rows, &now->weights);
    now->motion = sum.vector;
    now->normal = column_load3(&pass->contacts, NEAR_NORMAL, line);
    now->layer_weight = column_load(&pass->contacts, CONTACT_LAYER_WEIGHT, line);
    if (what == RELAX_SEPARATE) now->layer_weight *= stacking_weight(stacking_of(pass, line, now->normal));
    now->give = wide_fma(now->layer_weight, sum.first_w, sum.second_w);
    now->opening = wide3_dot(now->normal, now->motion);
}

WIDE_INLINE Wide tolerance_of(const Pass *pass, int64_t line) {
    return pass->tolerance * column_load(&pass->contacts, CONTACT_TARGET, line);
}

WIDE_INLINE void scatter(PairKind kind, Relaxation what, const Pass *pass, int64_t line, const Measured *now) {
    Wide3 impulse = now->change;
    Quad shares[4][WIDE_LANES];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        Wide scale = now->weights.of[k] * now->rows[k].w * FIXED_PER_METRE;
        if (k < pair_first_corners(kind)) scale *= now->layer_weight;
        if (what == RELAX_WEIGH) scale = wide_abs(now->weights.of[k]) * FIXED_PER_METRE;
        wide_store_packed(shares[k],
                          (WideRow){wide_of_bits(wide_round(impulse.x * scale)),
                                    wide_of_bits(wide_round(impulse.y * scale)),
                                    wide_of_bits(wide_round(impulse.z * scale)),
                                    wide_of_bits(wide_round(wide_abs(now->weights.of[k]) * SUM_WEIGHT) | 1)});
    }
    const int32_t *offsets[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) offsets[k] = columns_int(&pass->contacts, CONTACT_OFFSET + k, line);
    EACH_BIT (lane, mask_bits(now->active)) {
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            *(Quad *)ROW_AT(pass->sums, offsets[k][lane], OFFSET_UNIT) += shares[k][packed_place(lane)];
    }
}

/* Projected impulses: they add up over the passes, never pull, and bound the tangent one by Coulomb's law. */
WIDE_INLINE WideMask impact(const Pass *pass, int64_t line, const Measured *now, WideMask live, Wide gap,
                            Wide3 *change) {
    const Columns *contacts = &pass->contacts;
    Wide before = column_load(contacts, CONTACT_IMPULSE, line), tolerance = tolerance_of(pass, line);
    WideMask started = mask_and(live, mask_or(wide_less(wide_zero(), before), wide_less(gap, -tolerance)));
    if (!mask_any(started)) return started;
    Wide per_give = 1 / (now->give + TINY);
    Wide impulse = wide_max(wide_fma(-gap, per_give, before), wide_zero());
    Wide3 tangent_before = column_load3(contacts, CONTACT_TANGENT_IMPULSE, line);
    Wide3 tangent = wide3_along(tangent_before, wide3_along(now->motion, now->normal, -now->opening), -per_give);
    tangent = wide3_scale(
        tangent, wide_min(column_load(contacts, CONTACT_FRICTION, line) * impulse / (wide3_length(tangent) + TINY),
                          wide_all(1)));
    *change = wide3_along(wide3_sub(tangent, tangent_before), now->normal, impulse - before);
    Wide3 shift = wide3_scale(*change, now->give);
    WideMask active = mask_and(started, wide_less(tolerance * tolerance, wide3_dot(shift, shift)));
    tangent = wide3_select(active, tangent, tangent_before);
    const Wide cells[] = {wide_select(active, impulse, before), tangent.x, tangent.y, tangent.z};
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) wide_store(columns_float(contacts, CONTACT_IMPULSE + k, line), cells[k]);
    return active;
}

/* Friction pulls toward where the step began. */
WIDE_INLINE Wide3 support(const Pass *pass, int64_t line, const Measured *now, Wide gap) {
    Wide3 slip = wide3_along(now->motion, now->normal, -now->opening);
    Wide tangent = wide_clamp(-gap * column_load(&pass->contacts, CONTACT_FRICTION, line) / (wide3_length(slip) + TINY),
                              wide_zero(), wide_all(1));
    return wide3_scale(wide3_along(wide3_scale(now->normal, gap), slip, tangent), -1 / (now->give + TINY));
}

/* Its overlap at the start of the step, as far as both of its features remember a load. */
WIDE_INLINE Wide preload_of(PairKind kind, const Pass *pass, int64_t line, const Measured *now) {
    const Columns *contacts = &pass->contacts;
    Wide known = column_load(contacts, CONTACT_PRELOAD, line), of_feature[2] = {wide_zero(), wide_zero()};
    if (!mask_any(mask_and(mask_first(contacts->count - line), wide_less(known, wide_zero())))) return known;
    for (int k = 0; k < 4; k++) {
        Wide *sum = &of_feature[k >= pair_first_corners(kind)];
        *sum = wide_fma(wide_abs(now->weights.of[k]),
                        wide_gather(pass->preload, wide_int_load(columns_int(contacts, k, line))), *sum);
    }
    Wide found = wide_clamp(-column_load(contacts, CONTACT_GAP, line), wide_zero(),
                            PRELOAD_MARGIN * wide_min(of_feature[0], of_feature[1]));
    known = wide_select(wide_less(known, wide_zero()), found, known);
    wide_store(columns_float(contacts, CONTACT_PRELOAD, line), known);
    return known;
}

/* Passes that push all contacts at once overshoot at some, which would bounce the layers apart. So a contact that has
 * opened may take back its last push. Returns the gap to undo. */
WIDE_INLINE Wide gap_with_rebound(const Pass *pass, int64_t line, Wide gap) {
    Wide pushed = column_load(&pass->contacts, CONTACT_PUSHED, line);
    gap = wide_min(gap, pushed);
    wide_store(columns_float(&pass->contacts, CONTACT_PUSHED, line),
               wide_select(wide_less(gap, wide_zero()), -gap, pushed - gap));
    return gap;
}

WIDE_INLINE WideMask separate(const Pass *pass, int64_t line, const Measured *now, Wide start_gap, Wide3 *change) {
    Wide target = column_load(&pass->contacts, CONTACT_TARGET, line);
    Wide borne = wide_clamp(column_load(&pass->contacts, CONTACT_PRELOAD, line), wide_zero(), DEEPEST_PRELOAD * target);
    Wide overlap = -(start_gap + now->opening) - SLOP * target - borne;
    Wide share = wide_select(wide_less(wide_zero(), borne), wide_all(GENTLE_SHARE),
                             column_load(&pass->contacts, CONTACT_OPENED_SHARE, line));
    Wide wider = wide_or_zero(wide_at_most(wide_all(1), share),
                              wide_clamp(overlap - DEEP * target, wide_zero(), OVERSHOOT * target));
    Wide push = wide_max(share, wide_abs(stacking_of(pass, line, now->normal)) *
                                    column_load(&pass->contacts, CONTACT_OPENED_SHARE, line)) *
                    overlap +
                wider;
    *change = wide3_scale(now->normal, wide_min(push, LONGEST_PUSH * target) / (now->give + TINY));
    return wide_less(SLOP * target, overlap);
}

WIDE_INLINE void respond(PairKind kind, Relaxation what, const Pass *pass, int64_t line, Measured *now) {
    WideMask live = mask_and(mask_first(pass->contacts.count - line), wide_less(wide_zero(), now->give));
    Wide start_gap = column_load(&pass->contacts, CONTACT_GAP, line),
         gap = wide_max(start_gap, wide_all(pass->least_gap)) + now->opening;
    if (what == RELAX_IMPACT) {
        now->active = impact(pass, line, now, live, gap, &now->change);
    } else if (what == RELAX_SEPARATE) {
        now->active = mask_and(live, separate(pass, line, now, start_gap, &now->change));
    } else if (what == RELAX_WEIGH) {
        now->active = mask_and(live, wide_less(gap, preload_of(kind, pass, line, now)));
        now->change = (Wide3){-gap, -(start_gap + now->opening), wide_zero()};
    } else if (what == RELAX_BEAR) {
        Wide shallow = pass->tolerance * column_load(&pass->contacts, CONTACT_THIN, line),
             preload = preload_of(kind, pass, line, now);
        gap += shallow - PRELOAD_SHARE * preload;
        now->active = mask_and(live, mask_and(wide_less(shallow, preload), wide_less(gap, wide_zero())));
        now->change = support(pass, line, now, gap);
    } else if (what == RELAX_SUPPORT) {
        gap = gap_with_rebound(pass, line, gap - PRELOAD_SHARE * preload_of(kind, pass, line, now));
        now->active = mask_and(live, wide_less(tolerance_of(pass, line), wide_abs(gap)));
        now->change = support(pass, line, now, gap);
    } else {
        now->active = mask_and(live, wide_less(gap, -tolerance_of(pass, line)));
        now->change = wide3_zero();
    }
}

WIDE_INLINE unsigned relax(PairKind kind, Relaxation what, Pass pass) {
    Measured staged[STAGED_VECTORS];
    unsigned any = 0;
    for (int64_t first = 0; first < pass.contacts.count; first += STAGED_LANES) {
        int64_t end = MIN(first + STAGED_LANES, pass.contacts.count);
        EACH_STAGED (now, staged, line, first, end) measure(kind, what, &pass, line, now);
        EACH_STAGED (now, staged, line, first, end) respond(kind, what, &pass, line, now);
        EACH_STAGED (now, staged, line, first, end) {
            if (mask_any(now->active)) scatter(kind, what, &pass, line, now);
            any |= mask_bits(now->active);
        }
    }
    return any;
}

WIDE_INLINE bool relax_kind(PairKind kind, Relaxation what, Pass pass) {
    return kind == PAIR_EDGE_EDGE ? relax(PAIR_EDGE_EDGE, what, pass) : relax(PAIR_VERTEX_TRIANGLE, what, pass);
}

bool WIDE_NAME(contacts_relax)(RowSums sums, Columns *contacts, const Row *move, PairKind kind, ContactPass asked) {
    if (!contacts->count) return false;
    for (int k = 0; k < 4; k++) {
        CLEAR(columns_int(contacts, k, contacts->count), BATCH);
        CLEAR(columns_int(contacts, CONTACT_OFFSET + k, contacts->count), BATCH);
    }
    Relaxation what = asked.what;
    bool springs_apart = !asked.inelastic && (what == RELAX_IMPACT || what == RELAX_COUNT);
    Pass pass = {*contacts, move, sums.items, asked.preload, asked.up, asked.tolerance, springs_apart ? -INFINITY : 0};
    if (what == RELAX_SUPPORT) return relax_kind(kind, RELAX_SUPPORT, pass);
    if (what == RELAX_BEAR) return relax_kind(kind, RELAX_BEAR, pass);
    if (what == RELAX_WEIGH) return relax_kind(kind, RELAX_WEIGH, pass);
    if (what == RELAX_IMPACT) return relax_kind(kind, RELAX_IMPACT, pass);
    return what == RELAX_COUNT ? relax_kind(kind, RELAX_COUNT, pass) : relax_kind(kind, RELAX_SEPARATE, pass);
}
