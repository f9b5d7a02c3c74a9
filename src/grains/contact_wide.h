/* The law of one contact, a vector of contacts at a time. For *.simd.c files only. */
#pragma once

#include "grains/pass.h"
#include "grains/twins_wide.h"

/* Shares of the relative motion that one pass undoes. Together they stay stable with twelve neighbours. Friction acts
 * 3.5 times as strongly on beads that spin, so theirs is gentler. */
#define SPRING 0.62F
#define LOOSE_SPRING 0.85F /* between equal beads with up to six neighbours */
#define SHEAR_SPRING(spins) ((spins) ? 0.08F : 0.12F)
#define SHEAR_DAMPER(spins) ((spins) ? 0.25F : 0.5F)
#define ROLL_SPRING 0.1F
#define ROLL_DAMPER 0.5F

/* Impacts are weighed in these parts of a metre a second. */
#define IMPACT_SCALE 1024.0F

typedef struct {
    Wide friction, rolling, bounce, threshold;
    Wide stiffness;  /* the share of an overlap that one pass undoes */
    float roll_push; /* the push that would end a roll of 1 */
} Law;

/* The second side as the first sees it. */
typedef struct {
    Wide3 normal;
    Wide3 slip; /* of the surfaces, across the normal */
    Wide3 roll; /* the difference of the spins */
    Wide gap, parting;
    Wide share;   /* of the damping that a lone contact would have */
    Wide impacts; /* the mean of the two sides' sums, weighted by inverse mass */
} Contact;

/* A spring and a damper against a motion, before they give way. */
typedef struct {
    Wide3 push;
    Wide held; /* their limit over the size of the push */
} Resistance;

/* In changes of the relative velocity. */
typedef struct {
    Wide push;
    Wide near; /* the integer 1 where the sides touch or soon will */
    Resistance friction, rolling;
} Loading;

/* In a unit of the caller's choice. */
typedef struct {
    Wide3 change; /* of the relative velocity */
    Wide3 torque; /* of friction, on each side, were it the only one to yield */
    Wide3 roll;   /* the resistance to rolling */
} Response;

WIDE_INLINE Wide inverse_mass_of(Wide packed) {
    return wide_of_bits(wide_bits(packed) & ~(uint32_t)CONTACT_COUNT_MASK);
}
WIDE_INLINE Wide contact_count_of(Wide packed) {
    return wide_from_int(wide_bits(packed) & (uint32_t)CONTACT_COUNT_MASK);
}

WIDE_INLINE Wide3 quanta_between(WideRow from, WideRow to) {
    return (Wide3){wide_from_int(wide_bits(to.x) - wide_bits(from.x)),
                   wide_from_int(wide_bits(to.y) - wide_bits(from.y)),
                   wide_from_int(wide_bits(to.z) - wide_bits(from.z))};
}

/* In quanta. */
typedef struct {
    Wide3 apart;
    Wide radius_a, reach;
} Spacing;

