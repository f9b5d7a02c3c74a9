/* Grows one piece after another, row by row, on a canvas that is shaped as the lattice is. A row ends where it runs
 * into its own lower corners, so pieces are ribbons of up to LATTICE_WIDTH - 1 cells. */
#include "cloth/model/lattice_layout.h"

#include "core/buckets.h"

enum {
    MOST_ROWS = 128, /* of a piece, each way from its first */
    FEWEST_IN_ROW = 3,
    CANVAS_MIDDLE = 2 * (MOST_ROWS + 4) * LATTICE_WIDTH,
    /* A piece may fill gaps this many sites before the end of the lattice. */
    LOOK_BACK = 5 * LATTICE_WIDTH,
    MOST_TRIES = 12,
    MOST_FACETS_TRIED = 200000
};

/* In sites: the work of joining one to the others of its vertex, and all the work for a cell of a regular grid. */
static const double JOIN_WORK = 0.7, REGULAR_WORK = 1.43;

typedef struct {
    FacetPair pair;
    int32_t site;
    uint8_t own_corners; /* bits: the sites that it was the first to fill */
} Placed;

typedef struct {
    Facets facets;
    bool *taken; /* by facet */
    int32_t canvas[2 * CANVAS_MIDDLE];
    ARRAY(Placed) piece;
    Indices slot_of_site, cell_of_site;
    FacetPairs pairs;
    Indices frontier; /* facets beside the pieces so far */
} Cutter;

/* A way from one cell to the next: the bit in which the near and the far corners differ, and the first near corner. */
typedef struct {
    int axis, near, step;
} Way;

static const Way RIGHT = {1, UPPER_LEFT, 1}, LEFT = {1, UPPER_RIGHT, -1}, DOWN = {2, UPPER_LEFT, LATTICE_WIDTH},
                 UP = {2, LOWER_LEFT, -LATTICE_WIDTH};

static bool on_diagonal(bool rising, int corner) { return rising == (corner == UPPER_RIGHT || corner == LOWER_LEFT); }

static int corner_facing(const Facet *facet, int32_t from, int32_t to) {
    int corner = 0;
    while (corner < 2 && (facet->slot[corner] == from || facet->slot[corner] == to)) corner++;
    return corner;
}

/* As Facet.across, but NONE also where that facet is taken. One that branches is a piece by itself, since neighbours in
 * the lattice bend each other. */
static int32_t free_across(const Cutter *cutter, const Facet *facet, int corner) {
    int32_t across = facet->across[corner];
    if (across == NONE || cutter->taken[across / 3]) return NONE;
    return facet->branches || cutter->facets.items[across / 3].branches ? NONE : across;
}

static int32_t slot_at(const Cutter *cutter, int32_t across) {
    return cutter->facets.items[across / 3].slot[across % 3];
}

/* How well the side that faces a corner suits as a diagonal: best within a polygon, or else by its length. */
static double diagonal_score(const Cutter *cutter, const Facet *facet, int corner) {
    int32_t across = facet->across[corner];
    if (across != NONE && cutter->facets.items[across / 3].polygon == facet->polygon) return INFINITY;
    Vec3 side = facet_side(facet, (corner + 1) % 3, (corner + 2) % 3);
    return vec_dot(side, side);
}

static bool place(Cutter *cutter, FacetPair pair, int32_t site) {
    Placed placed = {pair, .site = site};
    for (int corner = 0; corner < CELL_CORNERS; corner++) {
        int32_t there = cutter->canvas[corner_site(site, corner)];
        if (there != NONE && there != pair.slot[corner]) return false;
        placed.own_corners |= (uint8_t)((there == NONE) << corner);
    }
    if (!placed.own_corners) return false;
    for (int corner = 0; corner < CELL_CORNERS; corner++) cutter->canvas[corner_site(site, corner)] = pair.slot[corner];
    for (int half = 0; half < 2; half++)
        if (pair.facet[half] != NONE) cutter->taken[pair.facet[half]] = true;
    ARRAY_PUSH(cutter->piece, placed);
    return true;
}

