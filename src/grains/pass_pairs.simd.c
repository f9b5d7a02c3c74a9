/* Contacts between two beads. */
#include "grains/contact_wide.h"

#define IMPACT_FRICTION 0.15F

/* A vector of pairs on its way through the stages. */
typedef struct {
    Contact contact;
    Wide share_a; /* of the change that falls to the first bead */
    Wide lever_a; /* its share of the two radii */
    Wide fewest_contacts;
    Wide beyond; /* the gap in contact distances */
    Loading loading;
} Staged;

/* What is known when a loop is compiled. */
typedef struct {
    bool spins, plain;
} Variant;

/* Where beads do not spin, friction is scaled to what it would hold if they did: nothing of a bead with two contacts,
 * which would roll away, half with three, all of one that is wedged, and a little in any impact. Without this, beads
 * stand in towers. */
WIDE_INLINE Wide friction_share(const Pass *pass, const Staged *pairs) {
    Wide wedged = wide_clamp(wide_fma(pairs->fewest_contacts, wide_all(0.5F), wide_all(-1)), wide_zero(), wide_all(1));
    Wide impact = pairs->contact.parting * wide_all(-0.3F / pass->easing_speed);
    return wide_max(wedged, wide_min(impact, wide_all(IMPACT_FRICTION)));
}

WIDE_INLINE void measure(const Pass *pass, const int32_t *a, const int32_t *b, Variant variant, Staged *pairs) {
    Spacing spacing = spacing_of(pass, a, b);
    Wide3 apart = spacing.apart;
    Wide reach = spacing.reach;
    apart.y = apart.y + wide_all(0x1p-10F); /* so that beads on one spot have a way to part */
    Wide distance = wide3_length(apart);
    pairs->contact.normal = wide3_scale(apart, wide_all(1) / distance);
    pairs->contact.gap = (distance - reach) * wide_all(pass->quantum_speed);
    if (!variant.plain) pairs->beyond = (distance - reach) / reach;
    if (variant.spins && !pass->alike) pairs->lever_a = spacing.radius_a / reach;
}

WIDE_INLINE void weigh(const Pass *pass, const WideRows *one, const WideRows *other, bool spins, Staged *pairs) {
    Wide count_a = spins ? one->second.w : contact_count_of(one->first.w);
    Wide count_b = spins ? other->second.w : contact_count_of(other->first.w);
    pairs->fewest_contacts = wide_min(count_a, count_b);
    if (pass->alike) {
        pairs->contact.share = wide_all(2) / (count_a + count_b);
        return;
    }
    Wide inverse_a = inverse_mass_of(one->first.w), inverse_b = inverse_mass_of(other->first.w),
         both = inverse_a + inverse_b;
    pairs->contact.share = both / wide_fma(count_a, inverse_a, count_b * inverse_b);
    pairs->share_a = inverse_a / both;
}

/* Rolling is the difference of the angular velocities times the radius r_a r_b / (r_a + r_b). */
WIDE_INLINE void add_spins(Wide3 spin_a, Wide3 spin_b, Staged *pairs) {
    Contact *contact = &pairs->contact;
    add_spin(contact, wide3_add(spin_a, spin_b));
    Wide lever_a = pairs->lever_a, lever_b = wide_all(1) - lever_a;
    Wide yield = wide_fma(pairs->share_a, lever_b * lever_b, (wide_all(1) - pairs->share_a) * lever_a * lever_a);
    contact->roll = wide3_scale(wide3_along(wide3_scale(spin_b, lever_a), spin_a, -lever_b), wide_all(0.5F) / yield);
}

WIDE_INLINE void compare_alike_with_spin(const Pass *pass, const int32_t *a, const int32_t *b, Staged *pairs) {
    TwinsCompared motions = twins_compare(pass->motions, a, b, TWO_ROWS);
    set_velocity(&pairs->contact, motions.first);
    add_spin(&pairs->contact, wide3_of(motions.second_sum));
    pairs->contact.roll = motions.second;
    pairs->contact.share = wide_all(2) / motions.second_sum.w;
}

