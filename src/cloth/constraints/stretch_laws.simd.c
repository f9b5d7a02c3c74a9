/* Makes the linear laws of a tile at the start of a step, and keeps them up with its shape. */
#include "cloth/constraints/stretch_law_wide.h"

/* In another shape than it was made for, a linear law can be too stiff for the schedule. So a cell's is made anew in
 * any pass in which the square of one of its lengths has changed by this share. */
static const float STALE_CHANGE = 0.1f;

WIDE_INLINE void store_lanes(void *to, WideMask lanes, Wide value) {
    wide_store(to, wide_select(lanes, value, wide_load(to)));
}

/* The number that an edge would have if its cell were rising. */
WIDE_INLINE int if_falling(int edge) { return edge == LEFT_SIDE || edge == RIGHT_SIDE ? edge ^ 1 : edge; }

WIDE_INLINE void store_law(SiteLaw *site, CellLaw *cell, int at, WideMask lanes, WideMask rising,
                           const LinearLaw *law) {
#pragma GCC unroll 25
    for (int k = 0; k < CELL_EDGES * CELL_EDGES; k++) {
        int i = k / CELL_EDGES, j = k % CELL_EDGES, a = if_falling(i), b = if_falling(j);
        if (i > j) continue;
        EdgeLaw *own = i == DIAGONAL ? &site->diagonal : &cell->side[i];
        store_lanes((i == j ? own->stiffness : site->coupling[edge_pair(i, j)]) + at, lanes,
                    wide_select(rising, law->stiffness[i][j], law->stiffness[MIN(a, b)][MAX(a, b)]));
        if (i == j) store_lanes(own->at_zero + at, lanes, wide_select(rising, law->at_zero[i], law->at_zero[a]));
    }
}

WIDE_INLINE void join_sides(EdgeLaw *edge, int at, const EdgeLaw *one, const EdgeLaw *other) {
    wide_store(edge->at_zero + at, wide_load(one->at_zero + at) + wide_load(other->at_zero + at));
    wide_store(edge->stiffness + at, wide_load(one->stiffness + at) + wide_load(other->stiffness + at));
}

WIDE_INLINE void join_upper(SiteLaw *site, const CellLaw *cell, int at) {
    join_sides(&site->upper, at, &cell[-LATTICE_WIDTH].side[LOWER_SIDE], &cell->side[UPPER_SIDE]);
}

WIDE_INLINE void join_left(SiteLaw *site, const CellLaw *cell, int at) {
    join_sides(&site->left, at, &cell[-1].side[RIGHT_SIDE], &cell->side[LEFT_SIDE]);
}

/* As in LawShape. */
WIDE_INLINE void square_lengths(const MaterialSolve *solve, const CellShape *shape, Wide length2[CELL_EDGES + 1]) {
#pragma GCC unroll 5
    for (int k = 0; k < CELL_EDGES; k++) length2[k] = blurred_square(shape->along[k], blur_squared(solve));
    length2[CELL_EDGES] = blurred_square(shape->across, 0.25f * length2[DIAGONAL]);
}

WIDE_INLINE void note_shape(LawShape *shape, int at, WideMask lanes, WideMask filled,
                            const Wide length2[CELL_EDGES + 1]) {
#pragma GCC unroll 3
    for (int k = 0; k <= CELL_EDGES; k += 2) {
        WideInt pair = (wide_bits(length2[k]) & 0xffff0000U) | wide_bits(length2[k + 1]) >> 16;
        store_lanes(shape->pairs[k / 2] + at, lanes,
                    wide_of_bits(wide_int_select(filled, pair, wide_int_all(0x7f807f80))));
    }
}

/* An infinite length leaves no number, which the maximum skips. */
WIDE_INLINE WideMask is_stale(const LawShape *shape, int at, const Wide length2[CELL_EDGES + 1]) {
    Wide excess = wide_zero();
#pragma GCC unroll 6
    for (int k = 0; k <= CELL_EDGES; k++) {
        WideInt pair = wide_int_load(shape->pairs[k / 2] + at);
        Wide was = wide_of_bits(k % 2 ? pair << 16 : pair & 0xffff0000U);
        excess = wide_max(wide_fma(was, wide_all(-STALE_CHANGE), wide_abs(length2[k] - was)), excess);
    }
    return wide_less(wide_zero(), excess);
}

