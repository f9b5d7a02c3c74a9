#include "cloth/collision/contacts.h"

#include "cloth/collision/pair_wide.h"

/* Metres. Parts that keep only the least distance get a contact when they are expected to come this close. */
static const float RING_RANGE = 0.002f;
/* An overlap of this share of the target distance is left alone. */
static const float SLOP = 0.01f;
/* The share of an overlap that one pass opens in a fold, or under a load that is not from above. More would keep stiff
 * cloth trembling where it has no room to give. */
static const float GENTLE_SHARE = 0.3f;
/* The same in a crease, which also remembers no load. The triangles themselves may hold it shut, and each push would
 * then give them energy. */
static const float CREASE_SHARE = 0.03f;
/* In a stack, the upper side of an overlap moves this many times further than the lower. */
static const float STACKING_BIAS = 8;
/* A contact pushes by this share of the overlap that it remembers. What it lets go of damps a stack. */
static const float PRELOAD_SHARE = 0.5f;
/* It remembers up to this many times its vertices' preload, which is a mean, and up to this share of its target is then
 * left closed. */
static const float PRELOAD_MARGIN = 2, DEEPEST_PRELOAD = 0.3f;
/* Metres. A preload starts at no more than the first, and at most triples or grows by the second in a step, so that an
 * impact leaves little to bounce on. The third only says that the vertex is supported. */
static const float FIRST_PRELOAD = 3e-6f, PRELOAD_GROWTH = 1e-4f, LEAST_PRELOAD = 1e-9f;
/* A deep overlap that is opened at once is opened a little wider, or the ripples that the push leaves would knock the
 * layers apart. */
static const float DEEP = 0.1f, OVERSHOOT = 0.08f;
/* The most that one pass separates. What an impact left unresolved is for the guard. */
static const float LONGEST_PUSH = 0.35f;
/* Below 1, so that a lone contact between the middles of two features is resolved in one pass. */
static const float FEWEST_MASS_SPLITS = 0.7f;
/* Within the material's passes, which are near their own limit of stability, no contact may overshoot. */
static const float FEWEST_SUPPORTING_SPLITS = 1.2f;

typedef struct {
    Wide3 vector;
    Wide first_w, second_w; /* the weighted w of each feature */
} Weighed;

/* The weighted sum of a pair's rows. It is taken from the first row, so that what all four share cancels exactly. */
WIDE_INLINE Weighed weigh_rows(PairKind kind, const WideRow *rows, const WideWeights *weights) {
    Weighed sum = {wide3_zero(), weights->of[0] * rows[0].w, wide_zero()};
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++) {
        sum.vector = wide3_along(sum.vector, wide3_sub(wide3_of(rows[k]), wide3_of(rows[0])), weights->of[k]);
        if (k < pair_first_corners(kind))
            sum.first_w = wide_fma(weights->of[k], rows[k].w, sum.first_w);
        else
            sum.second_w = wide_fma(-weights->of[k], rows[k].w, sum.second_w);
    }
    return sum;
}

WIDE_INLINE WideWeights weights_of(PairKind kind, const Columns *table, int64_t line) {
    return pair_weights(kind, (WideShares){column_load(table, NEAR_S, line), column_load(table, NEAR_T, line)});
}

WIDE_INLINE bool an_edge_apart(PairKind kind, const Columns *near, int64_t line, const int32_t *slot_of_row,
                               const Topology *topology) {
    int32_t slot[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) slot[k] = slot_of_row[*columns_int(near, k, line)];
    /* Nearly always one turn of the loop, which reads on into the neighbours of other slots or the spare ones. */
    typedef int32_t Eight __attribute__((vector_size(32)));
    Eight found = {0};
#pragma GCC unroll 2
    for (int k = 0; k < pair_first_corners(kind); k++)
        for (int32_t i = topology->first_neighbour[slot[k]], end = topology->first_neighbour[slot[k] + 1]; i < end;
             i += SPARE_NEIGHBOURS) {
            Eight others;
            memcpy(&others, topology->neighbours + i, sizeof others);
            found |= ((others == slot[2]) | (others == slot[3]) | (others == slot[pair_first_corners(kind)])) &
                     ((Eight){0, 1, 2, 3, 4, 5, 6, 7} < end - i);
        }
    uint64_t words[4];
    memcpy(words, &found, sizeof words);
    return words[0] | words[1] | words[2] | words[3];
}

