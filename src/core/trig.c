#include "core/trig.h"

#include <math.h>

SinCos trig_degrees(double degrees) {
    double quarters = floor(degrees / 90 + 0.5), x = (degrees - 90 * quarters) * (PI / 180);
    double sine = 1, cosine = 1;
    for (int n = x == 0 ? 0 : 18; n > 0; n -= 2) {
        sine = 1 - sine * x * x / (n * (n + 1));
        cosine = 1 - cosine * x * x / (n * (n - 1));
    }
    sine *= x;
    double quadrant = quarters - 4 * floor(quarters / 4);
    if (quadrant == 0) return (SinCos){sine, cosine};
    if (quadrant == 1) return (SinCos){cosine, -sine};
    return quadrant == 2 ? (SinCos){-sine, -cosine} : (SinCos){-cosine, sine};
}

/* For 0 <= tangent <= 1. Halving the angle twice makes the series short. */
static double arctangent(double tangent) {
    for (int i = 0; i < 2; i++) tangent /= 1 + sqrt(1 + tangent * tangent);
    double sum = 0;
    for (int n = 23; n > 0; n -= 2) sum = 1.0 / n - sum * tangent * tangent;
    return 4 * tangent * sum;
}

double trig_atan2(double y, double x) {
    double rise = fabs(y), run = fabs(x);
    if (rise == 0 && run == 0) return 0;
    double angle = rise <= run ? arctangent(rise / run) : PI / 2 - arctangent(run / rise);
    return copysign(x < 0 ? PI - angle : angle, y);
}
