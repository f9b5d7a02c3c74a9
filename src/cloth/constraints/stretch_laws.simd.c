/* The law of stretch and shear. A triangle's stresses follow from the lengths of its warp and weft, and the cosine
 * between them. Those depend on the lengths of its sides alone, so at the start of each step the law is made linear in
 * them. Damping is a spring to the strain at that moment, so it leaves rigid motion alone. */
#include "cloth/constraints/lattice_wide.h"

/* A thread that is crushed below this share of its length pushes less, which keeps its stiffness bounded. */
static const float CRUSHED = 0.9f;
/* Stretch always has this much damping, as a share of its stiffness, where the schedule has room for it. */
static const float LEAST_DAMPING = 0.3f;
/* Seconds. Damping grows with the load that particles put on cloth, which slows its bouncing, but only up to this. */
static const float LOADED_RELAXATION = 0.06f;
/* Cloth that is pushed together by more than this strain buckles, in folds too fine for the mesh. So this share of the
 * excess is let go at each step. Otherwise a coarse mesh would lock, and stretch elsewhere. */
static const float BUCKLING_STRAIN = 0.02f;
static const float BUCKLED_SHARE = 0.9f;
/* Where a pass is long for the mesh, tension could outdo any contact. So a triangle is elastic only while its strain
 * times the squared radians of its vibration in a pass is under this: for cotton on a 5 mm mesh, up to 2 %. */
static const float MOST_TENSION = 10;
/* The least strain up to which cloth is elastic, whatever its stretch limit. */
static const float LEAST_ELASTIC = 0.01f;
/* In another shape than it was made for, a linear law can be too stiff for the schedule. So a cell's is made anew in
 * any pass in which the square of one of its lengths has changed by this share. */
static const float STALE_CHANGE = 0.1f;

enum { LEVEL, UPRIGHT, DIAGONAL, SIDES };

/* A vector of triangles as they are now. Lengths are in the scratch's units. */
typedef struct {
    Wide side[SIDES];
    Wide strain[STRAINS];
    Wide slope[STRAINS][SIDES]; /* of each strain with the length of each side */
} Strains;

/* The tension of each side is `at_zero` plus `stiffness` times the sides' lengths. */
typedef struct {
    Wide at_zero[SIDES], stiffness[SIDES][SIDES];
} TriangleLaw;

/* Half the slopes of the dot product of two threads. */
WIDE_INLINE void product_slopes(const Wide one[2], const Wide other[2], const Wide side[SIDES], Wide slopes[SIDES]) {
    Wide mixed = 0.5f * wide_fma(one[LEVEL], other[UPRIGHT], one[UPRIGHT] * other[LEVEL]);
    slopes[LEVEL] = wide_fma(one[LEVEL], other[LEVEL], -mixed) * side[LEVEL];
    slopes[UPRIGHT] = wide_fma(one[UPRIGHT], other[UPRIGHT], -mixed) * side[UPRIGHT];
    slopes[DIAGONAL] = mixed * side[DIAGONAL];
}

WIDE_INLINE void measure_strains(const StretchLanes *lanes, int at, Wide3 level, Wide3 upright, float per_rest_length,
                                 Strains *now) {
    Wide axis[2][2], inverse[2], across[SIDES];
    Wide3 thread[2];
#pragma GCC unroll 2
    for (int k = WARP; k <= WEFT; k++) {
        axis[k][LEVEL] = wide_load(lanes->axis[k][LEVEL] + at) * per_rest_length;
        axis[k][UPRIGHT] = wide_load(lanes->axis[k][UPRIGHT] + at) * per_rest_length;
        thread[k] = wide3_along(wide3_scale(level, axis[k][LEVEL]), upright, axis[k][UPRIGHT]);
        Wide length = wide3_length(thread[k]);
        now->strain[k] = length - 1;
        inverse[k] = 1 / wide_max(length, wide_all(CRUSHED));
        product_slopes(axis[k], axis[k], now->side, now->slope[k]);
#pragma GCC unroll 3
        for (int side = 0; side < SIDES; side++) now->slope[k][side] *= inverse[k];
    }
    Wide per_both = inverse[WARP] * inverse[WEFT];
    now->strain[SHEAR] = wide3_dot(thread[WARP], thread[WEFT]) * per_both;
    product_slopes(axis[WARP], axis[WEFT], now->side, across);
#pragma GCC unroll 3
    for (int side = 0; side < SIDES; side++) {
        Wide lengthening = wide_fma(now->slope[WARP][side], inverse[WARP], now->slope[WEFT][side] * inverse[WEFT]);
        now->slope[SHEAR][side] = wide_fma(across[side], per_both + per_both, -(now->strain[SHEAR] * lengthening));
    }
}

