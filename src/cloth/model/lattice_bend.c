/* Fills the cells of a lattice with their bending, and lists the hinges that its cuts run through. */
#include "cloth/model/bend_element.h"
#include "core/sort.h"

/* A facet as a half of its cell. */
typedef struct {
    int32_t site;
    uint8_t half;
    bool rising;
    bool turned;            /* it is wound against the lattice */
    uint8_t side_facing[3]; /* by the facet's corner: LEVEL, UPRIGHT or SLANT */
} FacetPlace;

typedef struct {
    Lattice *lattice;
    Facets facets;
    Bender bender;
    FacetPlace *places; /* by facet */
    ARRAY(CutHinge) cut_hinges;
    Indices pending; /* facets whose elements are yet to be made */
    VibratingMesh mesh;
} Filler;

static FacetPlace place_of_half(const Facet *facet, const FacetPair *pair, int32_t site, int half) {
    FacetPlace place = {site, (uint8_t)half, .rising = pair->rising};
    int start = diagonal_start(pair->rising), end = start ^ 3;
    int off = facet_corner_with(facet, pair->slot[off_diagonal(pair->rising, half)]),
        first = facet_corner_with(facet, pair->slot[half ? start : end]);
    bool first_on_level = (half ? start : end) >> 1 == half;
    place.turned = first != (off + 1) % 3;
    place.side_facing[off] = SLANT;
    place.side_facing[first] = first_on_level ? UPRIGHT : LEVEL;
    place.side_facing[3 - off - first] = first_on_level ? LEVEL : UPRIGHT;
    return place;
}

static SiteEdge edge_facing(const FacetPlace *place, int corner) {
    if (place->side_facing[corner] == LEVEL) return (SiteEdge){place->site + place->half * LATTICE_WIDTH, LEVEL};
    if (place->side_facing[corner] == UPRIGHT) return (SiteEdge){place->site + (place->rising == place->half), UPRIGHT};
    return (SiteEdge){place->site, SLANT};
}

static float inverse_area2(const Facet *facet) { return 1 / (facet->area * facet->area); }

static CellBending *bending_at(const Lattice *lattice, int32_t site) {
    return &lattice->cells[lattice->cell_of_site[site]].bending;
}

/* Whether a facet's side runs the other way in the lattice than in the facet beyond, as it does within a piece. */
static bool agrees_with_neighbour(const Filler *filler, int32_t index, int corner) {
    const Facet *facet = &filler->facets.items[index];
    int32_t across = facet->across[corner];
    bool wound_alike = facet_is_wound_like(facet, corner, &filler->facets.items[across / 3]);
    return wound_alike == (filler->places[index].turned == filler->places[across / 3].turned);
}

static void add_hinge(Filler *filler, int32_t index, int corner) {
    const Facet *facet = &filler->facets.items[index], *other = &filler->facets.items[facet->across[corner] / 3];
    const FacetPlace *place = &filler->places[index];
    int far = facet->across[corner] % 3;
    SiteEdge own = edge_facing(place, corner), beyond = edge_facing(&filler->places[other - filler->facets.items], far);
    RestAngle rest = rest_angle(filler->facets, facet, corner);
    if (place->turned) rest.sin = -rest.sin;
    if (own.site == beyond.site && own.side == beyond.side) {
        bending_at(filler->lattice, own.site)->rest[own.side] = rest;
        return;
    }
    ARRAY_PUSH(filler->cut_hinges,
               (CutHinge){{own, beyond},
                          {facet->slot[(corner + 1 + place->turned) % 3], facet->slot[(corner + 2 - place->turned) % 3],
                           facet->slot[corner], other->slot[far]},
                          rest,
                          {inverse_area2(facet), inverse_area2(other)},
                          agrees_with_neighbour(filler, index, corner) ? 1 : -1});
}

static HalfBending *half_of(const Filler *filler, int32_t index) {
    return &bending_at(filler->lattice, filler->places[index].site)->half[filler->places[index].half];
}

