/* The joints of a rig: their places, and how clips move them. */
#include "body/rig.h"

Affine local_affine(Local local) {
    Affine turn = quaternion_affine(local.rotation);
    return (Affine){vec_scale(turn.x, local.scale.x), vec_scale(turn.y, local.scale.y),
                    vec_scale(turn.z, local.scale.z), local.position};
}

Local local_of_affine(const Affine *map) {
    double mirror = affine_mirrors(map) ? -1 : 1;
    Vec3 scale = {mirror * vec_length(map->x), vec_length(map->y), vec_length(map->z)};
    Quaternion turn = quaternion_of_axes(vec_scale(vec_unit(map->x), mirror), vec_unit(map->y), vec_unit(map->z));
    return (Local){map->origin, turn, scale};
}

static Quaternion cubic_value(const Channel *channel, Between at) {
    const Quaternion *before = &channel->values.items[3 * at.before], *after = &channel->values.items[3 * at.after];
    double t = at.share, seconds = channel->times.items[at.after] - channel->times.items[at.before];
    double arrived = t * t * (3 - 2 * t);
    Quaternion slopes = quaternion_sum(before[2], t * (1 - t) * (1 - t), after[0], t * t * (t - 1));
    return quaternion_sum(quaternion_sum(before[1], 1 - arrived, after[1], arrived), 1, slopes, seconds);
}

static Quaternion channel_value(const Channel *channel, double time) {
    Between at = between_times(channel->times.items, channel->times.count, sizeof(double), time);
    if (channel->interpolation == KEYS_CUBIC) return cubic_value(channel, at);
    Quaternion before = channel->values.items[at.before], after = channel->values.items[at.after];
    if (channel->interpolation == KEYS_STEP) return before;
    return channel->kind == CHANNEL_ROTATION ? quaternion_slerp(before, after, at.share)
                                             : quaternion_sum(before, 1 - at.share, after, at.share);
}

void clip_sample(const Clip *clip, double time, Local *locals) {
    time = looped_time(time, clip->duration);
    ARRAY_EACH (channel, clip->channels) {
        Quaternion value = channel_value(channel, time);
        Local *local = &locals[channel->joint];
        if (channel->kind == CHANNEL_POSITION) local->position = quaternion_vector(value);
        if (channel->kind == CHANNEL_ROTATION) local->rotation = quaternion_unit(value);
        if (channel->kind == CHANNEL_SCALE) local->scale = quaternion_vector(value);
    }
}

void rig_place_joints(const Rig *rig, const Local *locals, Affine *frames) {
    for (int64_t joint = 0; joint < rig->joints.count; joint++) {
        int32_t parent = rig->joints.items[joint].parent;
        Affine local = local_affine(locals[joint]);
        frames[joint] = affine_compose(parent == NONE ? &rig->from_file : &frames[parent], &local);
    }
}