/* The largest strain of a thread, or that which would give the stiffer thread the stress of the shear. */
WIDE_INLINE Wide worst_strain(const StretchLanes *lanes, int at, const Wide strain[STRAINS]) {
    Wide shear = wide_load(lanes->stiffness[SHEAR] + at);
    Wide stiffest = wide_max(wide_max(wide_load(lanes->stiffness[WARP] + at), wide_load(lanes->stiffness[WEFT] + at)),
                             shear + shear);
    return wide_max(wide_max(wide_abs(strain[WARP]), wide_abs(strain[WEFT])),
                    wide_abs(strain[SHEAR]) * shear / (stiffest + TINY));
}

/* A triangle that a solid or the guard has forced past its limit pulls no harder than at the limit, and leaves the rest
 * to the ropes. At its full stiffness it would whip its neighbours into a worse state than its own. `unloaded` is the
 * largest share of a corner's mass that is its own. */
WIDE_INLINE Gains stretch_gains(const MaterialSolve *solve, const StretchLanes *lanes, int at,
                                const Wide strain[STRAINS], Wide unloaded) {
    Wide relaxation = wide_load(lanes->relaxation + at);
    relaxation = wide_max(relaxation, wide_min(relaxation / unloaded, wide_all(LOADED_RELAXATION)));
    Wide damping = wide_max(relaxation * (2 / solve->step_seconds), wide_all(LEAST_DAMPING));
    Gains gains =
        gains_within(solve->schedule.stretch_frequency2, wide_load(lanes->frequency2 + at) * unloaded, damping);
    if (solve->slack > 0) gains.elastic = wide_min(gains.elastic, gains.total * (1 - solve->slack));
    float pass_seconds = solve->step_seconds / (MATERIAL_PASSES * solve->scale);
    Wide turn2 = wide_load(lanes->frequency2 + at) * gains.elastic * unloaded * (pass_seconds * pass_seconds);
    Wide limit = wide_min(wide_load(lanes->limit + at) + LEAST_ELASTIC, MOST_TENSION / (turn2 + TINY));
    Wide kept = limit / wide_max(worst_strain(lanes, at, strain), limit);
    return (Gains){gains.elastic * kept, gains.total * kept};
}

WIDE_INLINE TriangleLaw linear_law(const MaterialSolve *solve, const StretchLanes *lanes, int at, const Strains *now,
                                   Wide unloaded) {
    Gains gains = stretch_gains(solve, lanes, at, now->strain, unloaded);
    TriangleLaw law = {0};
#pragma GCC unroll 3
    for (int k = 0; k < STRAINS; k++) {
        Wide modulus = wide_load(lanes->stiffness[k] + at) * (solve->scale * solve->scale * units_per_metre(solve));
        Wide buckled = (k == SHEAR ? 0 : BUCKLED_SHARE) * wide_min(now->strain[k] + BUCKLING_STRAIN, wide_zero());
        Wide stress = modulus * gains.elastic * (now->strain[k] - buckled), stiffness = modulus * gains.total;
#pragma GCC unroll 3
        for (int i = 0; i < SIDES; i++) {
            law.at_zero[i] = wide_fma(stress, now->slope[k][i], law.at_zero[i]);
#pragma GCC unroll 3
            for (int j = i; j < SIDES; j++)
                law.stiffness[j][i] = law.stiffness[i][j] =
                    wide_fma(stiffness * now->slope[k][i], now->slope[k][j], law.stiffness[i][j]);
        }
    }
#pragma GCC unroll 9
    for (int i = 0; i < SIDES * SIDES; i++)
        law.at_zero[i / SIDES] =
            wide_fma(-law.stiffness[i / SIDES][i % SIDES], now->side[i % SIDES], law.at_zero[i / SIDES]);
    return law;
}

