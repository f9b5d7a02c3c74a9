/* A triangle's curvature is the sum over its sides of its share of the angle there, times the side's length over its
 * area, across that side (Grinspun et al. 2006). */
#include "cloth/model/bend_element.h"
#include "cloth/model/matrix_wide.h"

/* The most of its stiffness, in any one shape, that correct_for_mesh may take from an element. */
static const double MOST_CORRECTION = 0.8;

typedef struct {
    Doubles x, y;
} Flat;

/* A facet and its neighbours, unfolded into the plane of its weave. */
typedef struct {
    Flat point[6];
    DoubleMask has_neighbour[3];
    Doubles share[3];     /* of each side's angle */
    Doubles3 moment[3];   /* by side: what it carries when the cloth has each of the three unit curvatures */
    Doubles3 root_moduli; /* see Bender */
} Unfolded;

WIDE_INLINE Flat flat_load(const double lanes[2][BATCH], int at) {
    return (Flat){doubles_load(lanes[0] + at), doubles_load(lanes[1] + at)};
}

WIDE_INLINE Flat flat_sub(Flat a, Flat b) { return (Flat){a.x - b.x, a.y - b.y}; }
WIDE_INLINE Flat flat_along(Flat from, Flat way, Doubles s) { return (Flat){from.x + way.x * s, from.y + way.y * s}; }
WIDE_INLINE Doubles flat_dot(Flat a, Flat b) { return a.x * b.x + a.y * b.y; }

static void unfold_side(const Neighbours *beyond, int at, int side, Unfolded *flat) {
    Flat from = flat->point[(side + 1) % 3], along = flat_sub(flat->point[(side + 2) % 3], from);
    Doubles length = doubles_sqrt(flat_dot(along, along)), per_length = 1 / length;
    Flat out = {along.y * per_length, -along.x * per_length};
    Doubles3 roots = flat->root_moduli;
    flat->moment[side] =
        doubles3_scale((Doubles3){out.x * out.x * roots.x, out.y * out.y * roots.y, out.x * out.y * roots.z}, length);
    Flat base = flat_load(beyond->base, at);
    Doubles area = doubles_load_floats(beyond->area + at), per_base = 1 / doubles_sqrt(flat_dot(base, base));
    Doubles foot = flat_dot(flat_load(beyond->arm, at), base) * per_base * per_base;
    Flat far = flat_along(flat_along(from, along, foot), out, 2 * area * per_base);
    flat->has_neighbour[side] = area > 0;
    flat->point[3 + side] = (Flat){doubles_select(area > 0, far.x, flat->point[side].x),
                                   doubles_select(area > 0, far.y, flat->point[side].y)};
    flat->share[side] = doubles_or_zero(area > 0, doubles_load(beyond->share + at));
}

static void unfold(const BendShapes *shapes, int at, Unfolded *flat) {
    const double(*roots)[BATCH] = shapes->root_moduli;
    flat->root_moduli =
        (Doubles3){doubles_load(roots[0] + at), doubles_load(roots[1] + at), doubles_load(roots[2] + at)};
    flat->point[0] = (Flat){{0}, {0}};
    for (int k = 0; k < 2; k++) flat->point[1 + k] = flat_load(shapes->flat[k], at);
    for (int side = 0; side < 3; side++) unfold_side(&shapes->beyond[side], at, side, flat);
}

/* How each corner's height counts in the angle at a side. */
static void angle_weights(const Unfolded *flat, int side, Singles weights[MOST_CORNERS]) {
    int from = (side + 1) % 3, to = (side + 2) % 3;
    Flat along = flat_sub(flat->point[to], flat->point[from]);
    Doubles length = doubles_sqrt(flat_dot(along, along)), per_length2 = 1 / flat_dot(along, along);
    DoubleMask bends = flat->has_neighbour[side];
    for (int far = side; far < 6; far += 3) {
        Flat arm = flat_sub(flat->point[far], flat->point[from]);
        Doubles lever = doubles_or_zero(bends, length / doubles_abs(along.x * arm.y - along.y * arm.x));
        Doubles foot = doubles_or_zero(bends, flat_dot(arm, along) * per_length2);
        weights[far] = singles_of(lever);
        weights[from] -= singles_of(lever * (1 - foot));
        weights[to] -= singles_of(lever * foot);
    }
}

