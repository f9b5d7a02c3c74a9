/* A 3 x 3 matrix in each lane, for the kernels that make elements. */
#pragma once

#include "cloth/model/vibrations.h"
#include "core/wide_double.h"

typedef struct {
    Doubles at[3][3];
} Matrix;

WIDE_INLINE Doubles matrix_trace(const Matrix *a) { return a->at[0][0] + a->at[1][1] + a->at[2][2]; }

/* Returns the lanes whose determinant is positive. The others' inverses mean nothing. */
WIDE_INLINE DoubleMask matrix_invert(const Matrix *a, Matrix *inverse) {
    EACH_ENTRY(i, j)
    inverse->at[j][i] = a->at[(i + 1) % 3][(j + 1) % 3] * a->at[(i + 2) % 3][(j + 2) % 3] -
                        a->at[(i + 1) % 3][(j + 2) % 3] * a->at[(i + 2) % 3][(j + 1) % 3];
    Doubles determinant =
        a->at[0][0] * inverse->at[0][0] + a->at[0][1] * inverse->at[1][0] + a->at[0][2] * inverse->at[2][0];
    Doubles per_determinant = 1 / determinant;
    EACH_ENTRY(i, j) inverse->at[i][j] *= per_determinant;
    return determinant > 0;
}

/* To within 2 %, for a matrix whose eigenvalues are real and not negative. In its 32nd power only the largest is left.
 * By Cayley and Hamilton any power is a + b M + c M², so only those three numbers are squared. */
WIDE_INLINE Doubles matrix_largest_eigenvalue(const Matrix *matrix) {
    const Doubles(*m)[3] = matrix->at, trace = matrix_trace(matrix);
    Doubles minors[3], unit = 1 / trace;
    for (int i = 0; i < 3; i++)
        minors[i] = m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3];
    /* For M with a trace of 1, M³ = M² - pairs M + volume. */
    Doubles pairs = (minors[0] + m[0][0] * (m[1][1] + m[2][2]) - m[0][1] * m[1][0] - m[0][2] * m[2][0]) * unit * unit;
    Doubles volume = (m[0][0] * minors[0] + m[0][1] * minors[1] + m[0][2] * minors[2]) * unit * unit * unit;
    Doubles a = {0}, b = {0}, c = doubles_all(1);
    for (int k = 0; k < 4; k++) {
        Doubles fourth = c * c, third = 2 * b * c + fourth;
        c = b * b + 2 * a * c - pairs * fourth + third;
        b = 2 * a * b + volume * fourth - pairs * third;
        a = a * a + volume * third;
    }
    Doubles squares = 1 - 2 * pairs, cubes = squares - pairs + 3 * volume;
    return doubles_or_zero(trace > 0, trace * (a + b * squares + c * cubes) / (3 * a + b + c * squares));
}
