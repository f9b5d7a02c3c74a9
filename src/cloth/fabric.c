#include "cloth/fabric.h"

#include "core/closest.h"
#include "core/sort.h"

static const double DAMPING_SECONDS = 0.02; /* at damping 1 */
/* The most that a sweep may look ahead, as the square of the angle through which a hinge would flap meanwhile. */
static const double BEND_RESOLUTION = 0.6;
static const double LEAST_AREA = 1e-12;
static const float NO_STIFFNESS = 1e20f;

static const Material *material_of(const Fabric *fabric, int64_t triangle) {
    return &fabric->garment->materials.items[fabric->pattern->mesh->triangle_region.items[triangle]];
}

static Vec3 rest_normal(const Fabric *fabric, int64_t triangle) {
    const int32_t *corner = fabric->pattern->mesh->triangles.items[triangle].corner,
                  *slot = fabric->pattern->slot_of_vertex;
    return triangle_normal(fabric->rest[slot[corner[0]]], fabric->rest[slot[corner[1]]], fabric->rest[slot[corner[2]]]);
}

static double rest_area(const Fabric *fabric, int64_t triangle) {
    return fmax(vec_length(rest_normal(fabric, triangle)) / 2, LEAST_AREA);
}

static void place_rest_shape(Fabric *fabric) {
    Affine place = placement_affine(fabric->garment->placement);
    Box box = box_empty();
    fabric->rest = NEW(Vec3, fabric->pattern->slot_count);
    for (int32_t slot = 0; slot < fabric->pattern->slot_count; slot++) {
        fabric->rest[slot] = affine_point(&place, pattern_point(fabric->pattern, slot));
        box = box_with(box, fabric->rest[slot]);
    }
    fabric->centre = box_centre(box);
}

/* Each vertex takes a third of each of its triangles. */
static void share_out_triangles(Fabric *fabric, const SelfCollision *settings) {
    const Pattern *pattern = fabric->pattern;
    double total_area = 0;
    for (int64_t triangle = 0; triangle < pattern->mesh->triangles.count; triangle++) {
        double third = rest_area(fabric, triangle) / 3;
        double friction = garment_friction(fabric->garment, pattern->mesh->triangle_region.items[triangle], settings);
        for (int k = 0; k < 3; k++) {
            int32_t slot = pattern->slot_of_vertex[pattern->mesh->triangles.items[triangle].corner[k]];
            fabric->area[slot] += (float)third;
            fabric->mass[slot] += (float)(third * material_of(fabric, triangle)->density);
            fabric->friction[slot] += (float)(third * friction);
            fabric->normal[slot] = row_of(vec_add(row_vec(fabric->normal[slot]), rest_normal(fabric, triangle)), 0);
        }
        fabric->damping += third * material_of(fabric, triangle)->damping;
        total_area += third;
    }
    fabric->damping *= DAMPING_SECONDS / total_area;
    for (int32_t slot = 0; slot < pattern->slot_count; slot++) {
        fabric->friction[slot] /= fabric->area[slot];
        fabric->normal[slot] = row_of(vec_unit(row_vec(fabric->normal[slot])), 0);
    }
}

/* A vertex among slivers would be thrown about by its heavy neighbours, so none is very much lighter than they are. */
static void weigh_down_slivers(Fabric *fabric) {
    const Pattern *pattern = fabric->pattern;
    float *mass = memory_duplicate(fabric->mass, pattern->slot_count, sizeof *mass);
    for (int32_t slot = 0; slot < pattern->slot_count; slot++)
        for (int32_t i = pattern->first_neighbour[slot]; i < pattern->first_neighbour[slot + 1]; i++)
            fabric->mass[slot] = MAX(fabric->mass[slot], mass[pattern->neighbours[i]] / 8);
    for (int32_t slot = 0; slot < pattern->slot_count; slot++) fabric->heaviest = MAX(fabric->heaviest, mass[slot]);
    free(mass);
}

static void measure_edges(Fabric *fabric) {
    const Pattern *pattern = fabric->pattern;
    fabric->reach = NEW(float, pattern->patches.count);
    for (int32_t i = 0; i < pattern->edges.count; i++) {
        const int32_t *slot = pattern->edges.items[i].slot;
        float length = (float)vec_distance(fabric->rest[slot[0]], fabric->rest[slot[1]]);
        fabric->spacing += (double)length / pattern->edges.count;
        for (int k = 0; k < 2; k++) {
            float *reach = &fabric->reach[pattern->patch_of_slot[slot[k]]];
            *reach = MAX(*reach, length);
        }
    }
}

/* The square of the frequency at which a hinge would flap. */
static double hinge_frequency_squared(const Fabric *fabric, const Edge *hinge) {
    double length = vec_distance(fabric->rest[hinge->slot[0]], fabric->rest[hinge->slot[1]]), sum = 0;
    for (int k = 0; k < 2; k++) {
        double lever = length / (2 * rest_area(fabric, hinge->triangle[k]));
        sum += 2 * lever * lever / fabric->mass[hinge->slot[2 + k]];
    }
    return sum / fabric_bend(fabric, hinge).compliance;
}