/* Takes the last cells off the canvas. Unless they are `kept` for the lattice, their facets are free again. */
static void lift_from(Cutter *cutter, int64_t first, bool kept) {
    for (; cutter->piece.count > first; cutter->piece.count--) {
        const Placed *last = &cutter->piece.items[cutter->piece.count - 1];
        EACH_BIT (corner, last->own_corners) cutter->canvas[corner_site(last->site, (int)corner)] = NONE;
        for (int half = 0; half < 2; half++)
            if (last->pair.facet[half] != NONE) cutter->taken[last->pair.facet[half]] = kept;
    }
}

/* Completes a pair that has its near corners and the facet `entered` between them, which has the corner `off` that is
 * not on the diagonal. */
static bool place_entered(Cutter *cutter, FacetPair pair, int32_t site, int32_t entered, int off, int other_near) {
    const Facet *facet = &cutter->facets.items[entered / 3];
    int32_t far = slot_at(cutter, entered);
    int32_t partner = free_across(cutter, facet, corner_facing(facet, pair.slot[other_near], far));
    if (partner == NONE || partner / 3 == entered / 3) return false;
    pair.slot[other_near ^ 3] = far;
    pair.slot[off ^ 3] = slot_at(cutter, partner);
    pair.facet[off >> 1] = entered / 3;
    pair.facet[!(off >> 1)] = partner / 3;
    pair.rising = on_diagonal(true, other_near);
    return place(cutter, pair, site);
}

static void extend(Cutter *cutter, int64_t index, Way way) {
    const Placed from = cutter->piece.items[index];
    const int near[2] = {way.near, way.near ^ way.axis ^ 3};
    FacetPair pair = {0};
    for (int k = 0; k < 2; k++) pair.slot[near[k]] = from.pair.slot[near[k] ^ way.axis];
    int left_by = near[on_diagonal(from.pair.rising, near[0] ^ way.axis)] ^ way.axis;
    if (from.pair.facet[left_by >> 1] == NONE) return;
    const Facet *left = &cutter->facets.items[from.pair.facet[left_by >> 1]];
    int32_t entered = free_across(cutter, left, corner_facing(left, pair.slot[near[0]], pair.slot[near[1]]));
    if (entered == NONE) return;
    const Facet *facet = &cutter->facets.items[entered / 3];
    double score[2];
    for (int k = 0; k < 2; k++)
        score[k] = diagonal_score(cutter, facet, corner_facing(facet, pair.slot[near[!k]], slot_at(cutter, entered)));
    int best = score[1] > score[0];
    if (!place_entered(cutter, pair, from.site + way.step, entered, near[best], near[!best]) && score[best] < INFINITY)
        place_entered(cutter, pair, from.site + way.step, entered, near[!best], near[best]);
}

static void widen_row(Cutter *cutter, int64_t first) {
    for (int64_t i = first; i < cutter->piece.count; i++) {
        extend(cutter, i, RIGHT);
        extend(cutter, i, LEFT);
    }
}

/* From the piece's first row, which has `end` cells. */
static void add_rows(Cutter *cutter, int64_t end, Way way) {
    for (int64_t first = 0, rows = 0; rows < MOST_ROWS; rows++) {
        int64_t next = cutter->piece.count;
        for (int64_t i = first; i < end; i++) extend(cutter, i, way);
        widen_row(cutter, next);
        if (cutter->piece.count - next < FEWEST_IN_ROW) {
            lift_from(cutter, next, false);
            return;
        }
        first = next;
        end = cutter->piece.count;
    }
}