static void add_pending_elements(Filler *filler) {
    Oscillators *batch = &filler->mesh.batches[filler->mesh.count / BATCH];
    LinearElements elements;
    bend_elements(&filler->bender, filler->pending, &elements, batch);
    for (int lane = 0; lane < filler->pending.count; lane++) {
        const uint8_t *side_facing = filler->places[filler->pending.items[lane]].side_facing;
        HalfBending *half = half_of(filler, filler->pending.items[lane]);
        for (int k = 0; k < 3; k++) {
            half->stiffness[side_facing[k]] = elements.stiffness[k][k][lane];
            half->coupling[side_facing[k]] = elements.stiffness[(k + 1) % 3][(k + 2) % 3][lane];
        }
        half->relaxation = batch->relaxation[lane];
    }
    filler->mesh.count += filler->pending.count;
    filler->pending.count = 0;
}

static bool has_element(const Filler *filler, int32_t index) {
    return resists_bending(&filler->bender, index) &&
           !facet_is_held(filler->bender.source, &filler->facets.items[index]);
}

static void add_facet(Filler *filler, int32_t index) {
    const Facet *facet = &filler->facets.items[index];
    if (!resists_bending(&filler->bender, index)) return;
    half_of(filler, index)->inverse_area2 = inverse_area2(facet);
    bool own = has_element(filler, index);
    if (own) ARRAY_PUSH(filler->pending, index);
    if (filler->pending.count == BATCH) add_pending_elements(filler);
    for (int corner = 0; corner < 3; corner++) {
        int32_t other = facet->across[corner] == NONE ? NONE : facet->across[corner] / 3;
        if (other > index && resists_bending(&filler->bender, other) && (own || has_element(filler, other)))
            add_hinge(filler, index, corner);
    }
}

static FacetPlace *place_facets(const Lattice *lattice, Facets facets, FacetPairs pairs) {
    FacetPlace *places = NEW(FacetPlace, facets.count);
    for (int32_t site = 0; site < lattice->site_count; site++)
        for (int half = 0; lattice->cell_of_site[site] != NONE && half < 2; half++) {
            const FacetPair *pair = &pairs.items[lattice->cell_of_site[site]];
            if (pair->facet[half] != NONE)
                places[pair->facet[half]] = place_of_half(&facets.items[pair->facet[half]], pair, site, half);
        }
    return places;
}

static void note_frequencies(const Filler *filler) {
    for (int32_t index = 0, next = 0; index < filler->facets.count; index++) {
        if (!has_element(filler, index)) continue;
        half_of(filler, index)->frequency2 = filler->mesh.batches[next / BATCH].frequency2[next % BATCH];
        next++;
    }
}

static void list_cut_hinges(const Filler *filler) {
    int64_t count = filler->cut_hinges.count;
    Keyed *order = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) {
        SiteEdge first = filler->cut_hinges.items[i].edge[0];
        order[i] = (Keyed){(uint64_t)first.site * SIDES + (uint64_t)first.side, i};
    }
    sort_keyed(order, count);
    filler->lattice->cut_hinges = NEW(CutHinge, count);
    filler->lattice->cut_hinge_count = (int32_t)count;
    for (int64_t i = 0; i < count; i++) filler->lattice->cut_hinges[i] = filler->cut_hinges.items[order[i].value];
    free(order);
}

void lattice_add_bending(Lattice *lattice, const ElementSource *source, FacetPairs pairs) {
    Filler filler = {lattice, source->facets, bender_create(source), place_facets(lattice, source->facets, pairs),
                     .mesh = vibrating_mesh(source, source->facets.count, MOST_CORNERS)};
    filler.mesh.count = 0;
    for (int32_t index = 0; index < source->facets.count; index++) add_facet(&filler, index);
    if (filler.pending.count) add_pending_elements(&filler);
    lattice->bend = vibrations_bound(filler.mesh, source->simd);
    note_frequencies(&filler);
    list_cut_hinges(&filler);
    void *blocks[] = {filler.places, filler.cut_hinges.items, filler.pending.items, filler.mesh.batches};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
    bender_free(&filler.bender);
}
