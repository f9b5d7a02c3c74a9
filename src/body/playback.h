/* An agent as a pure function of time: its root, and its pose about that root. */
#pragma once

#include "body/agents.h"
#include "body/travel.h"

/* From the character's own space into the scene, at any time: the agent's placement, with the travel and the turning
 * that its clips, cache or baked joints add. It is continuous wherever the animation is. */
Affine pose_root(const Cast *cast, int64_t agent, double time);

/* The pose about the root, with the root as its `place`. `ease` goes from 0 in the bind pose to 1 in the animation. */
void pose_set_eased(Pose *pose, const Cast *cast, int64_t agent, double time, double ease);

/* Whether it has simulated clothes, and may start out of the bind pose. */
bool must_dress(const Scene *scene, const Agent *agent);

enum { MOST_BLENDED = 4 };

typedef struct {
    int32_t take;
    double clip_time; /* before looping */
    double rate, share;
} PlayedTake;

/* For an agent that plays takes: those of the clips that it is blending, with shares that add up to 1. */
int playback_takes(const Cast *cast, int64_t agent, double time, PlayedTake played[MOST_BLENDED]);

/* Whether it blends clips at some moment between two times. */
bool playback_blends(const Cast *cast, int64_t agent, double from, double to);

/* For making the cast: studies the clips that the agent plays, and anchors each of its cues where the one before has
 * brought it. `anchors` are its crowd's. */
void playback_prepare(const Cast *cast, int64_t agent, Locomotion *locomotion, Affine *anchors);

/* Gives a box around the skin between two times of one pass through a clip, in the clip's own space. */
typedef struct {
    Box (*of_clip)(const void *context, int32_t clip, double from, double to);
    const void *context;
} ClipBounds;

/* Holds the skin between two times, in the space that the agent's placement leads out of. It poses nothing. */
Box playback_bounds(const Cast *cast, int64_t agent, double from, double to, const ClipBounds *bounds);
