/* The angle between the two triangles at each edge of a tile. */
#include "cloth/constraints/bend_wide.h"

/* A triangle that is crushed has short levers, and would be too stiff for the schedule. So an element softens once the
 * square of its area or a neighbour's is under this share of what it is at rest. */
static const float CRUSHED = 0.7f;

/* A triangle beside an edge. */
typedef struct {
    Wide3 normal;
    Wide size; /* the normal's length */
    Wide kept; /* the share of its stiffness */
} Flap;

WIDE_INLINE Flap flap_of(Wide3 normal, Wide normal2, Wide inverse_area2) {
    float square_millimetres = MILLIMETRES * MILLIMETRES;
    Wide kept = normal2 * inverse_area2 * (1 / (4 * CRUSHED * square_millimetres * square_millimetres));
    return (Flap){normal, wide_sqrt(normal2),
                  wide_select(wide_less(wide_zero(), inverse_area2), wide_min(kept, wide_all(1)), wide_all(1))};
}

WIDE_INLINE Flap flap_select(WideMask mask, Flap yes, Flap no) {
    return (Flap){wide3_select(mask, yes.normal, no.normal), wide_select(mask, yes.size, no.size),
                  wide_select(mask, yes.kept, no.kept)};
}

WIDE_INLINE void keep_flap(Flap *to, Flap flap) {
    wide3_set(&to->normal, flap.normal);
    to->size = flap.size;
    to->kept = flap.kept;
}

/* To within 0.1 %, from the tangent of half of it, or of half of what it lacks of a half turn. The cosine and the sine
 * come multiplied by `norm`, but rounding can leave them far above that where a triangle has no area. */
WIDE_INLINE Wide angle_of(Wide cosine, Wide sine, Wide norm) {
    Wide t = sine / wide_max(norm + wide_abs(cosine), wide_abs(sine)), t2 = t * t;
    Wide acute = t * wide_fma(t2, wide_fma(t2, wide_fma(t2, wide_all(-0.0844f), wide_all(0.3076f)), wide_all(-0.6524f)),
                              wide_all(2));
    Wide half_turn = wide_of_bits((wide_bits(sine) & 0x80000000U) | wide_bits(wide_all(3.1416f)));
    return wide_select(wide_less(cosine, wide_zero()), half_turn - acute, acute);
}

WIDE_INLINE Wide edge_length(Wide3 along) { return wide_sqrt(blurred_square(along, wide_all(1e-12f))); }

/* From the angle at rest. `arm` leads from the edge to the far corner of the second flap. */
WIDE_INLINE Wide angle_between(Flap first, Flap second, Wide3 arm, Wide length, const float (*rest)[BATCH], int at) {
    Wide cosine = wide3_dot(first.normal, second.normal), sine = length * wide3_dot(first.normal, arm);
    Wide rest_cos = wide_load(rest[0] + at), rest_sin = wide_load(rest[1] + at);
    return angle_of(wide_fma(cosine, rest_cos, sine * rest_sin), wide_fma(sine, rest_cos, -(cosine * rest_sin)),
                    first.size * second.size);
}

WIDE_INLINE void measure_edge(const MaterialSolve *solve, const LatticeTile *tile, SiteEdge edge, int at, Flap first,
                              Flap second, Wide3 along, Wide3 arm) {
    Wide length = edge_length(along);
    wide_store(solve->sites->angles.items[edge.site].edge[edge.side] + at,
               angle_between(first, second, arm, length, tile->bending[edge.site].rest[edge.side], at));
    wide_store(solve->sites->kept.items[edge.site].edge[edge.side] + at, wide_min(first.kept, second.kept));
    wide_store(solve->sites->turning.items[edge.site].edge[edge.side] + at, length);
}

/* The halves that a sweep has passed, and whose other neighbours are still to come. */
typedef struct {
    Flap above[LATTICE_WIDTH], before;
} Passed;

