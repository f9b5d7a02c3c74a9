#include "cloth/wearer/limb_speed.h"

#include "body/cuts.h"

enum { SAMPLES_A_SECOND = 48, MESH_MARKERS = 64 };
/* Limbs that seem faster than this, in m/s, may go to and fro between two samples. They are sampled more often. */
static const double WILD_SPEED = 13;
enum { WILD_SAMPLES_A_SECOND = 384 };
/* Loose cloth flaps at about this share of the speed of the air that passes it. */
static const double FLAPPING_SHARE = 0.2;

/* Points that stand for the body, relative to its root's origin: the middle of each bone's skin, or some vertices. */
static void find_markers(Points *markers, const Pose *pose) {
    const Body *body = pose->body;
    markers->count = 0;
    for (int64_t b = 0; body->rig && b < pose->bones.count; b++)
        if (!box_is_empty(body->bone_boxes[b]))
            ARRAY_PUSH(*markers, affine_point(&pose->bones.items[b], box_centre(body->bone_boxes[b])));
    for (int64_t i = 0; !body->rig && i < MESH_MARKERS; i++)
        ARRAY_PUSH(*markers, pose_mesh_point(pose, (int32_t)(i * body->point_count / MESH_MARKERS)));
    ARRAY_EACH (marker, *markers) *marker = affine_direction(&pose->place, *marker);
}

typedef struct {
    Pose pose;
    Points before, after;
    Vec3 root_velocity;
    bool has_velocity;
} Follower;

static double air_speed(const Staging *staging, int64_t agent, double time, double seconds, Vec3 root_velocity) {
    const AirSettings *air = &staging->cast->scene->air;
    if (air->density == 0 || !staging_is_of_scene(staging)) return 0;
    return vec_distance(air_settings_wind(air, time),
                        vec_add(root_velocity, staged_headwind(staging, agent, seconds))) +
           air->turbulence;
}

/* Takes the body on by some seconds, to a time. Returns its speed on the way. */
static double follow(Follower *follower, const Staging *staging, int64_t agent, double time, double seconds) {
    Vec3 origin = follower->pose.place.origin;
    Points before = follower->after;
    follower->after = follower->before;
    follower->before = before;
    staged_pose(&follower->pose, staging, agent, time);
    find_markers(&follower->after, &follower->pose);
    Vec3 velocity = vec_scale(vec_sub(follower->pose.place.origin, origin), 1 / seconds);
    double felt = follower->has_velocity ? cast_agent(staging->cast, agent)->inertia : 0;
    double speed = felt * vec_distance(velocity, follower->root_velocity);
    speed = fmax(speed, FLAPPING_SHARE * air_speed(staging, agent, time, seconds, velocity));
    for (int64_t i = 0; i < before.count; i++)
        speed = fmax(speed, vec_distance(before.items[i], follower->after.items[i]) / seconds);
    follower->root_velocity = velocity;
    follower->has_velocity = true;
    return speed / vec_length(follower->pose.place.x);
}

/* Each frame starts afresh, on its own side of any cut. */
static double peak_in_frame(Follower *follower, const Staging *staging, int64_t agent, int64_t frame, double rate) {
    double fps = staging->cast->scene->fps, peak = 0;
    int samples = (int)ceil(rate / fps);
    staged_pose(&follower->pose, staging, agent, (double)(frame - 1) / fps);
    find_markers(&follower->after, &follower->pose);
    for (int i = 1; i <= samples; i++)
        peak = fmax(peak, follow(follower, staging, agent, ((double)(frame - 1) + (double)i / samples) / fps,
                                 1 / (fps * samples)));
    return peak;
}

double peak_limb_speed(const Staging *staging, int64_t agent, int64_t first, int64_t last) {
    double peak = 0;
    Follower follower = {0};
    for (int64_t frame = first; frame <= last; frame++) {
        Staging now = *staging;
        if (staging_is_seen(&now)) now.frame = frame;
        if (staging_is_seen(&now) && frame_has_cut(now.cast, agent, frame)) follower.has_velocity = false;
        double speed = peak_in_frame(&follower, &now, agent, frame, SAMPLES_A_SECOND);
        follower.has_velocity &= speed <= WILD_SPEED;
        if (speed > WILD_SPEED)
            speed = fmax(speed, peak_in_frame(&follower, &now, agent, frame, WILD_SAMPLES_A_SECOND));
        peak = fmax(peak, speed);
    }
    pose_free(&follower.pose);
    ARRAY_FREE(follower.before);
    ARRAY_FREE(follower.after);
    return peak;
}
