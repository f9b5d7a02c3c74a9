#include "air/turbulence.h"

#include "core/hash.h"

enum { WAVES_AN_OCTAVE = 4 };

static const double LONGEST_WAVE = 4;
/* Kolmogorov's law: an eddy's speed goes with the cube root of its size. */
static const double WEAKER_AN_OCTAVE = 0.7937;

static Vec3 draw_direction(uint64_t *state) {
    for (;;) {
        Vec3 point;
        point.x = hash_draw(state, -1, 1);
        point.y = hash_draw(state, -1, 1);
        point.z = hash_draw(state, -1, 1);
        if (vec_length(point) > 0.1 && vec_length(point) <= 1) return vec_unit(point);
    }
}

static Wave draw_wave(uint64_t *state, double length, double strength) {
    Vec3 direction = draw_direction(state);
    Vec3 cycles = vec_scale(direction, TURBULENCE_PERIOD / length * hash_draw(state, 0.8, 1.25));
    Wave wave = {.number = vec_scale((Vec3){rint(cycles.x), rint(cycles.y), rint(cycles.z)}, 1 / TURBULENCE_PERIOD)};
    wave.amplitude = vec_scale(vec_unit(vec_cross(wave.number, draw_direction(state))), strength);
    wave.phase = hash_draw(state, 0, 1);
    wave.frequency = hash_draw(state, 0.5, 1.5) * strength / length;
    return wave;
}

Turbulence turbulence_create(uint64_t seed, double speed) {
    Turbulence turbulence;
    uint64_t state = hash_text(seed, "turbulence");
    double length = LONGEST_WAVE, strength = 1, mean_square = 0;
    for (int i = 0; i < TURBULENCE_WAVES; i++) {
        turbulence.waves[i] = draw_wave(&state, length, strength);
        mean_square += strength * strength / 2;
        if ((i + 1) % WAVES_AN_OCTAVE == 0) {
            length /= 2;
            strength *= WEAKER_AN_OCTAVE;
        }
    }
    for (int i = 0; i < TURBULENCE_WAVES; i++) {
        turbulence.waves[i].amplitude = vec_scale(turbulence.waves[i].amplitude, speed / sqrt(mean_square));
        turbulence.waves[i].frequency *= speed;
    }
    return turbulence;
}

Turbulence turbulence_later(const Turbulence *start, double time, Vec3 drift) {
    Turbulence later = *start;
    for (int i = 0; i < TURBULENCE_WAVES; i++) {
        Wave *wave = &later.waves[i];
        double phase = wave->phase + wave->frequency * time - vec_dot(wave->number, drift);
        wave->phase = phase - floor(phase);
    }
    return later;
}
