/* A take is the cloth of one simulated agent through one clip, relative to its root. Agents in the background play
 * takes in place of being simulated. */
#pragma once

#include "body/playback.h"

typedef struct Take {
    double start, interval; /* in the clip's seconds: of its first sample, and between two */
    bool loops;             /* its first sample follows its last; otherwise both hold */
    int64_t sample_count, slot_count;
    int64_t seam; /* the sample that leads on to one more, which is stored last, and not to the next */
    double clip_start, clip_duration;
    int64_t jump; /* the sample after which the body jumps, as a loop that does not quite close starts again; or NONE */
    float (*points)[3];      /* [sample][slot]: the slots of the outfit's garments, one garment after another */
    int64_t first_slots[64]; /* of each garment, by its place in the character's `wears` */
} Take;

/* For a take that is simulated for this long. Each step is a sample, since the guard keeps the straight way through
 * one step free of crossings. */
static inline double take_samples_at(double seconds, double steps_a_second) {
    return ceil(fmax(fmax(steps_a_second, 24) * seconds, 4));
}

/* Before its steps are known: at those of a brisk walk. */
static inline double take_samples(double seconds) { return take_samples_at(seconds, 240); }

static inline int64_t take_point_count(const Take *take) { return (take->sample_count + 1) * take->slot_count; }

/* Once its points are recorded. */
int64_t take_find_jump(const Take *take);

/* The samples that an agent's cloth is a weighted sum of at one time. */
typedef struct {
    int count;
    const float (*points[2 * MOST_BLENDED])[3];
    double weights[2 * MOST_BLENDED];
} TakeMix;

void take_mix_add(TakeMix *mix, const Take *take, double clip_time, double share);
/* The agent must have a take, and the cast its takes. */
TakeMix take_mix(const Cast *cast, int64_t agent, double time);
/* Only the take with the greatest share at a time, as it is some seconds `later`. */
TakeMix take_chief(const Cast *cast, int64_t agent, double time, double later);

/* Relative to the agent's root. */
static inline Vec3 take_point(const TakeMix *mix, int64_t slot) {
    Vec3 sum = {0, 0, 0};
    for (int i = 0; i < mix->count; i++) sum = vec_along(sum, floats_vec(mix->points[i][slot]), mix->weights[i]);
    return sum;
}