WIDE_INLINE void compare_motions(const Pass *pass, const int32_t *a, const int32_t *b, bool spins, Staged *pairs) {
    if (spins && pass->alike) {
        compare_alike_with_spin(pass, a, b, pairs);
        return;
    }
    WideRows one, other;
    if (spins) {
        one = twins_gather(pass->motions, a, TWO_ROWS);
        other = twins_gather(pass->motions, b, TWO_ROWS);
    } else {
        one.first = wide_gather_spaced(pass->motions, a, ONE_ROW);
        other.first = wide_gather_spaced(pass->motions, b, ONE_ROW);
    }
    set_velocity(&pairs->contact, wide3_sub(wide3_of(other.first), wide3_of(one.first)));
    weigh(pass, &one, &other, spins, pairs);
    if (spins) add_spins(wide3_of(one.second), wide3_of(other.second), pairs);
}

typedef struct {
    Law law;
    Wide pull, falloff;
} PairLaws;

WIDE_INLINE PairLaws laws_of(const Pass *pass, const int32_t *laws) {
    Wide threshold = wide_all(pass->bounce_threshold);
    const PairLaw *only = pass->laws;
    if (!laws)
        return (PairLaws){.law = {wide_all(only->friction), wide_all(only->rolling), wide_zero(), threshold,
                                  wide_all(only->stiffness), 2 / SPIN_GAIN}};
    WideRows rows = wide_gather_both(pass->laws, (const Row *)pass->laws + 1, laws, sizeof(Row));
    return (PairLaws){{rows.first.x, rows.second.z, rows.first.y, threshold, rows.first.z, 2 / SPIN_GAIN},
                      rows.first.w,
                      rows.second.x};
}

/* The fewer contacts two equal beads have, the stiffer each may be; `share` is one over their mean count. A pile has
 * about five for each bead, so this saves it a seventh of the passes. */
WIDE_INLINE Wide spring_of(const Pass *pass, Wide share) {
    if (!pass->alike) return wide_all(SPRING);
    const float gain = 12 * (LOOSE_SPRING - SPRING);
    return wide_min(wide_fma(share, wide_all(gain), wide_all(SPRING - gain / 12)), wide_all(LOOSE_SPRING));
}

WIDE_INLINE void press(const Pass *pass, PairBatch *batch, int lane, const int32_t *laws, Variant variant,
                       Staged *pairs) {
    PairLaws between = laws_of(pass, variant.plain ? NULL : laws);
    between.law.stiffness = between.law.stiffness * spring_of(pass, pairs->contact.share);
    if (!variant.spins) between.law.friction = friction_share(pass, pairs) * between.law.friction;
    if (pass->impacts) {
        Wide of_a = impacts_of(pass, wide_int_load(batch->a + lane) / BEAD_STRIDE);
        Wide of_b = impacts_of(pass, wide_int_load(batch->b + lane) / BEAD_STRIDE);
        pairs->contact.impacts = wide_fma(pass->alike ? wide_all(0.5F) : pairs->share_a, of_a - of_b, of_b);
    }
    load_contact(pass, &pairs->contact, &between.law, &batch->cached, lane, variant.spins, &pairs->loading);
    if (variant.plain) return;
    Wide nearness = wide_clamp(wide_all(1) - pairs->beyond * between.falloff, wide_zero(), wide_all(1));
    pairs->loading.push = wide_fma(between.pull * nearness, wide_all(-pass->seconds), pairs->loading.push);
}

WIDE_INLINE void kick_alike(const Pass *pass, const int32_t *a, const int32_t *b, const Response *half, Wide near) {
    const Kick reversed = {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0};
    Kick kicks[WIDE_LANES];
    wide_store_rows(kicks, kick_row(half->change, near));
#pragma GCC unroll 16
    for (int lane = 0; lane < WIDE_LANES; lane++) {
        *kick_at(pass, a[lane], ONE_ROW) += (kicks[lane] ^ reversed) - reversed;
        *kick_at(pass, b[lane], ONE_ROW) += kicks[lane];
    }
}

