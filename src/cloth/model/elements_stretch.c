/* Makes the stretch triangles, and fills the cells of a lattice with them. */
#include "cloth/model/element_source.h"
#include "cloth/model/lattice_layout.h"
#include "core/trig.h"

/* Radians a second. Slower bouncing can be seen, and gets all of its damping even if that takes more iterations. */
static const double SLOW_BOUNCE = 60;
/* Metres. Cloth without pins hangs by friction, which damps it too. So no more of it than this asks for iterations. */
static const double LONGEST_UNPINNED = 2;

static void moduli_of(const Material *material, double moduli[STRAINS]) {
    const double wanted[STRAINS] = {material->stretch.warp, material->stretch.weft, material->shear};
    double most = material->density * MOST_STRETCH_FOR_DENSITY;
    for (int k = 0; k < STRAINS; k++) moduli[k] = fmin(wanted[k], k == SHEAR ? most / 2 : most);
}

/* Of the slowest vibration along the cloth: a quarter of a wave over a span. */
static double bounce_frequency(double span, const Material *material) {
    return PI / 2 * sqrt(fmin(material->stretch.warp, material->stretch.weft) / material->density) / span;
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
    double weights[2][3], moduli[STRAINS];
    double bounce =
        bounce_frequency(source->garment->pins.count ? source->span : fmin(source->span, LONGEST_UNPINNED), material);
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

/* The laws go by the lengths of the sides. Those tell less and less of a triangle's height as an angle nears a half
 * turn, so such a triangle grows much stiffer when it is opened. This is by how much, beyond what all may. */
static double stiffening_when_opened(const Facet *facet) {
    for (int k = 0; k < 3; k++) {
        Vec3 a = vec_sub(facet->rest[(k + 1) % 3], facet->rest[k]),
             b = vec_sub(facet->rest[(k + 2) % 3], facet->rest[k]);
        double sine2 = 4 * facet->area * facet->area / (vec_dot(a, a) * vec_dot(b, b) + 1e-60);
        if (vec_dot(a, b) < 0) return clamp(0.5 / (sine2 + 1e-12), 1, 1e8);
    }
    return 1;
}

static StretchTriangle make_half(const ElementSource *source, const FacetPair *pair, int which,
                                 const LinearElement *linear) {
    const Facet *facet = &source->facets.items[pair->facet[which]];
    const Material *material = facet_material(source, facet);
    StretchTriangle half = {.frequency2 = (float)fmin(linear->frequency2 * stiffening_when_opened(facet), 1e30),
                            .relaxation = (float)(2 * material->damping / bounce_frequency(source->span, material)),
                            .limit = (float)material->stretch_limit};
    int start = corner_with(facet, pair->slot[pair->rising ? LOWER_LEFT : UPPER_LEFT]),
        end = corner_with(facet, pair->slot[pair->rising ? UPPER_RIGHT : LOWER_RIGHT]);
    bool level_first = pair->rising == which;
    for (int thread = WARP; thread <= WEFT; thread++) {
        half.axis[thread][!level_first] = -linear->weights[thread][start];
        half.axis[thread][level_first] = linear->weights[thread][end];
    }
    double moduli[STRAINS];
    moduli_of(material, moduli);
    for (int k = 0; k < STRAINS; k++) half.stiffness[k] = (float)(facet->area * moduli[k]);
    return half;
}

Lattice lattice_create(const ElementSource *source) {
    int64_t count = source->facets.count;
    LinearElement *linear = NEW(LinearElement, count);
    for (int64_t i = 0; i < count; i++) linear[i] = stiffest_form(source, &source->facets.items[i]);
    Lattice lattice = {.vibrations = vibrations_bound(linear, count, 3, source->mass, source->topology->slot_count)};
    FacetPairs pairs = lattice_lay_out(&lattice, source->facets, source->topology->slot_count);
    lattice.cells = NEW(LatticeCell, pairs.count);
    ARRAY_EACH (pair, pairs) {
        LatticeCell *cell = &lattice.cells[lattice.cell_count++];
        cell->rising = pair->rising;
        for (int k = 0; k < 2; k++)
            if (pair->facet[k] != NONE) cell->half[k] = make_half(source, pair, k, &linear[pair->facet[k]]);
    }
    ARRAY_FREE(pairs);
    free(linear);
    return lattice;
}