WIDE_INLINE void store_lanes(float *to, WideMask lanes, Wide value) {
    wide_store(to, wide_select(lanes, value, wide_load(to)));
}

WIDE_INLINE void store_side(EdgeLaw *edge, int at, WideMask lanes, const TriangleLaw *law, int side) {
    store_lanes(edge->at_zero + at, lanes, law->at_zero[side]);
    store_lanes(edge->stiffness + at, lanes, law->stiffness[side][side]);
}

WIDE_INLINE void store_laws(SiteLaw *site, CellLaw *cell, int at, WideMask lanes, WideMask rising,
                            const TriangleLaw half[2]) {
    store_lanes(site->diagonal.at_zero + at, lanes, half[0].at_zero[DIAGONAL] + half[1].at_zero[DIAGONAL]);
    store_lanes(site->diagonal.stiffness + at, lanes,
                half[0].stiffness[DIAGONAL][DIAGONAL] + half[1].stiffness[DIAGONAL][DIAGONAL]);
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        WideMask on_left = k ? mask_not(rising) : rising;
        store_side(&cell->level[k], at, lanes, &half[k], LEVEL);
        store_side(&cell->left, at, mask_and(lanes, on_left), &half[k], UPRIGHT);
        store_side(&cell->right, at, mask_and(lanes, mask_not(on_left)), &half[k], UPRIGHT);
        store_lanes(site->half[k].level_upright + at, lanes, half[k].stiffness[LEVEL][UPRIGHT]);
        store_lanes(site->half[k].level_diagonal + at, lanes, half[k].stiffness[LEVEL][DIAGONAL]);
        store_lanes(site->half[k].upright_diagonal + at, lanes, half[k].stiffness[UPRIGHT][DIAGONAL]);
    }
}

WIDE_INLINE void join_sides(EdgeLaw *edge, int at, const EdgeLaw *one, const EdgeLaw *other) {
    wide_store(edge->at_zero + at, wide_load(one->at_zero + at) + wide_load(other->at_zero + at));
    wide_store(edge->stiffness + at, wide_load(one->stiffness + at) + wide_load(other->stiffness + at));
}

WIDE_INLINE void join_upper(SiteLaw *site, const CellLaw *cell, int at) {
    join_sides(&site->upper, at, &cell[-LATTICE_WIDTH].level[1], &cell->level[0]);
}

WIDE_INLINE void join_left(SiteLaw *site, const CellLaw *cell, int at) {
    join_sides(&site->left, at, &cell[-1].right, &cell->left);
}

enum { CELL_EDGES = 5, CELL_DIAGONAL = 4 };

/* In the order of CellLaw: the level sides, the upright ones, and the diagonal. */
WIDE_INLINE void square_edges(const CellSides *sides, Wide blur2, Wide length2[CELL_EDGES]) {
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        length2[k] = blurred_square(sides->level[k], blur2);
        length2[2 + k] = blurred_square(sides->upright[k], blur2);
    }
    length2[CELL_DIAGONAL] = blurred_square(sides->diagonal, blur2);
}

WIDE_INLINE CellLaw *cell_law(const MaterialSolve *solve, const LatticeTile *tile, int32_t index) {
    return solve->scratch.cell_laws.items + LATTICE_WIDTH + tile->first_law + index;
}

