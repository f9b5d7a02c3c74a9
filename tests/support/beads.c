#include "support/beads.h"

ThrongPoints particles_at(Throng *throng, int64_t frame) {
    play_to(throng, frame);
    return throng_particles(throng);
}

Box particles_bounds(ThrongPoints points) {
    Box box = box_empty();
    for (int64_t i = 0; i < points.count; i++) box = box_with(box, position_of(points, i));
    return box;
}

double particles_speed(ThrongPoints points) {
    double sum = 0;
    for (int64_t i = 0; i < points.count; i++) sum += vec_dot(velocity_of(points, i), velocity_of(points, i));
    return sqrt(sum / (double)points.count);
}

Overlaps particles_overlaps(ThrongPoints points, double diameter) {
    Overlaps overlaps = {0};
    int count = 0;
    for (int64_t a = 0; a < points.count; a++) {
        for (int64_t b = 0; b < a; b++) {
            double share = 1 - vec_distance(position_of(points, a), position_of(points, b)) / diameter;
            if (share <= 0) continue;
            overlaps.mean += (share - overlaps.mean) / ++count;
            overlaps.largest = MAX(overlaps.largest, share);
        }
    }
    return overlaps;
}
