#include "cloth/model/bend_element.h"

/* The softer direction has at least this share of the other's stiffness, which keeps the matrices invertible. */
static const double LEAST_STIFFNESS_RATIO = 1e-4;
/* Radians a second. Slower modes than this are damped less than the material says. */
static const double SLOWEST_MODE = 3;
/* A cantilever's lowest frequency is this times sqrt(bend / density) / length^2. */
static const double CANTILEVER_MODE = 3.516;

/* N·m that `keep_shape` adds at 1, as of thin card. It goes by the fourth power, so that a half gives leather. */
static const double FIRMEST_BEND = 0.01;

static double mean_bend(const Material *material) {
    double floor = LEAST_STIFFNESS_RATIO * fmax(material->bend.warp, material->bend.weft);
    return sqrt(fmax(material->bend.warp, floor) * fmax(material->bend.weft, floor));
}

static Material stiffened_material(const ElementSource *source, const Facet *facet) {
    Material material = *facet_material(source, facet);
    double squared = (double)facet->keep_shape * facet->keep_shape;
    double most = MOST_BEND_FOR_STRETCH * fmax(material.stretch.warp, material.stretch.weft);
    material.bend.warp = fmin(material.bend.warp + FIRMEST_BEND * squared * squared, most);
    material.bend.weft = fmin(material.bend.weft + FIRMEST_BEND * squared * squared, most);
    return material;
}

static bool has_same_material(const Facet *a, const Facet *b) {
    return a->region == b->region && a->keep_shape == b->keep_shape;
}

Bender bender_create(const ElementSource *source) {
    double *compliances = NEW(double, source->facets.count), bend = 0;
    ARRAY_EACH (facet, source->facets) {
        if (facet == source->facets.items || !has_same_material(facet, facet - 1)) {
            Material material = stiffened_material(source, facet);
            bend = mean_bend(&material);
        }
        compliances[facet - source->facets.items] = !facet->degenerate && bend > 1e-20 ? facet->area / bend : 0;
    }
    return (Bender){source, .compliances = compliances};
}

void bender_free(Bender *bender) { free(bender->compliances); }

/* The two facets take the angle as springs in series would. One that the pins hold flat takes none, so a clamp acts at
 * its very edge. */
static double share_of_angle(const Bender *bender, const Facet *facet, const Facet *other) {
    if (facet_is_held(bender->source, other)) return 1;
    double own = bender->compliances[facet - bender->source->facets.items];
    return own / (own + bender->compliances[other - bender->source->facets.items]);
}

/* Returns the slot of the far corner. */
static int32_t set_neighbour(const Bender *bender, const Facet *facet, int side, Neighbours *beyond, int lane) {
    int32_t across = facet->across[side];
    if (across == NONE || !resists_bending(bender, across / 3)) return facet->slot[side];
    const Facet *other = &bender->source->facets.items[across / 3];
    int far = across % 3, start = (far + 1 + facet_is_wound_like(facet, side, other)) % 3;
    Vec3 base = facet_side(other, start, 3 - far - start), arm = facet_side(other, start, far);
    for (int axis = 0; axis < 2; axis++) {
        beyond->base[axis][lane] = vec_axis(base, axis);
        beyond->arm[axis][lane] = vec_axis(arm, axis);
    }
    beyond->share[lane] = share_of_angle(bender, facet, other);
    beyond->area[lane] = other->area;
    return other->slot[far];
}

/* The C library's would differ from processor to processor. */
static double cube_root(double value) {
    double root = 1;
    for (int k = 0; k < 24; k++) root = sqrt(sqrt(root * value));
    return root;
}

/* Of the slowest mode in which bending matters: the whole garment as a cantilever, or in cloth too limp for that, a
 * fold as long as its bending length, swinging under gravity. */
static double slow_frequency(const ElementSource *source, const Material *material) {
    double stiffness = mean_bend(material) / material->density, length = source->span;
    double flapping = CANTILEVER_MODE * sqrt(stiffness) / (length * length);
    double bending_length = source->gravity > 0 ? cube_root(stiffness / source->gravity) + 1e-9 : 1;
    return fmax(sqrt(flapping * flapping + source->gravity / (2 * bending_length)), SLOWEST_MODE);
}

static float relaxation_of(const ElementSource *source, const Material *material) {
    return (float)(2 * material->damping / slow_frequency(source, material));
}

static void take_material(Bender *bender, const Facet *facet) {
    const ElementSource *source = bender->source;
    Material material = stiffened_material(source, facet);
    double floor = LEAST_STIFFNESS_RATIO * fmax(material.bend.warp, material.bend.weft);
    bender->root_moduli[WARP] = sqrt(fmax(material.bend.warp, floor));
    bender->root_moduli[WEFT] = sqrt(fmax(material.bend.weft, floor));
    bender->root_moduli[SHEAR] = sqrt(2 * mean_bend(&material));
    bender->relaxation = relaxation_of(source, facet->keep_shape > 0 ? &material : facet_material(source, facet));
    bender->last = facet;
}

static void set_lane(Bender *bender, const Facet *facet, BendShapes *shapes, Oscillators *batch, int lane) {
    if (!bender->last || !has_same_material(facet, bender->last)) take_material(bender, facet);
    for (int k = 0; k < 4; k++) shapes->flat[k / 2][k % 2][lane] = facet->flat[k / 2][k % 2];
    for (int k = 0; k < 3; k++) {
        shapes->root_moduli[k][lane] = bender->root_moduli[k];
        batch->slot[k][lane] = facet->slot[k];
        batch->slot[3 + k][lane] = set_neighbour(bender, facet, k, &shapes->beyond[k], lane);
    }
    shapes->area[lane] = batch->area[lane] = facet->area;
    batch->relaxation[lane] = bender->relaxation;
    batch->material[lane] = 2 * bender->source->materials[facet->region] + (facet->keep_shape > 0);
}

void bend_elements(Bender *bender, Indices facets, LinearElements *elements, Oscillators *batch) {
    BendShapes shapes = {0};
    for (int lane = 0; lane < facets.count; lane++)
        set_lane(bender, &bender->source->facets.items[facets.items[lane]], &shapes, batch, lane);
    SIMD_PICK(bender->source->simd, bend_elements_of)(&shapes, elements);
    SIMD_PICK(bender->source->simd, oscillators_set_weights)(batch, elements);
}

RestAngle rest_angle(Facets facets, const Facet *facet, int side) {
    const Facet *other = &facets.items[facet->across[side] / 3];
    if (facet->sewn && other->sewn) return (RestAngle){1, 0}; /* a seam lies flat, however its panels were placed */
    Vec3 own = floats_vec(facet->normal),
         beyond = vec_scale(floats_vec(other->normal), facet_is_wound_like(facet, side, other) ? 1 : -1);
    Vec3 turn = vec_cross(beyond, own),
         along = facet_direction(facet, facet_side(facet, (side + 1) % 3, (side + 2) % 3));
    return (RestAngle){(float)vec_dot(own, beyond), (float)copysign(vec_length(turn), vec_dot(turn, along))};
}
