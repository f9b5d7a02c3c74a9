#include "body/take.h"

static void add_sample(TakeMix *mix, const Take *take, int64_t sample, double weight) {
    mix->points[mix->count] = (const float(*)[3])take->points + sample * take->slot_count;
    mix->weights[mix->count++] = weight;
}

static void add_take(TakeMix *mix, const Take *take, double clip_time, double share) {
    double samples = (double)take->sample_count, at = (clip_time - take->start) / take->interval;
    at = take->loops ? clamp(looped_time(at, samples), 0, samples) : clamp(at, 0, samples - 1);
    int64_t before = (int64_t)at;
    add_sample(mix, take, before % take->sample_count, share * (1 - (at - (double)before)));
    add_sample(mix, take,
               before % take->sample_count == take->seam ? take->sample_count : (before + 1) % take->sample_count,
               share * (at - (double)before));
}

TakeMix take_mix(const Cast *cast, int64_t agent, double time) {
    TakeMix mix = {0};
    PlayedTake played[MOST_BLENDED];
    int count = playback_takes(cast, agent, time, played);
    for (int i = 0; i < count; i++) add_take(&mix, &cast->takes[played[i].take], played[i].clip_time, played[i].share);
    return mix;
}

TakeMix take_chief(const Cast *cast, int64_t agent, double time, double later) {
    TakeMix mix = {0};
    PlayedTake played[MOST_BLENDED], *chief = played;
    int count = playback_takes(cast, agent, time, played);
    for (int i = 1; i < count; i++) chief = played[i].share > chief->share ? &played[i] : chief;
    add_take(&mix, &cast->takes[chief->take], chief->clip_time + chief->rate * later, 1);
    return mix;
}
