/* 3 x 3 matrices, for making elements. */
#pragma once

#include "core/vec.h"

typedef struct {
    double at[3][3];
} Matrix;

#define EACH_ENTRY(i, j)                                                                                               \
    _Pragma("GCC unroll 3") for (int i = 0; i < 3; i++) _Pragma("GCC unroll 3") for (int j = 0; j < 3; j++)

static inline Matrix matrix_product(const Matrix *a, const Matrix *b) {
    Matrix product;
    EACH_ENTRY(i, j)
    product.at[i][j] = a->at[i][0] * b->at[0][j] + a->at[i][1] * b->at[1][j] + a->at[i][2] * b->at[2][j];
    return product;
}

static inline double matrix_trace(const Matrix *a) { return a->at[0][0] + a->at[1][1] + a->at[2][2]; }

/* Returns false if the determinant is not positive. */
static inline bool matrix_invert(const Matrix *a, Matrix *inverse) {
    EACH_ENTRY(i, j)
    inverse->at[j][i] = a->at[(i + 1) % 3][(j + 1) % 3] * a->at[(i + 2) % 3][(j + 2) % 3] -
                        a->at[(i + 1) % 3][(j + 2) % 3] * a->at[(i + 2) % 3][(j + 1) % 3];
    double determinant =
        a->at[0][0] * inverse->at[0][0] + a->at[0][1] * inverse->at[1][0] + a->at[0][2] * inverse->at[2][0];
    if (!(determinant > 0)) return false;
    double per_determinant = 1 / determinant;
    EACH_ENTRY(i, j) inverse->at[i][j] *= per_determinant;
    return true;
}

/* To within 2 %, for a matrix whose eigenvalues are real and not negative. In its 32nd power only the largest is left.
 * By Cayley and Hamilton any power is a + b M + c M², so only those three numbers are squared. */
static inline double matrix_largest_eigenvalue(const Matrix *matrix) {
    const double(*m)[3] = matrix->at, trace = matrix_trace(matrix);
    if (!(trace > 0)) return 0;
    double minors[3], unit = 1 / trace;
    for (int i = 0; i < 3; i++)
        minors[i] = m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3];
    /* For M with a trace of 1, M³ = M² - pairs M + volume. */
    double pairs = (minors[0] + m[0][0] * (m[1][1] + m[2][2]) - m[0][1] * m[1][0] - m[0][2] * m[2][0]) * unit * unit;
    double volume = (m[0][0] * minors[0] + m[0][1] * minors[1] + m[0][2] * minors[2]) * unit * unit * unit;
    double a = 0, b = 0, c = 1;
    for (int k = 0; k < 4; k++) {
        double fourth = c * c, third = 2 * b * c + fourth;
        c = b * b + 2 * a * c - pairs * fourth + third;
        b = 2 * a * b + volume * fourth - pairs * third;
        a = a * a + volume * third;
    }
    double squares = 1 - 2 * pairs, cubes = squares - pairs + 3 * volume;
    return trace * (a + b * squares + c * cubes) / (3 * a + b + c * squares);
}