/* The first bead loses the change of velocity that the second gains, so that is transposed once. */
WIDE_INLINE void kick_alike_with_spin(const Pass *pass, const int32_t *a, const int32_t *b, const Response *half,
                                      Wide near) {
    WideRow change = wide_transposed(kick_row(half->change, wide_zero()));
    Wide3 roll = wide3_scale(half->roll, wide_all(SPIN_GAIN / 2));
    WideRow lost = kick_row(wide3_along(roll, half->torque, wide_all(-SPIN_GAIN)), wide_of_bits(-wide_bits(near)));
    twins_scatter_parts(pass->kicks, a, TWO_ROWS, (WideRows){change, wide_transposed(lost)}, TWINS_SUBTRACT);
    WideRow gained = kick_row(wide3_along(roll, half->torque, wide_all(SPIN_GAIN)), near);
    twins_scatter_parts(pass->kicks, b, TWO_ROWS, (WideRows){change, wide_transposed(gained)}, TWINS_ADD);
}

WIDE_INLINE void kick_both(const Pass *pass, PairBatch *batch, int lane, bool spins, const Staged *pairs) {
    const int32_t *a = batch->a + lane, *b = batch->b + lane;
    float scale = (pass->alike ? 0.5F : 1) / KICK_UNIT;
    Response response = respond(&pairs->loading, pairs->contact.normal, scale, &batch->cached, lane, spins);
    Wide near = pairs->loading.near;
    if (spins && pass->alike) {
        kick_alike_with_spin(pass, a, b, &response, near);
    } else if (spins) {
        Wide lever_a = pairs->lever_a;
        Wide3 turn_a = wide3_along(response.torque, response.roll, lever_a - wide_all(1));
        Wide3 turn_b = wide3_along(response.torque, response.roll, lever_a);
        kick(pass, a, TWO_ROWS, response.change, -pairs->share_a, &turn_a, near);
        kick(pass, b, TWO_ROWS, response.change, wide_all(1) - pairs->share_a, &turn_b, near);
    } else if (pass->alike) {
        kick_alike(pass, a, b, &response, near);
    } else {
        kick(pass, a, ONE_ROW, response.change, -pairs->share_a, NULL, near);
        kick(pass, b, ONE_ROW, response.change, wide_all(1) - pairs->share_a, NULL, near);
    }
}

enum { STAGED_BATCHES = 4, FETCHED_AHEAD = 8 };

/* A line of places, and the other rows of the same beads. */
enum { FETCHED_BEADS = 4 };

WIDE_INLINE void fetch_beads(const Pass *pass, Upcoming *upcoming, bool spins) {
    if (upcoming->first >= upcoming->end) return;
    const int64_t rows = spins ? 2 : 1;
    wide_fetch((const char *)(pass->places + upcoming->first), FETCHED_BEADS * sizeof(Row));
    wide_fetch((const char *)(pass->motions + rows * upcoming->first), (size_t)rows * FETCHED_BEADS * sizeof(Row));
    wide_fetch((const char *)(pass->kicks + rows * upcoming->first), (size_t)rows * FETCHED_BEADS * sizeof(Row));
    upcoming->first += FETCHED_BEADS;
}

/* The stages skip through the batches in a way that the processor does not foresee. */
WIDE_INLINE void fetch_batch(const PairBatch *batch, int lane, bool spins) {
    const size_t share = (spins ? sizeof *batch : offsetof(PairBatch, cached.roll)) / BATCH;
    wide_fetch((const char *)batch + (size_t)lane * share, WIDE_LANES * share);
}

