#include "cloth/wearer/staging.h"

#include "body/cuts.h"

static const double DRESSING_SECONDS = 0.25;

double agent_preroll(const Scene *scene, const Agent *agent) {
    if (scene->preroll > 0 || !agent) return scene->preroll;
    return must_dress(scene, agent) && span_holds(agent->active, 0) ? DRESSING_SECONDS : 0;
}

/* The allowance keeps a whole number of frames from growing by one through rounding. */
static int64_t frames_in(const Scene *scene, double seconds) { return (int64_t)ceil(seconds * scene->fps - 1e-9); }

int64_t preroll_first_frame(const Scene *scene) {
    double longest = scene->preroll;
    for (int64_t a = 0; longest == 0 && a < scene->agents.count; a++)
        longest = agent_preroll(scene, agent_list_visit(&scene->agents, a));
    return -frames_in(scene, longest);
}

static double hidden_seconds(const Staging *staging) {
    double preroll = staging->cast->scene->preroll;
    return staging->stage == STAGE_PREROLL && preroll > 0 ? preroll : DRESSING_SECONDS;
}

int64_t staging_hidden_frames(const Staging *staging) {
    return frames_in(staging->cast->scene, hidden_seconds(staging));
}

double staging_fitted_time(const Staging *staging, const Agent *agent, const Garment *garment) {
    if (staging->stage == STAGE_BLEND) return -INFINITY;
    if (staging->stage != STAGE_SHOT) return staging_arrival(staging) - hidden_seconds(staging) / 2;
    double start = fmax(garment->active.from, agent ? agent->active.from : 0);
    bool was_dressed = start > 0 ? agent != NULL : agent_preroll(staging->cast->scene, agent) > 0;
    return was_dressed ? -INFINITY : fmax(start, 0) + DRESSING_SECONDS;
}

void staged_pose(Pose *pose, const Staging *staging, int64_t agent, double time) {
    const Cast *cast = staging->cast;
    if (staging_is_seen(staging)) {
        pose_set_eased(pose, cast, agent, time, 1);
        pose->place = root_seen_from(cast, agent, staging->frame, time);
        return;
    }
    double arrival = staging_arrival(staging), u = clamp(1 - (arrival - time) / hidden_seconds(staging), 0, 1);
    pose_set_eased(pose, cast, agent, staging->stage == STAGE_RESCUE ? arrival : time, u * u * (3 - 2 * u));
    pose->place = pose_root(cast, agent, arrival);
}

Vec3 staged_headwind(const Staging *staging, int64_t agent, double step_seconds) {
    if (staging->stage != STAGE_PREROLL) return vec_all(0);
    double arrival = staging_arrival(staging);
    Affine next = root_seen_from(staging->cast, agent, staging->frame, arrival + step_seconds);
    return vec_scale(vec_sub(next.origin, pose_root(staging->cast, agent, arrival).origin), 1 / step_seconds);
}
