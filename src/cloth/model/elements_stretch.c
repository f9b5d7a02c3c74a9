/* Makes the stretch elements: facets in pairs, which share two of their corners' loads and stores. */
#include "cloth/model/element_source.h"

#include "core/trig.h"

/* Radians a second. Slower bouncing can be seen, and gets all of its damping even if that takes more iterations. */
static const double SLOW_BOUNCE = 60;

static void moduli_of(const Material *material, double moduli[STRAINS]) {
    const double wanted[STRAINS] = {material->stretch.warp, material->stretch.weft, material->shear};
    double most = material->density * MOST_STRETCH_FOR_DENSITY;
    for (int k = 0; k < STRAINS; k++) moduli[k] = fmin(wanted[k], k == SHEAR ? most / 2 : most);
}

/* Of the slowest vibration along the cloth: a quarter of a wave over the garment's span. */
static double bounce_frequency(const ElementSource *source, const Material *material) {
    return PI / 2 * sqrt(fmin(material->stretch.warp, material->stretch.weft) / material->density) / source->span;
}

/* How each corner's position counts in the warp and in the weft. */
static void thread_weights(const Facet *facet, double weights[2][3]) {
    Vec3 flat[3];
    facet_flatten(facet, flat);
    double per_area = facet_is_degenerate(facet) ? 0 : 1 / (2 * facet->area);
    for (int k = 0; k < 3; k++) {
        Vec3 side = vec_sub(flat[(k + 2) % 3], flat[(k + 1) % 3]);
        weights[WARP][k] = -side.y * per_area;
        weights[WEFT][k] = side.x * per_area;
    }
}

/* Whichever way a triangle is turned or strained, it is no stiffer than if its threads were springs of no length. */
static LinearElement stiffest_form(const ElementSource *source, const Facet *facet) {
    const Material *material = facet_material(source, facet);
    double weights[2][3], moduli[STRAINS], bounce = bounce_frequency(source, material);
    thread_weights(facet, weights);
    moduli_of(material, moduli);
    LinearElement element = {.area = facet_is_held(source, facet) ? 0 : (float)facet->area,
                             .relaxation = bounce < SLOW_BOUNCE ? (float)(2 * material->damping / bounce) : 0,
                             .material = source->materials[facet->region]};
    COPY(element.slot, facet->slot, 3);
    for (int thread = WARP; thread <= WEFT; thread++) {
        element.stiffness[thread][thread] = (float)(facet->area * fmax(moduli[thread], 2 * moduli[SHEAR]));
        for (int k = 0; k < 3; k++) element.weights[thread][k] = (float)weights[thread][k];
    }
    return element;
}

static int corner_with(const Facet *facet, int32_t slot) {
    return facet->slot[0] == slot ? 0 : facet->slot[1] == slot ? 1 : 2;
}

static StretchTriangle make_half(const ElementSource *source, const Facet *facet, const LinearElement *linear,
                                 int32_t diagonal_end, int32_t side_end) {
    const Material *material = facet_material(source, facet);
    StretchTriangle half = {.frequency2 = linear->frequency2,
                            .relaxation = (float)(2 * material->damping / bounce_frequency(source, material)),
                            .limit = (float)material->stretch_limit};
    for (int thread = WARP; thread <= WEFT; thread++) {
        half.axis[thread][0] = linear->weights[thread][corner_with(facet, diagonal_end)];
        half.axis[thread][1] = linear->weights[thread][corner_with(facet, side_end)];
    }
    double moduli[STRAINS];
    moduli_of(material, moduli);
    for (int k = 0; k < STRAINS; k++) half.stiffness[k] = (float)(facet->area * moduli[k]);
    return half;
}

/* The corner that faces the best side to pair across: within its polygon, or else the longest.
 * NONE if all are taken. */
static int partner_side(Facets facets, const Facet *facet, const bool *taken) {
    int best = NONE;
    double best_score = -1;
    for (int k = 0; k < 3; k++) {
        if (facet->across[k] == NONE || taken[facet->across[k] / 3]) continue;
        bool same_polygon = facets.items[facet->across[k] / 3].polygon == facet->polygon;
        double score = same_polygon ? INFINITY : vec_distance(facet->rest[(k + 1) % 3], facet->rest[(k + 2) % 3]);
        if (score > best_score) best = k, best_score = score;
    }
    return best;
}

static StretchElement pair_up(const ElementSource *source, const LinearElement *linear, int64_t index, bool *taken) {
    const Facet *facet = &source->facets.items[index];
    int side = partner_side(source->facets, facet, taken), own = MAX(side, 0);
    int32_t first = facet->slot[(own + 2) % 3], third = facet->slot[(own + 1) % 3];
    StretchElement element = {{first, facet->slot[own], third, first},
                              {make_half(source, facet, &linear[index], third, facet->slot[own])}};
    taken[index] = true;
    if (side == NONE) return element;
    int32_t other = facet->across[side] / 3;
    element.slot[3] = source->facets.items[other].slot[facet->across[side] % 3];
    element.half[1] = make_half(source, &source->facets.items[other], &linear[other], third, element.slot[3]);
    taken[other] = true;
    return element;
}

Elements stretch_elements_create(const ElementSource *source) {
    int64_t count = source->facets.count;
    LinearElement *linear = NEW(LinearElement, count);
    for (int64_t i = 0; i < count; i++) linear[i] = stiffest_form(source, &source->facets.items[i]);
    Vibrations vibrations = vibrations_bound(linear, count, source->mass, source->topology->slot_count);
    ARRAY(StretchElement) pairs = {0};
    bool *taken = NEW(bool, count);
    for (int64_t i = 0; i < count; i++)
        if (!taken[i]) ARRAY_PUSH(pairs, pair_up(source, linear, i, taken));
    free(taken);
    free(linear);
    Elements elements = elements_ordered(source->topology, pairs.items, pairs.count, sizeof *pairs.items, 4);
    elements.vibrations = vibrations;
    return elements;
}