WIDE_INLINE void measure_cell(const MaterialSolve *solve, const LatticeTile *tile, int32_t site, int at,
                              Passed *passed) {
    Halves now;
    measure_halves(solve, tile, site, at, &now);
    const HalfBatch *material = tile->bending[site].half;
    Flap upper = flap_of(now.normal[0], now.normal2[0], wide_load(material[0].inverse_area2 + at)),
         lower = flap_of(now.normal[1], now.normal2[1], wide_load(material[1].inverse_area2 + at));
    Flap *above = &passed->above[(uint32_t)site % LATTICE_WIDTH];
    Wide3 diagonal =
        wide3_select(now.rising, wide3_sub(now.level[0], now.upright[0]), wide3_add(now.level[0], now.upright[0]));
    measure_edge(solve, tile, (SiteEdge){site, LEVEL}, at, *above, upper, now.level[0], now.upright[0]);
    measure_edge(solve, tile, (SiteEdge){site, UPRIGHT}, at, passed->before, flap_select(now.rising, upper, lower),
                 now.left, wide3_select(now.rising, now.level[0], now.level[1]));
    measure_edge(solve, tile, (SiteEdge){site, SLANT}, at, upper, lower, diagonal, now.upright[1]);
    keep_flap(above, lower);
    keep_flap(&passed->before, flap_select(now.rising, lower, upper));
}

WIDE_INLINE void measure_cuts(const MaterialSolve *solve, const CutBatch *batch, int at) {
    const FixedRow *rows = solve->scratch.bend_at.items;
    WideRow from = wide_gather_at(rows, batch->offset[0] + at);
    Wide3 reach[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        reach[k] = wide3_scale(units_between(wide_gather_at(rows, batch->offset[1 + k] + at), from),
                               millimetres_per_unit(solve));
    const Wide3 normal[2] = {wide3_cross(reach[0], reach[1]), wide3_cross(reach[2], reach[0])};
    Flap flap[2];
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++)
        flap[k] = flap_of(normal[k], squared_normal(normal[k]), wide_load(batch->inverse_area2[k] + at));
    Wide angle = angle_between(flap[0], flap[1], reach[2], edge_length(reach[0]), batch->rest, at);
    _Alignas(64) float angles[2][WIDE_LANES], kept[WIDE_LANES];
    wide_store(angles[0], angle);
    wide_store(angles[1], angle * wide_load(batch->sign + at));
    wide_store(kept, wide_min(flap[0].kept, flap[1].kept));
    float *all_angles = solve->sites->angles.items->edge[0], *all_kept = solve->sites->kept.items->edge[0];
    for (int lane = 0; lane < WIDE_LANES; lane++)
#pragma GCC unroll 2
        for (int k = 0; k < 2; k++) {
            all_angles[batch->place[k][at + lane]] = angles[k][lane];
            all_kept[batch->place[k][at + lane]] = kept[lane];
        }
}

void WIDE_NAME(bend_measure)(const MaterialSolve *shared, const LatticeTile *tile) {
    const MaterialSolve solve = *shared;
    Passed passed[BATCH / WIDE_LANES];
    Flap none = flap_of(wide3_zero(), wide_all(1), wide_zero());
    for (int k = 0; k < BATCH / WIDE_LANES; k++) {
        passed[k].before = none;
        for (int site = 0; site < LATTICE_WIDTH; site++) passed[k].above[site] = none;
    }
    for (int32_t site = 0; site < tile->length; site++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) measure_cell(&solve, tile, site, at, &passed[at / WIDE_LANES]);
    ARRAY_EACH (batch, tile->cuts)
        for (int at = 0; at < BATCH; at += WIDE_LANES) measure_cuts(&solve, batch, at);
    share_between_lanes(tile, solve.sites->angles.items->edge[0]);
    share_between_lanes(tile, solve.sites->kept.items->edge[0]);
}
