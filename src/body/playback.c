#include "body/playback.h"

#include "body/baked.h"

/* An agent's cues: its own list, or the one that its `clip` stands for. */
typedef struct {
    const Locomotion *locomotion;
    Looping loop;
    const Cue *cues;
    const Affine *anchors; /* for each cue of a list: from its clip's space into the agent's */
    int32_t count;
    Cue only;
} Playlist;

typedef struct {
    double time;   /* within the clip */
    double cycles; /* that it has gone through before */
} ClipMoment;

static void open_playlist(const Cast *cast, int64_t agent, Playlist *list) {
    const Agent *own = cast_agent(cast, agent);
    *list = (Playlist){cast_locomotion(cast, agent),
                       own->loop,
                       &list->only,
                       NULL,
                       1,
                       {.take = own->take, .clip = own->clip, .phase = own->phase, .rate = own->rate}};
    if (!own->cue_count) return;
    list->cues = cast_crowd(cast, agent)->cues.items + own->first_cue;
    list->anchors = cast->anchors[own->crowd] + own->first_cue;
    list->count = own->cue_count;
}

/* Seconds into the clip, before looping. */
static double cue_time(const Cue *cue, double time) { return cue->phase + cue->rate * (time - cue->at); }

static ClipMoment moment_of(const Playlist *list, int32_t cue, double time) {
    const Cue *own = &list->cues[cue];
    const Travel *travel = locomotion_travel(list->locomotion, own->clip);
    double played = cue_time(own, time) - travel->start;
    if (!travel_loops(travel, list->loop)) return (ClipMoment){travel->start + clamp(played, 0, travel->duration), 0};
    return (ClipMoment){travel->start + looped_time(played, travel->duration), floor(played / travel->duration)};
}

/* From the space of one pass through the cue's clip into the agent's. */
static Affine cycle_frame(const Playlist *list, int32_t cue, double cycles) {
    const Travel *travel = locomotion_travel(list->locomotion, list->cues[cue].clip);
    Affine frame = travel->travels ? travel_cycles(travel, cycles) : affine_identity();
    return list->anchors ? affine_compose(&list->anchors[cue], &frame) : frame;
}

static Affine course_of(const Playlist *list, int32_t cue, double time, Pose *scratch) {
    const Travel *travel = locomotion_travel(list->locomotion, list->cues[cue].clip);
    ClipMoment moment = moment_of(list, cue, time);
    if (travel->wanders) pose_set_clip(scratch, list->locomotion->body, list->cues[cue].clip, moment.time, 1);
    Affine frame = cycle_frame(list, cue, moment.cycles);
    Affine course = travel_course(list->locomotion, travel, scratch, moment.time);
    return affine_compose(&frame, &course);
}

void playback_prepare(const Cast *cast, int64_t agent, Locomotion *locomotion, Affine *anchors) {
    Playlist list;
    Pose scratch = {0};
    open_playlist(cast, agent, &list);
    for (int32_t cue = 0; cue < list.count; cue++) {
        locomotion_study(locomotion, list.cues[cue].clip);
        if (!list.anchors) continue;
        Affine *anchor = &anchors[cast_agent(cast, agent)->first_cue + cue];
        *anchor = affine_identity();
        if (!cue) continue;
        Affine reached = course_of(&list, cue - 1, list.cues[cue].at, &scratch);
        Affine own = course_of(&list, cue, list.cues[cue].at, &scratch), back = affine_inverse(&own);
        *anchor = affine_compose(&reached, &back);
    }
    pose_free(&scratch);
}

/* Returns the root in the agent's space. With `poses`, it samples the pose about that root. */
static Affine play_cue(const Playlist *list, int32_t cue, double time, bool poses, Pose *pose) {
    const Locomotion *locomotion = list->locomotion;
    const Travel *travel = locomotion_travel(locomotion, list->cues[cue].clip);
    ClipMoment moment = moment_of(list, cue, time);
    if (poses || travel->wanders) pose_sample(pose, locomotion->body, list->cues[cue].clip, moment.time);
    Affine frame = cycle_frame(list, cue, moment.cycles);
    if (travel->stays) return frame;
    if (poses || travel->wanders) pose_place_bones(pose);
    Affine root = travel_root(locomotion, travel, pose, moment.time);
    if (poses) pose_take_out_root(pose, locomotion->roles, &root, travel->wanders);
    return affine_compose(&frame, &root);
}

static double blend_share(const Cue *cue, double time) {
    if (time >= cue->at + cue->blend) return 1;
    double u = time > cue->at ? (time - cue->at) / cue->blend : 0;
    return u * u * (3 - 2 * u);
}

/* The last cue that has wholly taken over. */
static int32_t leading_cue(const Playlist *list, double time) {
    int32_t cue = (int32_t)between_times(list->cues, list->count, sizeof(Cue), time).before;
    while (cue > 0 && blend_share(&list->cues[cue], time) < 1) cue--;
    return cue;
}

static Affine play_baked(const Cast *cast, int64_t agent, double time, bool poses, Pose *pose) {
    const Agent *own = cast_agent(cast, agent);
    const Locomotion *locomotion = cast_locomotion(cast, agent);
    pose_sample(pose, locomotion->body, NONE, 0);
    pose->is_animated = true;
    baked_sample(cast_crowd(cast, agent)->motion, own->index, agent_clip_time(own, time), pose->locals.items);
    pose_place_bones(pose);
    Affine root = locomotion_track(locomotion, pose);
    if (poses) pose_take_out_root(pose, locomotion->roles, &root, true);
    return root;
}

