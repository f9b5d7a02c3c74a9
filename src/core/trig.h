/* Trigonometry that gives the same bits on every processor; the C library picks its variant by processor. */
#pragma once

#define PI 3.14159265358979323846

typedef struct {
    double sin, cos;
} SinCos;

/* Exact at multiples of 90 degrees. */
SinCos trig_degrees(double degrees);
/* The angle of (x, y) in radians, from -pi to pi. */
double trig_atan2(double y, double x);
