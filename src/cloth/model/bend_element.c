/* A triangle's curvature is the sum over its sides of its share of the angle there, times the side's length over its
 * area, across that side (Grinspun et al. 2006). */
#include "cloth/model/bend_element.h"

/* The softer direction has at least this share of the other's stiffness, which keeps the matrices invertible. */
static const double LEAST_STIFFNESS_RATIO = 1e-4;
/* The most of its stiffness, in any one shape, that correct_for_mesh may take from an element. */
static const double MOST_CORRECTION = 0.8;
/* Radians a second. Slower modes than this are damped less than the material says. */
static const double SLOWEST_MODE = 3;
/* A cantilever's lowest frequency is this times sqrt(bend / density) / length^2. */
static const double CANTILEVER_MODE = 3.516;

/* N·m that `keep_shape` adds at 1, as of thin card. It goes by the fourth power, so that a half gives leather. */
static const double FIRMEST_BEND = 0.01;

/* A facet and its neighbours, unfolded into the plane of its weave. */
typedef struct {
    Vec3 point[6];
    const Facet *neighbour[3]; /* NULL at a free edge */
    double share[3];           /* of each side's angle */
    Vec3 moment[3];            /* by side: what it carries when the cloth has each of the three unit curvatures */
    Vec3 root_moduli;          /* the roots of the stiffness along the warp, along the weft, and in twist */
} Unfolded;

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
static double share_of_angle(const ElementSource *source, const double *compliances, const Facet *facet,
                             const Facet *other) {
    if (facet_is_held(source, other)) return 1;
    double own = compliances[facet - source->facets.items];
    return own / (own + compliances[other - source->facets.items]);
}

static void unfold_side(const ElementSource *source, const double *compliances, const Facet *facet, int side,
                        Unfolded *flat) {
    Vec3 from = flat->point[(side + 1) % 3], along = vec_sub(flat->point[(side + 2) % 3], from);
    double length = vec_length(along);
    Vec3 out = vec_scale((Vec3){along.y, -along.x, 0}, 1 / length);
    flat->moment[side] =
        vec_scale(vec_mul((Vec3){out.x * out.x, out.y * out.y, out.x * out.y}, flat->root_moduli), length);
    flat->point[3 + side] = flat->point[side];
    const Facet *other = facet->across[side] == NONE ? NULL : &source->facets.items[facet->across[side] / 3];
    if (!other || compliances[other - source->facets.items] == 0) return;
    int far = facet->across[side] % 3, start = (far + 1 + facet_is_wound_like(facet, side, other)) % 3;
    Vec3 base = facet_side(other, start, 3 - far - start);
    double per_base = 1 / vec_length(base), foot = vec_dot(facet_side(other, start, far), base) * per_base * per_base;
    flat->point[3 + side] = vec_along(vec_along(from, along, foot), out, 2 * other->area * per_base);
    flat->neighbour[side] = other;
    flat->share[side] = share_of_angle(source, compliances, facet, other);
}

static Vec3 root_moduli_of(const Material *material) {
    double floor = LEAST_STIFFNESS_RATIO * fmax(material->bend.warp, material->bend.weft);
    return (Vec3){sqrt(fmax(material->bend.warp, floor)), sqrt(fmax(material->bend.weft, floor)),
                  sqrt(2 * mean_bend(material))};
}

static Unfolded unfold(const ElementSource *source, const double *compliances, const Facet *facet, Vec3 root_moduli) {
    Unfolded flat = {.root_moduli = root_moduli};
    for (int corner = 0; corner < 3; corner++) flat.point[corner] = facet_point(facet, corner);
    for (int side = 0; side < 3; side++) unfold_side(source, compliances, facet, side, &flat);
    return flat;
}

/* How each corner's height counts in the angle at a side. */
static void angle_weights(const Unfolded *flat, int side, float weights[MOST_CORNERS]) {
    int from = (side + 1) % 3, to = (side + 2) % 3;
    Vec3 along = vec_sub(flat->point[to], flat->point[from]);
    double length = vec_length(along), per_length2 = 1 / vec_dot(along, along);
    for (int far = side; far < 6; far += 3) {
        Vec3 arm = vec_sub(flat->point[far], flat->point[from]);
        double lever = length / fabs(vec_cross(along, arm).z), foot = vec_dot(arm, along) * per_length2;
        weights[far] = (float)lever;
        weights[from] -= (float)(lever * (1 - foot));
        weights[to] -= (float)(lever * foot);
    }
}