WIDE_INLINE WideMask lanes_an_edge_apart(PairKind kind, const Columns *near, int64_t line, WideMask lanes,
                                         const IslandLayout *layout, const Topology *topology) {
    unsigned found = 0;
    EACH_BIT (lane, mask_bits(lanes))
        found |= (unsigned)an_edge_apart(kind, near, line + lane, layout->slot.items, topology) << lane;
    return mask_from_bits(found);
}

WIDE_INLINE void add_contacts(PairKind kind, Columns near, const IslandLayout *layout, ContactRule rule,
                              Columns *table) {
    Columns contacts = *table;
    for (int64_t line = 0; line < near.count; line += WIDE_LANES) {
        WideRow rows[4];
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) rows[k] = wide_gather_rows(layout->rest.items, columns_int(&near, k, line));
        WideWeights weights = weights_of(kind, &near, line);
        Weighed rest = weigh_rows(kind, rows, &weights);
        WideMask chosen = mask_first(near.count - line);
        Wide target = wide_all(rule.distance), rest_gap = wide3_length(rest.vector),
             distance = column_load(&near, NEAR_DISTANCE, line);
        if (rule.one_garment) {
            target = wide_min(rule.rest_gap_share * rest_gap, target);
            chosen = mask_and(chosen, wide_at_most(wide_all(rule.least_rest_gap), rest_gap));
        }
        chosen = mask_and(chosen, wide_less(distance * rule.distance, target * rule.range));
        if (rule.rings) {
            WideMask ring =
                lanes_an_edge_apart(kind, &near, line, mask_and(chosen, wide_less(rest_gap, wide_all(rule.ring_reach))),
                                    layout, rule.rings);
            target = wide_select(ring, wide_min(target, wide_all(LEAST_DISTANCE)), target);
            chosen = mask_and(chosen, mask_or(mask_not(ring), wide_less(distance, wide_all(RING_RANGE))));
        }
        if (!mask_any(chosen)) continue;
        columns_append_lanes(&contacts, CONTACT_GAP, chosen, &near, line);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            column_append(&contacts, CONTACT_OFFSET + k, chosen,
                          wide_of_bits(wide_int_load(columns_int(&near, k, line)) * OFFSETS_PER_ROW));
        column_append(&contacts, CONTACT_GAP, chosen, column_load(&near, NEAR_START, line) - target);
        column_append(&contacts, CONTACT_TARGET, chosen, target);
        column_append(&contacts, CONTACT_THIN, chosen, wide_all(rule.distance < THIN_CONTACT ? rule.distance : 1e9f));
        column_append(&contacts, CONTACT_FRICTION, chosen,
                      rule.first_friction_share * rest.first_w + (1 - rule.first_friction_share) * rest.second_w);
        wide_store(columns_float(&contacts, CONTACT_LAYER_WEIGHT, contacts.count), wide_all(rule.layer_weight));
        WideMask crease = wide_less(wide_compress(chosen, rest_gap), wide_all(rule.crease_reach));
        wide_store(columns_float(&contacts, CONTACT_PRELOAD, contacts.count),
                   wide_select(crease, wide_zero(), wide_all(-1)));
        wide_store(columns_float(&contacts, CONTACT_PUSHED, contacts.count), wide_zero());
        wide_store(columns_float(&contacts, CONTACT_OPENED_SHARE, contacts.count),
                   wide_select(crease, wide_all(CREASE_SHARE), wide_all(rule.one_garment ? GENTLE_SHARE : 1)));
        for (int column = CONTACT_IMPULSE; column < CONTACT_COLUMNS; column++)
            wide_store(columns_float(&contacts, column, contacts.count), wide_zero());
        contacts.count += mask_count(chosen);
    }
    table->count = contacts.count;
}

void WIDE_NAME(contacts_add)(Columns *contacts, Columns *near, const IslandLayout *layout, PairKind kind,
                             const ContactRule *rule) {
    columns_pad(near, PAIR_COLUMNS);
    columns_reserve(contacts, CONTACT_COLUMNS, near->count);
    if (kind == PAIR_EDGE_EDGE)
        add_contacts(PAIR_EDGE_EDGE, *near, layout, *rule, contacts);
    else
        add_contacts(PAIR_VERTEX_TRIANGLE, *near, layout, *rule, contacts);
}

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

