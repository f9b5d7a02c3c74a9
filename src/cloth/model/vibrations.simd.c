#include "cloth/model/matrix_wide.h"

/* Of an element's stiffness. A strain that has less of its own is a mix of the others, but for rounding. */
static const double LEAST_PIVOT = 1e-7;

/* By Cholesky's method. */
void WIDE_NAME(oscillators_set_weights)(Oscillators *batch, const LinearElements *elements) {
    for (int at = 0; at < BATCH; at += DOUBLE_LANES) {
        Matrix left;
        EACH_ENTRY(i, j) left.at[i][j] = doubles_load_floats(elements->stiffness[i][j] + at);
        Doubles least = LEAST_PIVOT * matrix_trace(&left);
        for (int strain = 0; strain < 3; strain++) {
            DoubleMask counts = left.at[strain][strain] > least;
            Doubles mix[3] = {0}, per_root = 1 / doubles_sqrt(left.at[strain][strain]);
            for (int i = strain; i < 3; i++) mix[i] = doubles_or_zero(counts, left.at[strain][i] * per_root);
            EACH_ENTRY(i, j) left.at[i][j] -= mix[i] * mix[j];
            for (int k = 0; k < MOST_CORNERS; k++) {
                Doubles sum = {0};
                for (int i = 0; i < 3; i++) sum += mix[i] * doubles_load_floats(elements->weights[i][k] + at);
                doubles_store_floats(batch->weights[k][strain] + at, sum);
            }
        }
    }
}

/* An element claims a corner's mass by its stiffness there, once it is softened to the frequency `most`. Before that
 * frequency is known, it claims by its area. */
WIDE_INLINE void find_claims(const Oscillators *batch, int at, int corners, double most, Doubles *claims) {
    Doubles softening = doubles_at_most(most / (doubles_load_floats(batch->frequency2 + at) + 1e-30), 1);
    Doubles area = doubles_load_floats(batch->area + at) + 1e-12;
    for (int k = 0; k < corners; k++) {
        Singles squares = {0};
        for (int i = 0; i < 3; i++)
            squares += singles_load(batch->weights[k][i] + at) * singles_load(batch->weights[k][i] + at);
        Doubles stiffness = doubles_of(squares);
        claims[k] = most > 0 ? stiffness * softening : doubles_or_zero(stiffness > 0, area);
    }
}

void WIDE_NAME(oscillators_add_claims)(const Oscillators *batch, int corners, double most, double *sums) {
    for (int at = 0; at < BATCH; at += DOUBLE_LANES) {
        Doubles claims[MOST_CORNERS];
        find_claims(batch, at, corners, most, claims);
        for (int lane = 0; lane < DOUBLE_LANES; lane++)
            for (int k = 0; k < corners; k++) sums[batch->slot[k][at + lane]] += claims[k][lane];
    }
}

void WIDE_NAME(oscillators_find_frequencies)(Oscillators *batch, int corners, double most, const double *per_mass) {
    for (int at = 0; at < BATCH; at += DOUBLE_LANES) {
        Doubles claims[MOST_CORNERS];
        find_claims(batch, at, corners, most, claims);
        Matrix mobility = {0};
        for (int k = 0; k < corners; k++) {
            Doubles weights[3], inverse_mass = doubles_gather(per_mass, batch->slot[k] + at) / claims[k];
            inverse_mass = doubles_or_zero(claims[k] > 0, inverse_mass);
            for (int i = 0; i < 3; i++) weights[i] = doubles_load_floats(batch->weights[k][i] + at);
            EACH_ENTRY(i, j) if (i <= j) mobility.at[i][j] += weights[i] * inverse_mass * weights[j];
        }
        EACH_ENTRY(i, j) if (i > j) mobility.at[i][j] = mobility.at[j][i];
        doubles_store_floats(batch->frequency2 + at, doubles_at_most(matrix_largest_eigenvalue(&mobility), 1e30));
    }
}