/* A free edge carries no moment, so its angle is whatever costs least. */
static Matrix angle_stiffness(const Unfolded *flat, double area) {
    Matrix stiffness;
    double per_area = 1 / area;
    EACH_ENTRY(i, j) stiffness.at[i][j] = vec_dot(flat->moment[i], flat->moment[j]) * per_area;
    for (int side = 0; side < 3; side++) {
        if (flat->neighbour[side] || !(stiffness.at[side][side] > 0)) continue;
        Matrix was = stiffness;
        EACH_ENTRY(i, j) stiffness.at[i][j] -= was.at[i][side] * was.at[side][j] / was.at[side][side];
    }
    EACH_ENTRY(i, j) stiffness.at[i][j] *= flat->share[i] * flat->share[j];
    return stiffness;
}

/* The angle at a side when the cloth has each of the three unit curvatures. */
static Vec3 angles_when_curved(const Unfolded *flat, const float weights[MOST_CORNERS]) {
    Vec3 sum = {0}, roots = flat->root_moduli;
    for (int k = 0; k < 6; k++) {
        Vec3 at = flat->point[k];
        sum = vec_along(sum, (Vec3){at.x * at.x, at.y * at.y, at.x * at.y}, weights[k]);
    }
    return (Vec3){sum.x / (2 * roots.x), sum.y / (2 * roots.y), sum.z / roots.z};
}

/* Sharing out the angles is exact only where neighbours make parallelograms; other meshes come out up to 40 % too
 * stiff. So each side's own stiffness is lowered by what best gives its true moment under uniform curvature. */
static void correct_for_mesh(const Unfolded *flat, const LinearElement *linear, Matrix *stiffness) {
    Matrix compliance;
    for (int side = 0; side < 3; side++)
        if (!flat->neighbour[side] || flat->share[side] == 1) return;
    if (!matrix_invert(stiffness, &compliance)) return;
    Vec3 angles[3];
    double excess[3];
    for (int side = 0; side < 3; side++) angles[side] = angles_when_curved(flat, linear->weights[side]);
    for (int side = 0; side < 3; side++) {
        Vec3 error = vec_scale(flat->moment[side], -flat->share[side]);
        for (int k = 0; k < 3; k++) error = vec_along(error, angles[k], stiffness->at[side][k]);
        double wanted = vec_dot(error, angles[side]) / vec_dot(angles[side], angles[side]);
        excess[side] = MAX(wanted, 0);
    }
    EACH_ENTRY(i, j) compliance.at[i][j] *= excess[j];
    bool is_slight = matrix_trace(&compliance) <= MOST_CORRECTION; /* which no eigenvalue exceeds */
    double taken = is_slight ? 1 : MOST_CORRECTION / fmax(matrix_largest_eigenvalue(&compliance), MOST_CORRECTION);
    for (int side = 0; side < 3; side++) stiffness->at[side][side] -= taken * excess[side];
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

static LinearElement linear_form(const ElementSource *source, const Facet *facet, const Unfolded *flat) {
    LinearElement linear = {.area = facet->area,
                            .material = 2 * source->materials[facet->region] + (facet->keep_shape > 0)};
    for (int side = 0; side < 3; side++) {
        const Facet *other = flat->neighbour[side];
        linear.slot[side] = facet->slot[side];
        linear.slot[3 + side] = other ? other->slot[facet->across[side] % 3] : facet->slot[side];
        if (other) angle_weights(flat, side, linear.weights[side]);
    }
    Matrix stiffness = angle_stiffness(flat, facet->area);
    correct_for_mesh(flat, &linear, &stiffness);
    EACH_ENTRY(i, j) linear.stiffness[i][j] = (float)stiffness.at[i][j];
    return linear;
}

LinearElement bend_element(Bender *bender, const Facet *facet) {
    const ElementSource *source = bender->source;
    if (!bender->last || !has_same_material(facet, bender->last)) {
        Material material = stiffened_material(source, facet);
        bender->root_moduli = root_moduli_of(&material);
        bender->relaxation = relaxation_of(source, facet->keep_shape > 0 ? &material : facet_material(source, facet));
    }
    bender->last = facet;
    Unfolded flat = unfold(source, bender->compliances, facet, bender->root_moduli);
    LinearElement element = linear_form(source, facet, &flat);
    element.relaxation = bender->relaxation;
    return element;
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
