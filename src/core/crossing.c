#include "core/crossing.h"

#include "core/closest.h"

/* The volume that the point spans with the triangle, as a polynomial in the share of the motion. */
typedef struct {
    double c0, c1, c2, c3;
} Cubic;

static double cubic_at(const Cubic *f, double s) { return ((f->c3 * s + f->c2) * s + f->c1) * s + f->c0; }

/* Fills `cuts` with 0, the turning points between 0 and 1, and 1; returns their number. */
static int monotone_pieces(const Cubic *f, double cuts[4]) {
    int count = 0;
    cuts[count++] = 0;
    double discriminant = f->c2 * f->c2 - 3 * f->c3 * f->c1;
    if (discriminant > 0) {
        double q = -(f->c2 + copysign(sqrt(discriminant), f->c2));
        double a = f->c1 / q, b = f->c3 != 0 ? q / (3 * f->c3) : INFINITY;
        double turns[2] = {MIN(a, b), MAX(a, b)};
        for (int i = 0; i < 2; i++)
            if (turns[i] > 0 && turns[i] < 1) cuts[count++] = turns[i];
    }
    cuts[count++] = 1;
    return count;
}

/* Newton's method, kept between `low` and `high` by halving. */
static double root_between(const Cubic *f, double low, double high, bool from_front) {
    double guess = low;
    for (int i = 0; i < 60; i++) {
        double value = cubic_at(f, guess), slope = (3 * f->c3 * guess + 2 * f->c2) * guess + f->c1;
        if ((value >= 0) == from_front)
            low = guess;
        else
            high = guess;
        double next = slope != 0 ? guess - value / slope : INFINITY;
        if (next < low || next > high) next = (low + high) / 2;
        if (fabs(next - guess) <= 1e-15 * guess) return next;
        guess = next;
    }
    return guess;
}

static Move3 relative(Move3 a, Move3 to) { return (Move3){vec_sub(a.from, to.from), vec_sub(a.to, to.to)}; }
static Vec3 moved(Move3 a, double share) { return vec_lerp(a.from, a.to, share); }

static Cubic volume_of(Move3 point, Move3 b, Move3 c) {
    Vec3 db = vec_sub(b.to, b.from), dc = vec_sub(c.to, c.from), dp = vec_sub(point.to, point.from);
    Vec3 n0 = vec_cross(b.from, c.from), n1 = vec_add(vec_cross(b.from, dc), vec_cross(db, c.from));
    Vec3 n2 = vec_cross(db, dc);
    return (Cubic){vec_dot(point.from, n0), vec_dot(point.from, n1) + vec_dot(dp, n0),
                   vec_dot(point.from, n2) + vec_dot(dp, n1), vec_dot(dp, n2)};
}

bool crossing_of_triangle(Move3 point, const Move3 corners[3], CrossingSides sides, double margin,
                          TriangleCrossing *crossing) {
    Move3 p = relative(point, corners[0]), b = relative(corners[1], corners[0]), c = relative(corners[2], corners[0]);
    Cubic volume = volume_of(p, b, c);
    if (fabs(volume.c0) > 1.001 * (fabs(volume.c1) + fabs(volume.c2) + fabs(volume.c3))) return false;
    double cuts[4];
    int count = monotone_pieces(&volume, cuts);
    /* The end is measured as the next motion will measure its start, so that the two agree about the side. */
    double last = vec_dot(p.to, vec_cross(b.to, c.to));
    bool in_front = volume.c0 >= 0;
    for (int i = 1; i < count; i++) {
        bool from_front = in_front;
        in_front = (i == count - 1 ? last : cubic_at(&volume, cuts[i])) >= 0;
        if (in_front == from_front || !(sides & (from_front ? CROSS_FROM_FRONT : CROSS_FROM_BACK))) continue;
        double share = root_between(&volume, cuts[i - 1], cuts[i], from_front);
        TrianglePoint nearest = closest_on_triangle(moved(p, share), vec_all(0), moved(b, share), moved(c, share));
        if (vec_distance(nearest.point, moved(p, share)) > margin) continue;
        *crossing = (TriangleCrossing){share, nearest.weights, from_front};
        return true;
    }
    return false;
}
