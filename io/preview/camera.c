#include "io/preview/camera.h"

#include "core/quantile.h"

enum { MOST_SAMPLED = 4096, STEADYING_FRAMES = 6 };

static const double LENS_SLOPE = 0.17, MARGIN = 1.05;
/* Sizes, in multiples of the subject's. */
static const double LARGEST_FRAMED_COLLIDER = 3, TRAVEL_TO_FOLLOW = 1.7;

static double box_span(Box box) { return box_is_empty(box) ? 0 : vec_length(box_size(box)); }

Survey survey_begin(const Shot *shot, const PreviewOptions *options) {
    Affine orbit = affine_place(vec_all(0), (Vec3){-options->elevation, options->azimuth, 0}, vec_all(1));
    Affine upright = scene_upright(&(Scene){.up = shot->up}), placed = affine_compose(&upright, &orbit);
    Survey survey = {.turn = affine_inverse(&placed), .lowest = INFINITY};
    survey.up = affine_direction(&survey.turn, upright.y);
    return survey;
}

void survey_free(Survey *survey) { ARRAY_FREE(survey->boxes); }

static Box part_box(Survey *survey, const Part *part, const Points *points) {
    Box box = box_empty();
    for (int64_t i = 0; i < part->vertices.count; i++) {
        Vec3 point = affine_point(&survey->turn, points->items[part->vertices.first + i]);
        survey->lowest = MIN(survey->lowest, vec_dot(point, survey->up));
        box = box_with(box, point);
    }
    return box;
}

static Box surface_box(Survey *survey, const Surface *surface, const Points *points, const bool *active) {
    Box box = box_empty();
    for (int64_t i = 0; i < surface->parts.count; i++)
        if (active[i]) box = box_union(box, part_box(survey, &surface->parts.items[i], points));
    return box;
}

/* Leaves out the few strays, and whatever has flown far from `anchor`. */
static Box beads_box(Survey *survey, const Frame *frame, Box anchor) {
    Box reach = box_grown(anchor, 0.6 * box_span(anchor));
    double along[3][MOST_SAMPLED], radius = 0;
    int64_t count = 0;
    for (int64_t i = 0; i < frame->beads.count; i++) {
        const Bead *bead = &frame->beads.items[i];
        Vec3 point = affine_point(&survey->turn, bead->position);
        survey->lowest = MIN(survey->lowest, vec_dot(point, survey->up) - bead->radius);
        if (i % (frame->beads.count / MOST_SAMPLED + 1) || (!box_is_empty(anchor) && !box_contains(reach, point)))
            continue;
        for (int axis = 0; axis < 3; axis++) along[axis][count] = vec_axis(point, axis);
        radius = MAX(radius, bead->radius);
        count++;
    }
    Box box = box_empty();
    for (int end = 0; end < 2 && count > 0; end++) {
        double share = end ? 0.997 : 0.003;
        box = box_with(box, (Vec3){quantile(along[0], count, share), quantile(along[1], count, share),
                                   quantile(along[2], count, share)});
    }
    return box_grown(box, radius);
}

/* The active colliders with one role that are no larger than `largest`. */
static Box colliders_box(Survey *survey, const Shot *shot, const Frame *frame, ColliderRole role, double largest) {
    Box all = box_empty();
    for (int64_t i = 0; i < shot->colliders.parts.count; i++) {
        const Part *part = &shot->colliders.parts.items[i];
        if (part->role != role || !frame->collider_states.items[i].active) continue;
        Box box = part_box(survey, part, &frame->colliders);
        if (box_span(box) <= largest) all = box_union(all, box);
    }
    return all;
}

static double top_speed(const Frame *frame) {
    double speeds[MOST_SAMPLED];
    int64_t total = frame->cloth.count + frame->beads.count, count = 0;
    for (int64_t i = 0; i < total; i += total / MOST_SAMPLED + 1)
        speeds[count++] = vec_length(i < frame->cloth.count ? frame->cloth_velocity.items[i]
                                                            : frame->beads.items[i - frame->cloth.count].velocity);
    return quantile(speeds, count, 0.99);
}

void survey_add(Survey *survey, const Shot *shot, const Frame *frame) {
    Box box = box_union(surface_box(survey, &shot->cloth, &frame->cloth, frame->garment_active),
                        surface_box(survey, &shot->bodies, &frame->bodies, frame->body_active));
    double largest = box_is_empty(box) ? INFINITY : LARGEST_FRAMED_COLLIDER * box_span(box);
    box = box_union(box, colliders_box(survey, shot, frame, ROLE_CONTAINER, largest));
    box = box_union(box, beads_box(survey, frame, box));
    largest = box_is_empty(box) ? INFINITY : LARGEST_FRAMED_COLLIDER * box_span(box);
    box = box_union(box, colliders_box(survey, shot, frame, ROLE_OBSTACLE, largest));
    box = box_union(box, colliders_box(survey, shot, frame, ROLE_SHEET, largest));
    ARRAY_PUSH(survey->boxes, box);
    survey->top_speed = MAX(survey->top_speed, top_speed(frame));
}

/* Averaged over nearby frames, so that a following camera does not shake. */
static Vec3 steadied_centre(const Survey *survey, int64_t index, Vec3 otherwise) {
    int64_t reach = MIN(STEADYING_FRAMES, MIN(index, survey->boxes.count - 1 - index));
    Vec3 sum = vec_all(0);
    double count = 0;
    for (int64_t i = index - reach; i <= index + reach; i++) {
        if (box_is_empty(survey->boxes.items[i])) continue;
        sum = vec_add(sum, box_centre(survey->boxes.items[i]));
        count++;
    }
    return count > 0 ? vec_scale(sum, 1 / count) : otherwise;
}

Camera camera_for(const Survey *survey, int64_t index, double aspect, double zoom) {
    Box whole = box_empty();
    Vec3 size = vec_all(0);
    ARRAY_EACH (box, survey->boxes) {
        whole = box_union(whole, *box);
        size = vec_max(size, box_size(*box));
    }
    if (box_span(whole) == 0) whole = box_is_empty(whole) ? (Box){vec_all(-1), vec_all(1)} : box_grown(whole, 1);
    bool follows = vec_length(size) > 0 && box_span(whole) > TRAVEL_TO_FOLLOW * vec_length(size);
    Vec3 centre = follows ? steadied_centre(survey, index, box_centre(whole)) : box_centre(whole);
    Vec3 half = vec_scale(follows ? size : box_size(whole), 0.5 * MARGIN);
    double fitted = MAX(MAX(half.y, half.x / aspect), 0.01 * half.z);
    Camera camera = {survey->turn,
                     survey->up,
                     {vec_scale(half, -1), half},
                     survey->lowest - vec_dot(centre, survey->up),
                     fitted / LENS_SLOPE + half.z,
                     LENS_SLOPE / zoom};
    camera.to_view.origin = vec_scale(centre, -1);
    return camera;
}