WIDE_INLINE void make_laws(const MaterialSolve *solve, const LatticeTile *tile, int32_t index, int at, WideMask lanes) {
    const StretchLanes *triangles = tile->cells[index].half;
    SiteLaw *site = solve->scratch.laws.items + tile->first_law + index;
    CellLaw *cell = cell_law(solve, tile, index);
    WideMask rising = lanes_flagged(tile->flags[index].rising, at);
    CellSides sides = cell_sides(solve->scratch.site_origins.items + index, at, rising);
    Wide length2[CELL_EDGES];
    square_edges(&sides, blur_squared(solve), length2);
    WideMask filled = wide_less(wide_zero(), wide_load(triangles[0].stiffness[WARP] + at) +
                                                 wide_load(triangles[1].stiffness[WARP] + at));
    TriangleLaw half[2];
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        Strains now = {.side = {wide_sqrt(length2[k]), wide_sqrt(length2[2 + k]), wide_sqrt(length2[CELL_DIAGONAL])}};
        measure_strains(&triangles[k], at, sides.level[k], sides.upright[k],
                        1 / (solve->scale * units_per_metre(solve)), &now);
        half[k] = linear_law(solve, &triangles[k], at, &now, wide_load(cell->unloaded + at));
    }
#pragma GCC unroll 5
    for (int k = 0; k < CELL_EDGES; k++)
        store_lanes(cell->length2[k] + at, lanes, wide_select(filled, length2[k], wide_all(INFINITY)));
    store_laws(site, cell, at, lanes, rising, half);
    join_upper(site, cell, at);
    join_left(site, cell, at);
}

static void make_all_laws(const MaterialSolve *solve, const LatticeTile *tile) {
    for (int32_t i = 0; i < tile->length; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide unloaded = wide_all(1e-6f);
            for (int k = 0; k < CELL_CORNERS; k++)
                unloaded = wide_max(unloaded, wide_load(solve->scratch.site_shares.items[corner_site(i, k)].own + at));
            wide_store(cell_law(solve, tile, i)->unloaded + at, unloaded);
            make_laws(solve, tile, i, at, mask_first(WIDE_LANES));
        }
}

static __attribute__((noinline)) void remake_laws(const MaterialSolve *solve, const LatticeTile *tile, int32_t index,
                                                  int at, unsigned lanes) {
    SiteLaw *site = solve->scratch.laws.items + tile->first_law + index;
    const CellLaw *cell = cell_law(solve, tile, index);
    make_laws(solve, tile, index, at, mask_from_bits(lanes));
    join_upper(site + LATTICE_WIDTH, cell + LATTICE_WIDTH, at);
    join_left(site + 1, cell + 1, at);
}

static void remake_stale_laws(const MaterialSolve *solve, const LatticeTile *tile) {
    const Lanes3 *origins = solve->scratch.site_origins.items;
    const CellLaw *cells = cell_law(solve, tile, 0);
    Wide blur2 = blur_squared(solve);
    for (int32_t i = 0; i < tile->length; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            CellSides sides = cell_sides(origins + i, at, lanes_flagged(tile->flags[i].rising, at));
            Wide length2[CELL_EDGES];
            square_edges(&sides, blur2, length2);
            unsigned stale = 0;
#pragma GCC unroll 5
            for (int k = 0; k < CELL_EDGES; k++) {
                Wide was = wide_load(cells[i].length2[k] + at);
                stale |= mask_bits(wide_less(STALE_CHANGE * was, wide_abs(length2[k] - was)));
            }
            if (stale) remake_laws(solve, tile, i, at, stale);
        }
}

void WIDE_NAME(stretch_set_laws)(const MaterialSolve *shared, const LatticeTile *tile, bool begins) {
    const MaterialSolve solve = *shared;
    (begins ? make_all_laws : remake_stale_laws)(&solve, tile);
}
