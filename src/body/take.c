#include "body/take.h"

/* A step that moves the cloth this many times as far as the one before is a jump. */
static const double JUMP_RATIO = 2;
enum { NEAR_JUMP = 2 }; /* samples */

static void add_sample(TakeMix *mix, const Take *take, int64_t sample, double weight) {
    mix->points[mix->count] = (const float(*)[3])take->points + sample * take->slot_count;
    mix->weights[mix->count++] = weight;
}

static int64_t sample_after(const Take *take, int64_t sample) {
    return sample == take->seam ? take->sample_count : (sample + 1) % take->sample_count;
}

/* Of all its points together, on the way from a sample to the next. */
static double motion_after(const Take *take, int64_t sample) {
    sample = (sample + take->sample_count) % take->sample_count;
    double sum = 0;
    for (int64_t slot = 0; slot < take->slot_count; slot++)
        sum += vec_distance(floats_vec(take->points[sample * take->slot_count + slot]),
                            floats_vec(take->points[sample_after(take, sample) * take->slot_count + slot]));
    return sum;
}

/* Where the clip starts again just at a sample, rounding has decided on which side of that the jump was simulated. */
int64_t take_find_jump(const Take *take) {
    if (!take->loops || take->clip_duration == 0 || take->sample_count < 4 * NEAR_JUMP) return NONE;
    int64_t nearest = (int64_t)round(looped_time(take->clip_start - take->start, take->clip_duration) / take->interval);
    int64_t sample = motion_after(take, nearest - 1) > motion_after(take, nearest) ? nearest - 1 : nearest;
    sample = (sample + take->sample_count) % take->sample_count;
    return motion_after(take, sample) > JUMP_RATIO * motion_after(take, sample - 1) ? sample : NONE;
}

/* Cloth that was part of the way through the jump would lie in the skin, so it waits on the body's side. */
static double on_side_of_body(const Take *take, double at, double clip_time) {
    double samples = (double)take->sample_count, jump = (double)take->jump;
    double past = looped_time(at - jump + samples / 2, samples) - samples / 2;
    if (take->jump == NONE || fabs(past) > NEAR_JUMP) return at;
    bool has_jumped = looped_time(clip_time - take->clip_start, take->clip_duration) < take->clip_duration / 2;
    return jump + (has_jumped ? fmax(past, 1) : fmin(past, 0));
}

void take_mix_add(TakeMix *mix, const Take *take, double clip_time, double share) {
    double samples = (double)take->sample_count, at = (clip_time - take->start) / take->interval;
    at = take->loops ? clamp(looped_time(on_side_of_body(take, at, clip_time), samples), 0, samples)
                     : clamp(at, 0, samples - 1);
    int64_t before = (int64_t)at;
    add_sample(mix, take, before % take->sample_count, share * (1 - (at - (double)before)));
    add_sample(mix, take, sample_after(take, before % take->sample_count), share * (at - (double)before));
}

TakeMix take_mix(const Cast *cast, int64_t agent, double time) {
    TakeMix mix = {0};
    PlayedTake played[MOST_BLENDED];
    int count = playback_takes(cast, agent, time, played);
    for (int i = 0; i < count; i++)
        take_mix_add(&mix, &cast->takes[played[i].take], played[i].clip_time, played[i].share);
    return mix;
}

TakeMix take_chief(const Cast *cast, int64_t agent, double time, double later) {
    TakeMix mix = {0};
    PlayedTake played[MOST_BLENDED], *chief = played;
    int count = playback_takes(cast, agent, time, played);
    for (int i = 1; i < count; i++) chief = played[i].share > chief->share ? &played[i] : chief;
    take_mix_add(&mix, &cast->takes[chief->take], chief->clip_time + chief->rate * later, 1);
    return mix;
}