WIDE_INLINE void push_staged(const Pass *pass, PairBatch *batches, int64_t left, const int32_t *laws,
                             Upcoming *upcoming, Variant variant) {
    Staged staged[STAGED_BATCHES * BATCH / WIDE_LANES];
    PairBatch *end = batches + MIN(left, STAGED_BATCHES);
    EACH_STAGED_OF (pairs, staged, batch, lane, batches, end) {
        if (!lane) fetch_beads(pass, upcoming, variant.spins);
        measure(pass, batch->a + lane, batch->b + lane, variant, pairs);
    }
    // NOLINTBEGIN(clang-analyzer-core.*): it lets these loops run where the same one above did not
    EACH_STAGED_OF (pairs, staged, batch, lane, batches, end) {
        if (!lane) fetch_beads(pass, upcoming, variant.spins);
        compare_motions(pass, batch->a + lane, batch->b + lane, variant.spins, pairs);
    }
    EACH_STAGED_OF (pairs, staged, batch, lane, batches, end) {
        if (batch - batches + FETCHED_AHEAD < left) fetch_batch(batch + FETCHED_AHEAD, lane, variant.spins);
        press(pass, batch, lane, variant.plain ? NULL : laws + (pairs - staged) * WIDE_LANES, variant, pairs);
    }
    EACH_STAGED_OF (pairs, staged, batch, lane, batches, end) {
        if (!lane) fetch_beads(pass, upcoming, variant.spins);
        kick_both(pass, batch, lane, variant.spins, pairs);
    }
    // NOLINTEND(clang-analyzer-core.*)
}

WIDE_INLINE void push_all(Pass pass, PairBatch *batches, const int32_t *laws, int64_t batch_count, Upcoming upcoming,
                          Variant variant) {
    for (int64_t i = 0; i < MIN(batch_count, FETCHED_AHEAD); i++)
        wide_fetch((const char *)&batches[i], sizeof *batches);
    for (int64_t i = 0; i < batch_count; i += STAGED_BATCHES)
        push_staged(&pass, batches + i, batch_count - i, variant.plain ? NULL : laws + i * BATCH, &upcoming, variant);
}

/* The commonest case is compiled by itself, with its flags as constants. */
WIDE_INLINE void push_variant(const Pass *shared, PairBatch *batches, const int32_t *laws, int64_t batch_count,
                              Upcoming upcoming, bool spins) {
    Pass pass = *shared;
    if (laws) {
        push_all(pass, batches, laws, batch_count, upcoming, (Variant){.spins = spins});
    } else if (pass.alike && !pass.impacts) {
        const PairLaw law = *pass.laws;
        pass.laws = &law;
        pass.alike = true;
        pass.impacts = NULL;
        push_all(pass, batches, NULL, batch_count, upcoming, (Variant){spins, .plain = true});
    } else {
        push_all(pass, batches, NULL, batch_count, upcoming, (Variant){spins, .plain = true});
    }
}

void WIDE_NAME(pass_push_pairs)(const Pass *pass, PairBatch *batches, const int32_t *laws, int64_t batch_count,
                                Upcoming upcoming) {
    if (pass->spins)
        push_variant(pass, batches, laws, batch_count, upcoming, true);
    else
        push_variant(pass, batches, laws, batch_count, upcoming, false);
}

void WIDE_NAME(pass_weigh_pairs)(const Pass *shared, const PairBatch *batches, const int32_t *laws,
                                 int64_t batch_count) {
    const Pass pass = *shared;
    int unit = pass.spins ? TWO_ROWS : ONE_ROW;
    for (int64_t i = 0; i < batch_count; i++) {
        for (int lane = 0; lane < BATCH; lane += WIDE_LANES) {
            const int32_t *a = batches[i].a + lane, *b = batches[i].b + lane;
            Staged pairs;
            measure(&pass, a, b, (Variant){.plain = true}, &pairs);
            set_velocity(&pairs.contact, wide3_sub(wide3_of(wide_gather_spaced(pass.motions, b, unit)),
                                                   wide3_of(wide_gather_spaced(pass.motions, a, unit))));
            Law law = laws_of(&pass, laws ? laws + i * BATCH + lane : NULL).law;
            WideInt weight = impact_weight(&pass, &pairs.contact, &law,
                                           spared_overlap(&pass, &pairs.contact, batches[i].cached.eased + lane));
            add_impacts(&pass, a, BEAD_STRIDE, weight, pairs.contact.normal);
            add_impacts(&pass, b, BEAD_STRIDE, weight, pairs.contact.normal);
        }
    }
}