static Affine play(const Cast *cast, int64_t agent, double time, bool poses, Pose *pose) {
    if (cast_crowd(cast, agent)->motion) return play_baked(cast, agent, time, poses, pose);
    Playlist list;
    open_playlist(cast, agent, &list);
    int32_t cue = leading_cue(&list, time);
    Affine root = play_cue(&list, cue, time, poses, pose);
    for (cue++; cue < list.count && list.cues[cue].at < time; cue++) {
        Pose next = {0};
        Affine next_root = play_cue(&list, cue, time, poses, &next);
        double share = blend_share(&list.cues[cue], time);
        root = rigid_between(&root, &next_root, share);
        if (poses) pose_blend(pose, &next, share);
        pose_free(&next);
    }
    return root;
}

int playback_takes(const Cast *cast, int64_t agent, double time, PlayedTake played[MOST_BLENDED]) {
    Playlist list;
    open_playlist(cast, agent, &list);
    int32_t last = (int32_t)between_times(list.cues, list.count, sizeof(Cue), time).before;
    int32_t first = MAX(leading_cue(&list, time), last + 1 - MOST_BLENDED);
    double left = 1;
    for (int32_t cue = last; cue >= first; cue--) {
        const Cue *own = &list.cues[cue];
        played[last - cue] = (PlayedTake){own->take, cue_time(own, time), own->rate,
                                          cue == first ? left : left * blend_share(own, time)};
        left -= played[last - cue].share;
    }
    return last + 1 - first;
}

bool playback_blends(const Cast *cast, int64_t agent, double from, double to) {
    Playlist list;
    open_playlist(cast, agent, &list);
    for (int32_t cue = leading_cue(&list, from) + 1; cue < list.count && list.cues[cue].at < to; cue++)
        if (list.cues[cue].blend > 0) return true;
    return false;
}

static Affine placed(const Cast *cast, int64_t agent, double time, Affine root) {
    Affine placement = agent_affine(cast->scene, cast_agent(cast, agent), time);
    return affine_compose(&placement, &root);
}

Affine pose_root(const Cast *cast, int64_t agent, double time) {
    Pose scratch = {0};
    Affine root = placed(cast, agent, time, play(cast, agent, time, false, &scratch));
    pose_free(&scratch);
    return root;
}

void pose_set_eased(Pose *pose, const Cast *cast, int64_t agent, double time, double ease) {
    Affine root = play(cast, agent, time, true, pose);
    pose_finish(pose, ease, scene_up(cast->scene));
    pose->body = cast_body(cast, agent); /* which may be a variant's */
    pose->simd = cast->simd;
    pose->place = placed(cast, agent, time, root);
}

bool must_dress(const Scene *scene, const Agent *agent) {
    return agent_is_animated(scene, agent) && agent->wears && agent_character(scene, agent)->wears.count &&
           agent->simulate;
}

/* Each pass through the clip between two times. Beyond a few, it takes a bound on where the others can go. */
static Box cue_bounds(const Playlist *list, int32_t cue, Span times, const ClipBounds *bounds) {
    enum { MOST_CYCLES = 16 };
    int32_t clip = list->cues[cue].clip;
    const Travel *travel = locomotion_travel(list->locomotion, clip);
    bool backward = list->cues[cue].rate < 0;
    ClipMoment first = moment_of(list, cue, backward ? times.to : times.from);
    ClipMoment last = moment_of(list, cue, backward ? times.from : times.to);
    double more = last.cycles - first.cycles;
    Box box = box_empty();
    for (int n = 0; n <= MIN(more, MOST_CYCLES); n++) {
        Box own =
            bounds->of_clip(bounds->context, clip, n == 0 ? first.time : -INFINITY, n == more ? last.time : INFINITY);
        Affine frame = cycle_frame(list, cue, first.cycles + n);
        if (n == MOST_CYCLES && travel->travels)
            own = box_grown(own, (more - n) * vec_length(travel->cycle.origin) +
                                     2 * vec_length(vec_max(own.high, vec_scale(own.low, -1))));
        box = box_union(box, affine_box(&frame, own));
    }
    return box;
}

/* A blended limb may swing outside both clips' boxes, and a blended root may turn the body between them. */
Box playback_bounds(const Cast *cast, int64_t agent, double from, double to, const ClipBounds *bounds) {
    const Agent *own = cast_agent(cast, agent);
    const BakedMotion *motion = cast_crowd(cast, agent)->motion;
    if (motion) return baked_bounds(motion, own->index, agent_clip_time(own, from), agent_clip_time(own, to));
    Playlist list;
    open_playlist(cast, agent, &list);
    int32_t cue = leading_cue(&list, from);
    Box box = cue_bounds(&list, cue, (Span){from, to}, bounds);
    if (++cue == list.count || list.cues[cue].at > to) return box;
    for (; cue < list.count && list.cues[cue].at <= to; cue++)
        box = box_union(box, cue_bounds(&list, cue, (Span){MAX(from, list.cues[cue].at), to}, bounds));
    return box_grown(box, list.locomotion->size / 2);
}