/* Where more contacts pushed than the mass was split for, they are averaged. */
WIDE_INLINE void apply_sums(IslandState *state, RowSums sums, Relaxation what, TouchedBatch touched, int at) {
    VertexBatch *batch = &state->batches.items[touched.batch];
    int64_t row = touched.first_row + at;
    WideRow sum = wide_load_rows(sums.items + row);
    WideMask pushed = wide_int_less(wide_int_all(0), wide_bits(sum.w));
    if (!mask_any(pushed)) return;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) wide_store(&sums.items[row].x + (ptrdiff_t)k * WIDE_LANES, wide_zero());
    WideRow move = wide_load_rows(state->move.items + row);
    Wide mass_splits = wide_max(wide_from_int(wide_bits(sum.w)) / SUM_WEIGHT,
                                wide_all(what == RELAX_SUPPORT ? FEWEST_SUPPORTING_SPLITS : FEWEST_MASS_SPLITS)),
         assumed = wide_load(batch->mass_splits + at);
    if (what != RELAX_COUNT) {
        Wide3 total = {wide_from_int(wide_bits(sum.x)), wide_from_int(wide_bits(sum.y)),
                       wide_from_int(wide_bits(sum.z))};
        Wide3 moved = wide3_along(wide3_of(move), total, FIXED_METRES / wide_max(mass_splits, assumed));
        if (what != RELAX_SUPPORT && what != RELAX_BEAR)
            moved = kept_off_planes(batch, at, STILL_PLANES, moved, wide3_zero(), 1, 1);
        move = wide3_row(wide3_select(pushed, moved, wide3_of(move)), move.w);
    }
    if (what != RELAX_SEPARATE && what != RELAX_BEAR) {
        wide_store(batch->mass_splits + at, wide_select(pushed, mass_splits, assumed));
        move.w = wide_select(pushed, mass_splits * wide_load(batch->inverse_mass + at), move.w);
    }
    wide_store_rows(state->move.items + row, move);
}

void WIDE_NAME(contacts_apply)(IslandState *state, const ContactSet *contacts, RowSums sums, Relaxation what) {
    state->masses_split = true;
    ARRAY_EACH (touched, contacts->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES) apply_sums(state, sums, what, *touched, at);
}

void WIDE_NAME(contacts_split_masses)(IslandState *state, const ContactSet *contacts) {
    if (!state->masses_split) return;
    ARRAY_EACH (touched, contacts->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide mass_splits = wide_load(state->batches.items[touched->batch].mass_splits + at);
            if (!mask_any(mask_not(wide_int_equal(wide_bits(mass_splits), wide_bits(wide_all(1)))))) continue;
            WideRow move = wide_load_rows(state->move.items + touched->first_row + at);
            move.w *= mass_splits;
            wide_store_rows(state->move.items + touched->first_row + at, move);
        }
}

void WIDE_NAME(contacts_remember)(IslandState *state, RowSums sums) {
    ARRAY_EACH (batch, state->batches)
        for (int64_t row = batch->first_row; row < batch->first_row + BATCH; row += WIDE_LANES) {
            WideRow sum = wide_load_rows(sums.items + row);
            Wide weight = wide_from_int(wide_bits(sum.w)),
                 per_weight = SUM_WEIGHT * FIXED_METRES / wide_max(weight, wide_all(SUM_WEIGHT / 100));
            Wide closed = wide_from_int(wide_bits(sum.x)) * per_weight,
                 overlap = wide_from_int(wide_bits(sum.y)) * per_weight;
            Wide before = wide_load(state->preload.items + row);
            Wide preload = before + wide_min(closed, wide_min(2 * before + FIRST_PRELOAD, wide_all(PRELOAD_GROWTH)));
            preload = wide_max(wide_min(preload, overlap), wide_all(LEAST_PRELOAD));
            wide_store(state->preload.items + row, wide_or_zero(wide_less(wide_zero(), weight), preload));
            wide_store_rows(sums.items + row, wide3_row(wide3_zero(), wide_zero()));
        }
}