static FacetPair first_pair(const Cutter *cutter, int32_t seed, int off) {
    const Facet *facet = &cutter->facets.items[seed];
    int best = 0;
    double best_score = -1;
    for (int k = 0; k < 3; k++) {
        double score = free_across(cutter, facet, k) == NONE ? -1 : diagonal_score(cutter, facet, k);
        if (score > best_score) best = k, best_score = score;
    }
    int32_t partner = free_across(cutter, facet, best);
    FacetPair pair = {
        .slot = {[UPPER_LEFT] = facet->slot[(best + 1) % 3], [LOWER_RIGHT] = facet->slot[(best + 2) % 3]}};
    pair.slot[off] = facet->slot[best];
    pair.slot[off ^ 3] = partner == NONE ? facet->slot[best] : slot_at(cutter, partner);
    pair.facet[off >> 1] = seed;
    pair.facet[!(off >> 1)] = partner == NONE ? NONE : partner / 3;
    return pair;
}

static int32_t first_site_of_piece(const Cutter *cutter) {
    int32_t first = CANVAS_MIDDLE;
    ARRAY_EACH (placed, cutter->piece) first = MIN(first, placed->site);
    return first;
}

/* `off` is the corner at which the seed lies, and so turns the piece. Returns its cells times how well they fill it. */
static double grow_piece(Cutter *cutter, int32_t seed, int off) {
    place(cutter, first_pair(cutter, seed, off), CANVAS_MIDDLE);
    widen_row(cutter, 0);
    int64_t first_row = cutter->piece.count;
    add_rows(cutter, first_row, DOWN);
    add_rows(cutter, first_row, UP);
    int32_t last = CANVAS_MIDDLE;
    ARRAY_EACH (placed, cutter->piece) last = MAX(last, placed->site);
    double cells = (double)cutter->piece.count;
    return cells * cells / (last + CELL_REACH - first_site_of_piece(cutter));
}

static bool fits(const Cutter *cutter, int32_t shift) {
    ARRAY_EACH (placed, cutter->piece)
        EACH_BIT (corner, placed->own_corners) {
            int32_t site = corner_site(placed->site + shift, (int)corner);
            if (site < cutter->slot_of_site.count && cutter->slot_of_site.items[site] != NONE) return false;
        }
    return true;
}

static void lengthen(Cutter *cutter, int64_t sites) {
    while (cutter->slot_of_site.count < sites) {
        ARRAY_PUSH(cutter->slot_of_site, NONE);
        ARRAY_PUSH(cutter->cell_of_site, NONE);
    }
}

static void note_frontier(Cutter *cutter, const FacetPair *pair) {
    for (int half = 0; half < 2; half++)
        for (int k = 0; pair->facet[half] != NONE && k < 3; k++) {
            int32_t across = free_across(cutter, &cutter->facets.items[pair->facet[half]], k);
            if (across != NONE) ARRAY_PUSH(cutter->frontier, across / 3);
        }
}

static void keep_piece(Cutter *cutter) {
    int32_t shift = MAX((int32_t)cutter->slot_of_site.count - LOOK_BACK, CELL_REACH) - first_site_of_piece(cutter);
    while (!fits(cutter, shift)) shift++;
    ARRAY_EACH (placed, cutter->piece) {
        int32_t site = placed->site + shift;
        lengthen(cutter, site + CELL_REACH + 1);
        for (int corner = 0; corner < CELL_CORNERS; corner++)
            cutter->slot_of_site.items[corner_site(site, corner)] = placed->pair.slot[corner];
        cutter->cell_of_site.items[site] = (int32_t)cutter->pairs.count;
        ARRAY_PUSH(cutter->pairs, placed->pair);
        note_frontier(cutter, &placed->pair);
    }
    lift_from(cutter, 0, true);
}

static void cut_piece(Cutter *cutter, int32_t seed) {
    double turned = grow_piece(cutter, seed, LOWER_LEFT);
    lift_from(cutter, 0, false);
    if (grow_piece(cutter, seed, UPPER_RIGHT) < turned) {
        lift_from(cutter, 0, false);
        grow_piece(cutter, seed, LOWER_LEFT);
    }
    keep_piece(cutter);
}

