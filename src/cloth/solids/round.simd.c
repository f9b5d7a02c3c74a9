#include "cloth/solids/round.h"

#include "cloth/solids/faces_wide.h"

/* Where the path enters the ball, or else passes it most closely. So the plane there stops a vertex that would go
 * through, and leaves one alone that would go by. */
WIDE_INLINE Wide3 ball_normal(Wide3 from, Wide3 move, Wide radius) {
    Wide squared = wide_max(wide3_dot(move, move), wide_all(1e-20f)), toward = wide3_dot(from, move);
    Wide beyond = wide_fma(-radius, radius, wide3_dot(from, from));
    Wide root = wide_sqrt(wide_max(wide_fma(toward, toward, -(squared * beyond)), wide_zero()));
    Wide3 met = wide3_along(from, move, wide_clamp(-(toward + root) / squared, wide_zero(), wide_all(1)));
    met.y = met.y + wide_all(1e-15f); /* the very centre has a normal too */
    return wide3_scale(met, wide_all(1) / wide3_length(met));
}

/* Stores the offer where it is tighter, and returns what is left over for the next slot. */
WIDE_INLINE WidePlanes keep_tighter(PlaneLanes *slot, int at, WidePlanes offer, Wide3 move) {
    WidePlanes owned = planes_load(slot, at);
    WideMask tighter = wide_less(room_left(offer, move), room_left(owned, move));
    planes_store(slot, at, planes_select(tighter, offer, owned));
    return planes_select(tighter, owned, offer);
}

void WIDE_NAME(round_offer_planes)(const RoundWall *wall, const SolidQuery *query) {
    bool is_ball = vec_dot(wall->normal, wall->normal) == 0;
    Wide3 centre = wide3_all(wall->centre);
    Wide3 centre_travel = wide3_all(affine_point(&wall->travel, wall->centre));
    for (int32_t first = 0; first < query->rows.end; first += WIDE_LANES) {
        WideRow from = wide_load_rows(query->from + first);
        Wide3 move = wide3_of(wide_load_rows(query->rows.move + first)), apart = wide3_sub(wide3_of(from), centre);
        Wide radius = wide_all((float)wall->radius) + from.w;
        Wide3 normal = is_ball ? ball_normal(apart, wide3_sub(move, centre_travel), radius) : wide3_all(wall->normal);
        Wide3 surface = wide3_mapped(&wall->travel, is_ball ? wide3_along(centre, normal, wide_all((float)wall->radius))
                                                            : wide3_of(from));
        /* The gap is such that the plane is where it should be at the end of the step. */
        Wide gap = wide3_dot(normal, wide3_add(apart, wide3_sub(surface, centre_travel))) - radius;
        WidePlanes offer = {normal, surface, gap, wide_all((float)wall->friction)};
        Wide margin = wide_fma(from.w, wide_all(2), wide_all((float)wall->margin));
        WideMask near = mask_and(rows_hold(&query->rows, first), wide_less(room_left(offer, move), margin));
        if (!mask_any(near)) continue;
        offer.gap = wide_select(near, gap, wide_all(2 * NO_PLANE));
        PlaneLanes *slots = query->rows.batches[first / BATCH].planes;
        offer = keep_tighter(&slots[0], first % BATCH, offer, move);
        if (mask_any(wide_less(offer.gap, wide_all(NO_PLANE)))) keep_tighter(&slots[1], first % BATCH, offer, move);
    }
}