static double brisk_frequency_squared(const Fabric *fabric) {
    const EdgeOrder *hinges = &fabric->pattern->hinges;
    Keyed *sorted = NEW(Keyed, hinges->count + 1);
    for (int32_t i = 0; i < hinges->count; i++)
        sorted[i] = (Keyed){sort_key_of((float)hinge_frequency_squared(fabric, &hinges->items[i])), i};
    sort_keyed(sorted, hinges->count);
    double found =
        hinges->count ? hinge_frequency_squared(fabric, &hinges->items[sorted[3L * hinges->count / 4].value]) : 0;
    free(sorted);
    return found;
}

/* A sweep that looks further ahead than a hinge takes to flap would soften it. So bending is solved as seldom, and
 * damped as much, as three hinges in four allow. */
static void time_bending(Fabric *fabric, double step_seconds) {
    double most = BEND_RESOLUTION / (brisk_frequency_squared(fabric) + 1), seconds = step_seconds;
    for (fabric->passes_per_bend = MATERIAL_PASSES; fabric->passes_per_bend > 1; fabric->passes_per_bend /= 2) {
        if (2 * seconds * seconds <= most) break;
        seconds /= 2;
    }
    fabric->damping = clamp(most / seconds - seconds, 0, fabric->damping);
}

Fabric fabric_create(const Garment *garment, const Pattern *pattern, const SelfCollision *settings,
                     double step_seconds) {
    int32_t count = pattern->slot_count;
    Fabric fabric = {.garment = garment,
                     .pattern = pattern,
                     .normal = NEW(Row, count),
                     .mass = NEW(float, count),
                     .area = NEW(float, count),
                     .friction = NEW(float, count)};
    place_rest_shape(&fabric);
    share_out_triangles(&fabric, settings);
    weigh_down_slivers(&fabric);
    measure_edges(&fabric);
    time_bending(&fabric, step_seconds);
    fabric_find_pins(&fabric);
    return fabric;
}

Tables fabric_tables(Fabric *fabric) {
    int64_t slots = fabric->pattern->slot_count;
    return (Tables){{TABLE(fabric->rest, slots), TABLE(fabric->normal, slots), TABLE(fabric->mass, slots),
                     TABLE(fabric->area, slots), TABLE(fabric->friction, slots),
                     TABLE(fabric->reach, fabric->pattern->patches.count),
                     TABLE(fabric->pinned.items, fabric->pinned.count),
                     TABLE(fabric->tethers, fabric->tethers ? slots : 0)}};
}

void fabric_free(Fabric *fabric) {
    if (fabric->pattern) tables_free(fabric_tables(fabric));
    *fabric = (Fabric){0};
}

static float compliance_of(double stiffness) {
    return stiffness * NO_STIFFNESS > 1 ? (float)(1 / stiffness) : NO_STIFFNESS;
}

/* A spring of (N/m of the cloth) x (area beside it) / length^2 gives the cloth's modulus on square and on equilateral
 * meshes of any size (Van Gelder 1998). The least share keeps a needle's long sides from going slack. */
Stretch fabric_stretch(const Fabric *fabric, const Edge *edge) {
    double length = vec_distance(fabric->rest[edge->slot[0]], fabric->rest[edge->slot[1]]), stiffness = 0, limit = 0;
    for (int k = 0; k < 2 && edge->triangle[k] != NONE; k++) {
        const Material *material = material_of(fabric, edge->triangle[k]);
        stiffness +=
            material->stretch * fmax(rest_area(fabric, edge->triangle[k]) / fmax(length * length, LEAST_AREA), 0.05);
        limit = fmax(limit, material->stretch_limit);
    }
    return (Stretch){(float)length, compliance_of(stiffness), (float)(length * (1 + limit))};
}

/* The hinge energy of discrete shells (Grinspun et al. 2003), weighted so that a cylinder has the cloth's modulus. */
Bend fabric_bend(const Fabric *fabric, const Edge *hinge) {
    Vec3 origin = fabric->rest[hinge->slot[0]], along = vec_sub(fabric->rest[hinge->slot[1]], origin);
    Vec3 left = vec_unit(vec_cross(along, vec_sub(fabric->rest[hinge->slot[2]], origin)));
    Vec3 right = vec_unit(vec_cross(vec_sub(fabric->rest[hinge->slot[3]], origin), along));
    double modulus =
        (material_of(fabric, hinge->triangle[0])->bend + material_of(fabric, hinge->triangle[1])->bend) / 2;
    double shape =
        vec_dot(along, along) / (rest_area(fabric, hinge->triangle[0]) + rest_area(fabric, hinge->triangle[1]));
    return (Bend){(float)vec_dot(left, right), (float)vec_dot(vec_cross(left, right), vec_unit(along)),
                  compliance_of(modulus * fmin(shape, 100))};
}
