/* Fills the cells of a lattice with their stretch. */
#include "cloth/model/element_source.h"
#include "core/trig.h"

/* Radians a second. Slower bouncing can be seen, and gets all of its damping even if that takes more iterations. */
static const double SLOW_BOUNCE = 60;
/* Metres. Cloth without pins hangs by friction, which damps it too. So no more of it than this asks for iterations. */
static const double LONGEST_UNPINNED = 1;

/* The weave runs on across a diagonal whose two ends agree in both triangles to this share of its length. */
static const double WEAVE_MISMATCH = 0.15;

static void moduli_of(const Material *material, double moduli[STRAINS]) {
    const double wanted[STRAINS] = {material->stretch.warp, material->stretch.weft, material->shear};
    double most = material->density * MOST_STRETCH_FOR_DENSITY;
    for (int k = 0; k < STRAINS; k++) moduli[k] = fmin(wanted[k], k == SHEAR ? most / 2 : most);
}

/* Of the slowest vibration along the cloth: a quarter of a wave over a span. */
static double bounce_frequency(double span, const Material *material) {
    return PI / 2 * sqrt(fmin(material->stretch.warp, material->stretch.weft) / material->density) / span;
}

/* The laws go by the lengths of the sides. Those tell less and less of a triangle's height as an angle nears a half
 * turn, so such a triangle grows much stiffer when it is opened. This is by how much, beyond what all may. */
static double stiffening_when_opened(const Facet *facet) {
    for (int k = 0; k < 3; k++) {
        Vec3 a = facet_side(facet, k, (k + 1) % 3), b = facet_side(facet, k, (k + 2) % 3);
        if (vec_dot(a, b) >= 0) continue;
        double sine2 = 4.0 * facet->area * facet->area / (vec_dot(a, a) * vec_dot(b, b) + 1e-60);
        return clamp(0.5 / (sine2 + 1e-12), 1, 1e8);
    }
    return 1;
}

/* One triangle of a cell. */
typedef struct {
    const Facet *facet;              /* or NULL */
    double weights[2][CELL_CORNERS]; /* how each corner's position counts in the warp and in the weft */
    Vec3 diagonal, arm;              /* from the diagonal's start to its end and to the third corner, in the weave */
    double moduli[STRAINS];          /* times the area */
} Half;

static Half make_half(const ElementSource *source, const FacetPair *pair, int which) {
    if (pair->facet[which] == NONE) return (Half){0};
    Half half = {.facet = &source->facets.items[pair->facet[which]]};
    int start = diagonal_start(pair->rising);
    const int corners[3] = {start, start ^ 3, off_diagonal(pair->rising, which)};
    Vec3 at[3];
    double per_area =
        half.facet->degenerate ? 0 : 1 / vec_cross(facet_point(half.facet, 1), facet_point(half.facet, 2)).z;
    for (int i = 0; i < 3; i++) {
        int k = facet_corner_with(half.facet, pair->slot[corners[i]]);
        Vec3 side = facet_side(half.facet, (k + 1) % 3, (k + 2) % 3);
        half.weights[WARP][corners[i]] = -side.y * per_area;
        half.weights[WEFT][corners[i]] = side.x * per_area;
        at[i] = facet_point(half.facet, k);
    }
    half.diagonal = vec_sub(at[1], at[0]);
    half.arm = vec_sub(at[2], at[0]);
    moduli_of(facet_material(source, half.facet), half.moduli);
    for (int k = 0; k < STRAINS; k++) half.moduli[k] *= per_area > 0 ? half.facet->area : 0;
    return half;
}

static bool weave_runs_on(const ElementSource *source, const Half half[2]) {
    if (!(half[0].moduli[WARP] > 0 && half[1].moduli[WARP] > 0)) return false;
    return source->materials[half[0].facet->region] == source->materials[half[1].facet->region] &&
           vec_distance(half[0].diagonal, half[1].diagonal) < WEAVE_MISMATCH * vec_length(half[0].diagonal) &&
           vec_cross(half[0].diagonal, half[0].arm).z * vec_cross(half[1].diagonal, half[1].arm).z < 0;
}

/* What each half's stiffness gives up to the other's strain. */
static double shared_stiffness(double one, double other, bool runs_on) {
    return runs_on && one > 0 ? (1 - UNEVEN_SHARE) * one * other / (one + other) : 0;
}

/* However a flat cell is turned or strained, it is no stiffer than if its threads were springs of no length. The three
 * strains of this form are the other corners' moves from the first. */
