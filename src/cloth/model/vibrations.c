#include "cloth/model/vibrations.h"

#include "core/memory.h"

/* The share of a material's stiffness, and of its viscosity, that may be lost in elements that are not resolved.
 * The kernels soften the worst of those elements a little more. */
static const double LOST_STIFFNESS = 0.04, LOST_VISCOSITY = 0.15;
/* A material counts as covering at least this share of the garment, so that buttons do not set the cost. */
static const double LEAST_COVER = 0.1;

/* What one element needs resolved. */
typedef struct {
    float demand, area;
} Demand;

typedef ARRAY(Demand) Demands;

/* By material. */
typedef struct {
    Demands *elastic, *viscous;
    int32_t materials;
} Needs;

static void list_demands(const Oscillators *batch, int64_t lanes, bool viscous, Needs needs) {
    for (int lane = 0; lane < lanes; lane++) {
        float frequency2 = batch->frequency2[lane], area = batch->area[lane];
        ARRAY_PUSH(needs.elastic[batch->material[lane]], (Demand){frequency2, area});
        if (viscous)
            ARRAY_PUSH(needs.viscous[batch->material[lane]], (Demand){frequency2 * batch->relaxation[lane], area});
    }
}

/* Finds each element's frequency, and lists the demands. `most` is the highest that is resolved, or 0 if not known. */
static void share_out_masses(VibratingMesh mesh, Simd simd, double most, Needs needs) {
    double *per_mass = NEW(double, mesh.slot_count);
    for (int64_t i = 0; i * BATCH < mesh.count; i++)
        SIMD_PICK(simd, oscillators_add_claims)(&mesh.batches[i], mesh.corners, most, per_mass);
    for (int32_t slot = 0; slot < mesh.slot_count; slot++) per_mass[slot] /= mesh.mass[slot];
    for (int32_t material = 0; material < needs.materials; material++) needs.elastic[material].count = 0;
    for (int64_t i = 0; i * BATCH < mesh.count; i++) {
        SIMD_PICK(simd, oscillators_find_frequencies)(&mesh.batches[i], mesh.corners, most, per_mass);
        list_demands(&mesh.batches[i], MIN(mesh.count - i * BATCH, BATCH), most > 0, needs);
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

Vibrations vibrations_bound(VibratingMesh mesh, Simd simd) {
    int32_t materials = 0;
    for (int64_t i = 0; i < mesh.count; i++)
        materials = MAX(materials, mesh.batches[i / BATCH].material[i % BATCH] + 1);
    Demands *demands = NEW(Demands, 2L * materials);
    const Needs needs = {demands, demands + materials, materials};
    share_out_masses(mesh, simd, 0, needs);
    share_out_masses(mesh, simd, resolved_limit(needs.elastic, materials, LOST_STIFFNESS) + 1, needs);
    Vibrations vibrations = {resolved_limit(needs.elastic, materials, LOST_STIFFNESS),
                             resolved_limit(needs.viscous, materials, LOST_VISCOSITY)};
    for (int32_t i = 0; i < 2 * materials; i++) ARRAY_FREE(demands[i]);
    free(demands);
    return vibrations;
}