/* A free edge carries no moment, so its angle is whatever costs least. */
static void angle_stiffness(const Unfolded *flat, Doubles area, Matrix *stiffness) {
    Doubles per_area = 1 / area;
    EACH_ENTRY(i, j) stiffness->at[i][j] = doubles3_dot(flat->moment[i], flat->moment[j]) * per_area;
    for (int side = 0; side < 3; side++) {
        const Matrix was = *stiffness;
        DoubleMask is_free = ~flat->has_neighbour[side] & (was.at[side][side] > 0);
        EACH_ENTRY(i, j)
        stiffness->at[i][j] -= doubles_or_zero(is_free, was.at[i][side] * was.at[side][j] / was.at[side][side]);
    }
    EACH_ENTRY(i, j) stiffness->at[i][j] *= flat->share[i] * flat->share[j];
}

/* The angle at a side when the cloth has each of the three unit curvatures. */
static Doubles3 angles_when_curved(const Unfolded *flat, const Singles weights[MOST_CORNERS]) {
    Doubles3 sum = {{0}, {0}, {0}}, roots = flat->root_moduli;
    for (int k = 0; k < 6; k++) {
        Flat at = flat->point[k];
        sum = doubles3_along(sum, (Doubles3){at.x * at.x, at.y * at.y, at.x * at.y}, doubles_of(weights[k]));
    }
    return (Doubles3){sum.x / (2 * roots.x), sum.y / (2 * roots.y), sum.z / roots.z};
}

/* Sharing out the angles is exact only where neighbours make parallelograms; other meshes come out up to 40 % too
 * stiff. So each side's own stiffness is lowered by what best gives its true moment under uniform curvature. */
static void correct_for_mesh(const Unfolded *flat, const Doubles3 angles[3], Matrix *stiffness) {
    Matrix compliance;
    DoubleMask corrected = matrix_invert(stiffness, &compliance);
    Doubles excess[3];
    for (int side = 0; side < 3; side++) {
        corrected &= flat->has_neighbour[side] & (flat->share[side] != 1);
        Doubles3 error = doubles3_scale(flat->moment[side], -flat->share[side]);
        for (int k = 0; k < 3; k++) error = doubles3_along(error, angles[k], stiffness->at[side][k]);
        excess[side] =
            doubles_at_least(doubles3_dot(error, angles[side]) / doubles3_dot(angles[side], angles[side]), 0);
    }
    EACH_ENTRY(i, j) compliance.at[i][j] *= excess[j];
    Doubles taken = MOST_CORRECTION / doubles_at_least(matrix_largest_eigenvalue(&compliance), MOST_CORRECTION);
    for (int side = 0; side < 3; side++) stiffness->at[side][side] -= doubles_or_zero(corrected, taken * excess[side]);
}

void WIDE_NAME(bend_elements_of)(const BendShapes *shapes, LinearElements *elements) {
    for (int at = 0; at < BATCH; at += DOUBLE_LANES) {
        Unfolded flat;
        unfold(shapes, at, &flat);
        Doubles3 angles[3];
        for (int side = 0; side < 3; side++) {
            Singles weights[MOST_CORNERS] = {0};
            angle_weights(&flat, side, weights);
            for (int k = 0; k < MOST_CORNERS; k++) singles_store(elements->weights[side][k] + at, weights[k]);
            angles[side] = angles_when_curved(&flat, weights);
        }
        Matrix stiffness;
        angle_stiffness(&flat, doubles_load_floats(shapes->area + at), &stiffness);
        correct_for_mesh(&flat, angles, &stiffness);
        EACH_ENTRY(i, j) doubles_store_floats(elements->stiffness[i][j] + at, stiffness.at[i][j]);
    }
}