static void add_thread_springs(const Half half[2], bool runs_on, int thread, LinearElements *elements, int lane) {
    double modulus[2];
    for (int k = 0; k < 2; k++) modulus[k] = fmax(half[k].moduli[thread], 2 * half[k].moduli[SHEAR]);
    const double *a = half[0].weights[thread] + 1, *b = half[1].weights[thread] + 1;
    double shared = shared_stiffness(modulus[0], modulus[1], runs_on);
    EACH_ENTRY(i, j)
    elements->stiffness[i][j][lane] +=
        (float)(modulus[0] * a[i] * a[j] + modulus[1] * b[i] * b[j] - shared * (a[i] - b[i]) * (a[j] - b[j]));
}

static void set_stiffest_form(const Half half[2], bool runs_on, LinearElements *elements, int lane) {
    for (int strain = 0; strain < 3; strain++) {
        elements->weights[strain][0][lane] = -1;
        elements->weights[strain][1 + strain][lane] = 1;
    }
    for (int thread = WARP; thread <= WEFT; thread++) add_thread_springs(half, runs_on, thread, elements, lane);
}

/* All but its weights. */
static void set_oscillator(const ElementSource *source, const FacetPair *pair, const Half half[2], Oscillators *batch,
                           int lane) {
    for (int k = 0; k < CELL_CORNERS; k++) batch->slot[k][lane] = pair->slot[k];
    double span = source->garment->pins.count ? source->span : fmin(source->span, LONGEST_UNPINNED);
    const Facet *stiffer = half[!half[0].facet || half[1].moduli[WARP] > half[0].moduli[WARP]].facet;
    const Material *material = facet_material(source, stiffer);
    double bounce = bounce_frequency(span, material);
    batch->relaxation[lane] = bounce < SLOW_BOUNCE ? (float)(2 * material->damping / bounce) : 0;
    batch->material[lane] = source->materials[stiffer->region];
    for (int k = 0; k < 2; k++)
        batch->area[lane] += half[k].facet && !facet_is_held(source, half[k].facet) ? half[k].facet->area : 0;
}

/* Its `frequency2` is only the factor by which its triangles may stiffen. */
static CellMaterial make_cell(const ElementSource *source, bool rising, const Half half[2], bool runs_on) {
    CellMaterial made = {.frequency2 = 1};
    for (int k = 0; k < STRAINS; k++)
        made.shared[k] = (float)shared_stiffness(half[0].moduli[k], half[1].moduli[k], runs_on);
    for (int which = 0; which < 2; which++) {
        if (!half[which].facet) continue;
        const Material *material = facet_material(source, half[which].facet);
        bool level_first = rising == which;
        for (int thread = WARP; thread <= WEFT; thread++) {
            made.axis[which][thread][!level_first] = (float)-half[which].weights[thread][diagonal_start(rising)];
            made.axis[which][thread][level_first] = (float)half[which].weights[thread][diagonal_start(rising) ^ 3];
        }
        for (int k = 0; k < STRAINS; k++) made.own[which][k] = (float)(half[which].moduli[k] - made.shared[k]);
        if (half[which].moduli[WARP] > 0)
            made.frequency2 = MAX(made.frequency2, (float)stiffening_when_opened(half[which].facet));
        made.relaxation =
            MAX(made.relaxation, (float)(2 * material->damping / bounce_frequency(source->span, material)));
        made.limit = MAX(made.limit, (float)material->stretch_limit);
    }
    return made;
}

/* For the batch of pairs from `first` on. */
static void fill_cells(Lattice *lattice, const ElementSource *source, FacetPairs pairs, int64_t first,
                       Oscillators *batch) {
    LinearElements elements = {0};
    for (int lane = 0; lane < MIN(pairs.count - first, BATCH); lane++) {
        const FacetPair *pair = &pairs.items[first + lane];
        const Half half[2] = {make_half(source, pair, 0), make_half(source, pair, 1)};
        bool runs_on = weave_runs_on(source, half);
        set_stiffest_form(half, runs_on, &elements, lane);
        set_oscillator(source, pair, half, batch, lane);
        lattice->cells[first + lane].material = make_cell(source, pair->rising, half, runs_on);
    }
    SIMD_PICK(source->simd, oscillators_set_weights)(batch, &elements);
}

void lattice_add_stretch(Lattice *lattice, const ElementSource *source, FacetPairs pairs) {
    VibratingMesh mesh = vibrating_mesh(source, pairs.count, CELL_CORNERS);
    for (int64_t i = 0; i < pairs.count; i += BATCH) fill_cells(lattice, source, pairs, i, &mesh.batches[i / BATCH]);
    lattice->stretch = vibrations_bound(mesh, source->simd);
    for (int64_t i = 0; i < pairs.count; i++) {
        float *frequency2 = &lattice->cells[i].material.frequency2;
        *frequency2 = (float)fmin((double)*frequency2 * mesh.batches[i / BATCH].frequency2[i % BATCH], 1e30);
    }
    free(mesh.batches);
}
