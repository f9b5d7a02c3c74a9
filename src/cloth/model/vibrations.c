#include "cloth/model/vibrations.h"

#include "core/memory.h"

/* The share of a material's stiffness, and of its viscosity, that may be lost in elements that are not resolved.
 * The kernels soften the worst of those elements a little more. */
static const double LOST_STIFFNESS = 0.04, LOST_VISCOSITY = 0.15;
/* A material counts as covering at least this share of the garment, so that buttons do not set the cost. */
static const double LEAST_COVER = 0.1;

/* Of an element's stiffness. A strain that has less of its own is a mix of the others, but for rounding. */
static const double LEAST_PIVOT = 1e-7;

/* By Cholesky's method. */
Oscillator oscillator_of(const LinearElement *element) {
    Oscillator made = {.area = element->area, .relaxation = element->relaxation, .material = element->material};
    COPY(made.slot, element->slot, MOST_CORNERS);
    Matrix left;
    EACH_ENTRY(i, j) left.at[i][j] = element->stiffness[i][j];
    double least = LEAST_PIVOT * matrix_trace(&left);
    for (int strain = 0; strain < 3; strain++) {
        if (!(left.at[strain][strain] > least)) continue;
        double mix[3] = {0}, per_root = 1 / sqrt(left.at[strain][strain]);
        for (int i = strain; i < 3; i++) mix[i] = left.at[strain][i] * per_root;
        EACH_ENTRY(i, j) left.at[i][j] -= mix[i] * mix[j];
        for (int k = 0; k < MOST_CORNERS; k++)
            made.weights[k][strain] = (float)(mix[0] * element->weights[0][k] + mix[1] * element->weights[1][k] +
                                              mix[2] * element->weights[2][k]);
    }
    return made;
}

static double corner_stiffness(const Oscillator *element, int corner) {
    const float *weights = element->weights[corner];
    return weights[0] * weights[0] + weights[1] * weights[1] + weights[2] * weights[2];
}

static double frequency2_with(const Oscillator *element, int corners, const double *inverse_masses) {
    Matrix mobility = {0};
    for (int k = 0; k < corners; k++) {
        const float *weights = element->weights[k];
        EACH_ENTRY(i, j) if (i <= j) mobility.at[i][j] += weights[i] * inverse_masses[k] * weights[j];
    }
    EACH_ENTRY(i, j) if (i > j) mobility.at[i][j] = mobility.at[j][i];
    return matrix_largest_eigenvalue(&mobility);
}

/* What one element needs resolved. */
typedef struct {
    float demand, area;
} Demand;

typedef ARRAY(Demand) Demands;

typedef struct {
    Oscillator *elements;
    int64_t count;
    int corners;
    const float *mass;
    int32_t slot_count, materials;
    Demands *elastic, *viscous; /* by material */
} Vibrating;

/* An element claims a corner's mass by its stiffness there, once it is softened to the frequency `most`. Before that
 * frequency is known, it claims by its area. */
static inline void claims_of(const Oscillator *element, int corners, double most, double *claims) {
    double softening = MIN(most / (element->frequency2 + 1e-30), 1);
    for (int k = 0; k < corners; k++) {
        double stiffness = corner_stiffness(element, k);
        claims[k] = most > 0 ? stiffness * softening : stiffness > 0 ? element->area + 1e-12 : 0;
    }
}

/* Finds each element's frequency, and lists the demands. */
static void share_out_masses(const Vibrating *mesh, double most) {
    double *per_mass = NEW(double, mesh->slot_count), claims[MOST_CORNERS];
    for (const Oscillator *element = mesh->elements; element < mesh->elements + mesh->count; element++) {
        claims_of(element, mesh->corners, most, claims);
        for (int k = 0; k < mesh->corners; k++) per_mass[element->slot[k]] += claims[k];
    }
    for (int32_t slot = 0; slot < mesh->slot_count; slot++) per_mass[slot] /= mesh->mass[slot];
    for (int32_t material = 0; material < mesh->materials; material++)
        mesh->elastic[material].count = mesh->viscous[material].count = 0;
    for (Oscillator *element = mesh->elements; element < mesh->elements + mesh->count; element++) {
        double inverse_masses[MOST_CORNERS];
        claims_of(element, mesh->corners, most, claims);
        for (int k = 0; k < mesh->corners; k++)
            inverse_masses[k] = claims[k] > 0 ? per_mass[element->slot[k]] / claims[k] : 0;
        double frequency2 = frequency2_with(element, mesh->corners, inverse_masses);
        element->frequency2 = (float)MIN(frequency2, 1e30);
        ARRAY_PUSH(mesh->elastic[element->material], (Demand){element->frequency2, element->area});
        if (most > 0)
            ARRAY_PUSH(mesh->viscous[element->material],
                       (Demand){element->frequency2 * element->relaxation, element->area});
    }
    free(per_mass);
}

/* The least limit on the demands that loses no more than an area's worth of them. */
static double limit_losing(Demands demands, double allowed) {
    double high = 0;
    ARRAY_EACH (item, demands) high = MAX(item->demand, high);
    double low = high * 1e-16;
    Demands open = demands; /* those between the two */
    double above = 0, above_per_demand = 0;
    for (int halving = 0; halving < 14; halving++) {
        double limit = sqrt(low * high), area = above, per_demand = above_per_demand;
        int64_t over = 0;
        ARRAY_EACH (item, open) {
            Demand demand = *item;
            if (!(demand.demand > limit)) continue;
            area += demand.area;
            per_demand += demand.area / demand.demand;
            *item = open.items[over];
            open.items[over++] = demand;
        }
        if (area - limit * per_demand > allowed) {
            low = limit;
            open.count = over;
        } else {
            high = limit;
            above = area;
            above_per_demand = per_demand;
            open = (Demands){open.items + over, open.count - over, 0};
        }
    }
    return high;
}

/* Reorders the demands. */
static double resolved_limit(const Demands *by_material, int32_t materials, double lost_share) {
    double *areas = NEW(double, materials), whole = 0, limit = 0;
    for (int32_t material = 0; material < materials; material++) {
        ARRAY_EACH (item, by_material[material]) areas[material] += item->area;
        whole += areas[material];
    }
    for (int32_t material = 0; material < materials; material++)
        if (by_material[material].count)
            limit = fmax(limit,
                         limit_losing(by_material[material], lost_share * fmax(areas[material], LEAST_COVER * whole)));
    free(areas);
    return limit;
}

Vibrations vibrations_bound(Oscillator *elements, int64_t count, int corners, const float *mass, int32_t slot_count) {
    int32_t materials = 0;
    for (int64_t i = 0; i < count; i++) materials = MAX(materials, elements[i].material + 1);
    Demands *demands = NEW(Demands, 2L * materials);
    const Vibrating mesh = {elements, count, corners, mass, slot_count, materials, demands, demands + materials};
    share_out_masses(&mesh, 0);
    share_out_masses(&mesh, resolved_limit(mesh.elastic, materials, LOST_STIFFNESS) + 1);
    Vibrations vibrations = {resolved_limit(mesh.elastic, materials, LOST_STIFFNESS),
                             resolved_limit(mesh.viscous, materials, LOST_VISCOSITY)};
    for (int32_t i = 0; i < 2 * materials; i++) ARRAY_FREE(demands[i]);
    free(demands);
    return vibrations;
}