/* Where the radii are known, subtracting first saves a transposition. */
WIDE_INLINE Spacing spacing_of(const Pass *pass, const int32_t *a, const int32_t *b) {
    if (!pass->alike) {
        WideRow place_a = wide_gather_spaced(pass->places, a, ONE_ROW),
                place_b = wide_gather_spaced(pass->places, b, ONE_ROW);
        return (Spacing){quanta_between(place_a, place_b), place_a.w, place_a.w + place_b.w};
    }
    Wide parts[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        parts[k] = wide_of_bits(wide_bits(wide_gather_part(pass->places, b, ONE_ROW, k)) -
                                wide_bits(wide_gather_part(pass->places, a, ONE_ROW, k)));
    WideRow apart = wide_transposed((WideRow){parts[0], parts[1], parts[2], parts[3]});
    return (Spacing){
        {wide_from_int(wide_bits(apart.x)), wide_from_int(wide_bits(apart.y)), wide_from_int(wide_bits(apart.z))},
        wide_all(pass->radius),
        wide_all(2 * pass->radius)};
}

WIDE_INLINE Wide3 velocity_between(const Pass *pass, const int32_t *a, const int32_t *b, int unit) {
    Wide parts[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        parts[k] = wide_gather_part(pass->motions, b, unit, k) - wide_gather_part(pass->motions, a, unit, k);
    return wide3_of(wide_transposed((WideRow){parts[0], parts[1], parts[2], parts[3]}));
}

WIDE_INLINE void set_velocity(Contact *contact, Wide3 velocity) {
    contact->parting = wide3_dot(velocity, contact->normal);
    contact->slip = wide3_along(velocity, contact->normal, -contact->parting);
}

/* The part of the overlap that the spring does not act on. */
WIDE_INLINE Wide spared_overlap(const Pass *pass, const Contact *contact, const float *eased) {
    return wide_max(wide_min(wide_load(eased) - wide_all(pass->easing_speed), -contact->gap), wide_zero());
}

/* The sides meet in this pass, or met in the last and bore no load before. */
WIDE_INLINE WideMask is_striking(const Contact *contact, Wide spared) {
    Wide approach = -contact->parting, earlier_depth = -contact->gap - spared - approach;
    return mask_and(wide_less(contact->gap, approach), wide_less(earlier_depth * wide_all(4), approach));
}

WIDE_INLINE WideMask is_bouncing(const Contact *contact, const Law *law, Wide spared) {
    return mask_and(is_striking(contact, spared),
                    mask_and(wide_less(wide_zero(), law->bounce), wide_less(law->threshold, -contact->parting)));
}

WIDE_INLINE WideMask is_fast(const Pass *pass, const Contact *contact) {
    return wide_less(wide_max(contact->gap, wide_all(pass->fast)), -contact->parting);
}

/* 0 for a contact that is no impact. */
WIDE_INLINE WideInt impact_weight(const Pass *pass, const Contact *contact, const Law *law, Wide spared) {
    WideMask impact = mask_or(is_bouncing(contact, law, spared), is_fast(pass, contact));
    Wide weight = wide_min(wide_fma(contact->parting, wide_all(-IMPACT_SCALE), wide_all(1)), wide_all(0x1p26F));
    return wide_round(wide_or_zero(impact, weight));
}

/* An impact shares a bead with its other impacts alone, by their speeds, so bounce carries whole through a row of
 * touching beads, one bead a pass, and still no impact adds energy. The overlap that this makes is gone a pass later,
 * so the spring leaves it alone. */
WIDE_INLINE void treat_impacts(const Pass *pass, Contact *contact, const Law *law, Wide spared, Wide *closing,
                               Wide *squeeze) {
    Wide weight = wide_from_int(impact_weight(pass, contact, law, spared)), approach = -contact->parting;
    WideMask bounces = is_bouncing(contact, law, spared);
    contact->share =
        wide_select(wide_less(wide_zero(), weight), weight / wide_max(contact->impacts, weight), contact->share);
    *closing = wide_select(bounces, wide_fma(law->bounce, approach, approach), *closing);
    Wide depth = wide_max(-contact->gap - spared - wide_or_zero(bounces, approach), wide_zero());
    /* Soft springs would let a heavy, fast bead drive light ones through each other. */
    *squeeze = wide_max(depth * wide_all(pass->softness), depth - wide_all(pass->fast));
}

/* The damper starts a pass before the sides would touch, so a lone impact ends with no overlap to spring back from. */
WIDE_INLINE Wide normal_push(const Pass *pass, Contact *contact, const Law *law, float *eased) {
    Wide zero = wide_zero(), depth = zero - contact->gap, spared = spared_overlap(pass, contact, eased);
    wide_store(eased, wide_select(wide_less(zero, depth), spared, wide_all(-1)));
    Wide closing = wide_min(depth, zero) - contact->parting, squeeze = wide_max(depth - spared, zero);
    if (pass->impacts) treat_impacts(pass, contact, law, spared, &closing, &squeeze);
    return wide_max(wide_fma(contact->share, closing, law->stiffness * squeeze), zero);
}

WIDE_INLINE Resistance resist(Wide3 spring, Wide3 motion, Wide stiffness, Wide damping, Wide limit, Lanes3 *kept,
                              int lane) {
    spring = wide3_along(spring, motion, -stiffness);
    lanes_store(kept, lane, spring);
    Wide3 push = wide3_along(spring, motion, -damping);
    Wide square = wide_fma(push.z, push.z, wide_fma(push.y, push.y, wide_fma(push.x, push.x, wide_all(1e-24F))));
    return (Resistance){push, limit / wide_sqrt(square)};
}

/* The first half of the law, which ends in divisions. Rolling resistance acts on twisting too, or a bead on a floor
 * would spin about the normal for ever. */
WIDE_INLINE void load_contact(const Pass *pass, Contact *contact, const Law *law, CacheBatch *cached, int lane,
                              bool spins, Loading *loading) {
    Wide push = loading->push = normal_push(pass, contact, law, cached->eased + lane);
    Wide3 spring = lanes_load(&cached->spring, lane);
    spring = wide3_along(spring, contact->normal, -wide3_dot(spring, contact->normal));
    loading->friction =
        resist(spring, contact->slip, wide_all(SHEAR_SPRING(spins) * pass->softness),
               contact->share * wide_all(SHEAR_DAMPER(spins)), law->friction * push, &cached->spring, lane);
    Wide gap_soon = wide_fma(wide_min(contact->parting, wide_zero()), wide_all(2), contact->gap);
    loading->near = wide_or_zero(wide_less(gap_soon, wide_all(pass->easing_speed)), wide_of_bits(wide_int_all(1)));
    if (!spins) return;
    loading->rolling =
        resist(lanes_load(&cached->roll, lane), contact->roll, wide_all(ROLL_SPRING * law->roll_push * pass->softness),
               contact->share * wide_all(ROLL_DAMPER * law->roll_push), law->rolling * push, &cached->roll, lane);
}

WIDE_INLINE Wide3 give_way(Resistance resistance, Wide scale, Lanes3 *kept, int lane) {
    Wide held = wide_min(resistance.held, wide_all(1));
    lanes_store(kept, lane, wide3_scale(lanes_load(kept, lane), held));
    return wide3_scale(resistance.push, held * scale);
}

/* The second half: the springs give way at their limits. The response comes multiplied by `scale`. */
WIDE_INLINE Response respond(const Loading *loading, Wide3 normal, float scale, CacheBatch *cached, int lane,
                             bool spins) {
    Wide3 friction = give_way(loading->friction, wide_all(scale), &cached->spring, lane);
    Response response = {.change = wide3_along(friction, normal, loading->push * wide_all(scale))};
    if (!spins) return response;
    response.torque = wide3_cross(friction, normal);
    response.roll = give_way(loading->rolling, wide_all(scale), &cached->roll, lane);
    return response;
}

/* Adds the slip that a spin makes. */
WIDE_INLINE void add_spin(Contact *contact, Wide3 spin) {
    Wide3 n = contact->normal, slip = contact->slip;
    contact->slip = (Wide3){wide_fma(n.y, spin.z, wide_fma(-n.z, spin.y, slip.x)),
                            wide_fma(n.z, spin.x, wide_fma(-n.x, spin.z, slip.y)),
                            wide_fma(n.x, spin.y, wide_fma(-n.y, spin.x, slip.z))};
}

WIDE_INLINE WideRow kick_row(Wide3 change, Wide count) {
    return (WideRow){wide_of_bits(wide_round(change.x)), wide_of_bits(wide_round(change.y)),
                     wide_of_bits(wide_round(change.z)), count};
}

WIDE_INLINE Kick *kick_at(const Pass *pass, int32_t index, int unit) {
    return (Kick *)ROW_AT(pass->kicks, index, unit);
}

/* Adds a share of a change in kick units, and of `turn` to the spin, to each lane's bead. */
WIDE_INLINE void kick(const Pass *pass, const int32_t *beads, int unit, Wide3 whole, Wide share, const Wide3 *turn,
                      Wide near) {
    WideRow change = kick_row(wide3_scale(whole, share), turn ? wide_zero() : near);
    if (turn) {
        WideRow turned = kick_row(wide3_scale(*turn, wide_abs(share) * wide_all(SPIN_GAIN)), near);
        twins_scatter(pass->kicks, beads, unit, (WideRows){change, turned}, TWINS_ADD);
        return;
    }
    Kick kicks[WIDE_LANES];
    wide_store_rows(kicks, change);
#pragma GCC unroll 16
    for (int lane = 0; lane < WIDE_LANES; lane++) *kick_at(pass, beads[lane], unit) += kicks[lane];
}

/* `stride` is that of the beads' numbers. */
WIDE_INLINE void add_impacts(const Pass *pass, const int32_t *beads, int stride, WideInt weight, Wide3 normal) {
    unsigned struck = mask_bits(wide_int_less(wide_int_all(0), weight));
    if (!struck) return;
    Wide3 n = normal, along = wide3_scale(normal, wide_from_int(weight));
    const Wide products[] = {along.x * n.x, along.y * n.y, along.z * n.z, along.x * n.y, along.y * n.z, along.z * n.x};
    int32_t weights[WIDE_LANES], axes[6][WIDE_LANES];
    wide_int_store(weights, weight);
    for (int k = 0; k < 6; k++) wide_int_store(axes[k], wide_round(products[k]));
    EACH_BIT (lane, struck) {
        int32_t bead = beads[lane] / stride;
        pass->impacts[bead] += (uint32_t)weights[lane];
        for (int k = 0; k < 6; k++) pass->impact_axes[bead].sums[k] += axes[k][lane];
    }
}

WIDE_INLINE Wide impacts_of(const Pass *pass, WideInt beads) {
    return wide_from_int(wide_bits(wide_gather(pass->impacts, beads)));
}