WIDE_INLINE CellLaw *cell_law(const MaterialSolve *solve, const LatticeTile *tile, int32_t index) {
    return solve->scratch.cell_laws.items + LATTICE_WIDTH + tile->first_law + index;
}

WIDE_INLINE void note_beginning(CellLaw *cell, const CellBatch *material, int at, const Strains now[2]) {
#pragma GCC unroll 6
    for (int k = 0; k < 2 * STRAINS; k++)
        wide_store(cell->strain[k / STRAINS][k % STRAINS] + at, now[k / STRAINS].strain[k % STRAINS]);
    wide_store(cell->worst_strain + at, worst_strain(material, at, now));
}

WIDE_INLINE void make_laws(const MaterialSolve *solve, const LatticeTile *tile, int32_t index, int at, WideMask lanes,
                           bool begins) {
    const CellBatch *material = &tile->cells[index];
    SiteLaw *site = solve->scratch.laws.items + tile->first_law + index;
    CellLaw *cell = cell_law(solve, tile, index);
    CellShape shape = cell_shape(solve, tile, index, at);
    Wide length2[CELL_EDGES + 1];
    square_lengths(solve, &shape, length2);
    note_shape(&solve->scratch.shapes.items[tile->first_law + index], at, lanes,
               wide_less(wide_zero(), wide_load(material->frequency2 + at)), length2);
    Strains now[2];
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        now[k].side[LEVEL] = wide_sqrt(length2[k]);
        now[k].side[UPRIGHT] = wide_sqrt(wide_select(shape.rising, length2[LEFT_SIDE + k], length2[RIGHT_SIDE - k]));
        now[k].side[SLANT] = wide_sqrt(length2[DIAGONAL]);
        measure_strains(material->axis[k], at, shape.along[k], upright_side(&shape, k),
                        1 / (solve->scale * units_per_metre(solve)), &now[k]);
    }
    if (begins) note_beginning(cell, material, at, now);
    LinearLaw law = linear_law(solve, material, at, now, cell);
    store_law(site, cell, at, lanes, shape.rising, &law);
    join_upper(site, cell, at);
    join_left(site, cell, at);
}

static void make_all_laws(const MaterialSolve *solve, const LatticeTile *tile) {
    for (int32_t i = 0; i < tile->length; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide unloaded = wide_all(1e-6f);
            for (int k = 0; k < CELL_CORNERS; k++)
                unloaded = wide_max(unloaded, wide_load(solve->sites->shares.items[corner_site(i, k)].own + at));
            wide_store(cell_law(solve, tile, i)->unloaded + at, unloaded);
            make_laws(solve, tile, i, at, mask_first(WIDE_LANES), true);
        }
}

static __attribute__((noinline)) void remake_laws(const MaterialSolve *solve, const LatticeTile *tile, int32_t index,
                                                  int at, unsigned lanes) {
    SiteLaw *site = solve->scratch.laws.items + tile->first_law + index;
    const CellLaw *cell = cell_law(solve, tile, index);
    make_laws(solve, tile, index, at, mask_from_bits(lanes), false);
    join_upper(site + LATTICE_WIDTH, cell + LATTICE_WIDTH, at);
    join_left(site + 1, cell + 1, at);
}

static void remake_stale_laws(const MaterialSolve *solve, const LatticeTile *tile) {
    const LawShape *shapes = solve->scratch.shapes.items + tile->first_law;
    for (int32_t i = 0; i < tile->length; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            CellShape shape = cell_shape(solve, tile, i, at);
            Wide length2[CELL_EDGES + 1];
            square_lengths(solve, &shape, length2);
            unsigned stale = mask_bits(is_stale(shapes + i, at, length2));
            if (stale) remake_laws(solve, tile, i, at, stale);
        }
}

void WIDE_NAME(stretch_set_laws)(const MaterialSolve *shared, const LatticeTile *tile, bool begins) {
    const MaterialSolve solve = *shared;
    (begins ? make_all_laws : remake_stale_laws)(&solve, tile);
}