/* A piece starts beside an earlier one where it can, so that they leave no narrow gap. */
static void cut_pieces(Cutter *cutter, int64_t first) {
    for (int64_t next = first; next < first + cutter->facets.count; next++) {
        cutter->frontier.count = 0;
        ARRAY_PUSH(cutter->frontier, (int32_t)(next % cutter->facets.count));
        for (int64_t i = 0; i < cutter->frontier.count; i++)
            if (!cutter->taken[cutter->frontier.items[i]]) cut_piece(cutter, cutter->frontier.items[i]);
    }
}

static void list_sites_by_slot(Lattice *lattice, int32_t slot_count) {
    Buckets by_slot = buckets_create(slot_count);
    for (int32_t site = 0; site < lattice->site_count; site++)
        if (lattice->slot_of_site[site] != NONE) buckets_count(by_slot, lattice->slot_of_site[site]);
    buckets_open(by_slot);
    lattice->sites = NEW(int32_t, lattice->site_count);
    for (int32_t site = 0; site < lattice->site_count; site++)
        if (lattice->slot_of_site[site] != NONE)
            lattice->sites[buckets_take(by_slot, lattice->slot_of_site[site])] = site;
    lattice->first_site = by_slot.first;
}

/* A way to lay the facets out. */
typedef struct {
    Lattice lattice;
    FacetPairs pairs;
    double work; /* in sites */
} Layout;

static double work_of(const Lattice *lattice, int32_t slot_count) {
    double work = lattice->site_count;
    for (int32_t slot = 0; slot < slot_count; slot++) {
        int32_t sites = lattice->first_site[slot + 1] - lattice->first_site[slot];
        if (sites > 1) work += JOIN_WORK * sites;
    }
    return work;
}

static Layout lay_out_from(Facets facets, int32_t slot_count, int64_t first) {
    Cutter cutter = {facets, .taken = NEW(bool, facets.count)};
    for (int i = 0; i < COUNT_OF(cutter.canvas); i++) cutter.canvas[i] = NONE;
    cut_pieces(&cutter, first);
    lengthen(&cutter, cutter.slot_of_site.count + CELL_REACH);
    Lattice lattice = {(int32_t)cutter.slot_of_site.count, (int32_t)cutter.pairs.count,
                       .slot_of_site = cutter.slot_of_site.items, .cell_of_site = cutter.cell_of_site.items};
    list_sites_by_slot(&lattice, slot_count);
    free(cutter.taken);
    ARRAY_FREE(cutter.piece);
    ARRAY_FREE(cutter.frontier);
    return (Layout){lattice, cutter.pairs, work_of(&lattice, slot_count)};
}

static void layout_drop(Layout layout) {
    void *blocks[] = {layout.lattice.slot_of_site, layout.lattice.cell_of_site, layout.lattice.first_site,
                      layout.lattice.sites, layout.pairs.items};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

/* Where the first piece starts changes the work by up to a fifth, so a small irregular mesh gets several tries. */
FacetPairs lattice_lay_out(Lattice *lattice, Facets facets, int32_t slot_count) {
    Layout best = lay_out_from(facets, slot_count, 0);
    int64_t tries = MIN(MOST_FACETS_TRIED / MAX(facets.count, 1), MOST_TRIES);
    for (int64_t k = 1; k < tries && best.work > REGULAR_WORK * best.lattice.cell_count; k++) {
        Layout other = lay_out_from(facets, slot_count, facets.count * k / tries);
        layout_drop(other.work < best.work ? best : other);
        if (other.work < best.work) best = other;
    }
    *lattice = best.lattice;
    lattice->cells = NEW(LatticeCell, lattice->cell_count);
    for (int32_t i = 0; i < lattice->cell_count; i++) lattice->cells[i].rising = best.pairs.items[i].rising;
    return best.pairs;
}
