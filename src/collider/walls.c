/* Keeps the step, its substeps and the broad phase. */
#include "collider/bodies.h"

enum { MOST_EVENTS_A_FRAME = 32 };

static Wall collider_wall(const Solid *solid) {
    const SceneCollider *source = solid->source;
    CrossingSides closed_front = source->faces == FACES_INNER ? CROSS_FROM_BACK : CROSS_FROM_FRONT;
    return (Wall){.shape = solid->shape,
                  .groups = source->groups,
                  .front = solid->shape->closed ? closed_front : CROSS_EITHER_WAY,
                  .offset = source->offset,
                  .friction = source->friction,
                  .bounce = source->bounce,
                  .threshold = source->bounce_threshold,
                  .is_plane = source->shape == SHAPE_PLANE,
                  .hauls = source->outside == OUTSIDE_HAUL};
}

static WallState state_of(const Colliders *colliders, int64_t index) {
    const Solid *solid = &colliders->solids.items[index];
    bool deforms = solid->source->cache != NONE;
    return (WallState){solid, !deforms && !timeline_changes(colliders->scene, solid->source, span_always()),
                       .deforms = deforms};
}

Walls *walls_create(const Colliders *colliders, const Cast *cast) {
    bool has_bodies = cast && colliders->scene->agents.count;
    Walls *walls = NEW(Walls, 1);
    *walls = (Walls){colliders, cast, .bodies = has_bodies ? bodies_create(cast) : NULL, .are_constant = !has_bodies};
    ARRAY_EACH (solid, colliders->solids) ARRAY_PUSH(walls->all, collider_wall(solid));
    walls->states = NEW(WallState, walls->all.count);
    for (int64_t i = 0; i < walls->all.count; i++) {
        walls->states[i] = state_of(colliders, i);
        walls->are_constant &= walls->states[i].is_constant;
    }
    walls->bounds = NEW(Box, walls->all.count);
    walls_set(walls, 0, 0);
    return walls;
}

static void forget_deformation(WallState *wall) {
    ARRAY_EACH (deformation, wall->deformations) {
        deformation_free(&(*deformation)->deformation);
        free(*deformation);
    }
    ARRAY_FREE(wall->deformations);
    bvh_free(&wall->swept.tree);
    free(wall->swept.speeds);
    wall->swept = (SweptTree){0};
}

void wall_state_free(WallState *wall) {
    forget_deformation(wall);
    ARRAY_FREE(wall->poses);
}

void walls_destroy(Walls *walls) {
    if (!walls) return;
    for (int64_t i = 0; i < walls->all.count; i++) wall_state_free(&walls->states[i]);
    free(walls->states);
    bodies_destroy(walls->bodies);
    free(walls->bounds);
    bvh_free(&walls->tree);
    pose_free(&walls->body_pose);
    ARRAY_FREE(walls->all);
    ARRAY_FREE(walls->planes);
    ARRAY_FREE(walls->events);
    ARRAY_FREE(walls->substep_ends);
    ARRAY_FREE(walls->found);
    ARRAY_FREE(walls->faces);
    ARRAY_FREE(walls->near_bodies);
    ARRAY_FREE(walls->spots);
    ARRAY_FREE(walls->touches);
    ARRAY_FREE(walls->contacts);
    free(walls);
}

bool wall_changes(const Walls *walls, int32_t index, Span span) {
    if (index >= walls->all.count) return body_changes(walls, wall_agent(walls, index), span);
    const WallState *wall = &walls->states[index];
    return !wall->is_constant && !is_off_stage(wall->solid->source->active, span) &&
           timeline_changes(walls->colliders->scene, wall->solid->source, span);
}

/* Both return whether it deforms in the window. */
static bool enter_collider(Walls *walls, int32_t index) {
    const Scene *scene = walls->colliders->scene;
    const WallState *wall = &walls->states[index];
    const SceneCollider *source = wall->solid->source;
    if (source->shape == SHAPE_PLANE)
        ARRAY_PUSH(walls->planes, index);
    else
        walls->bounds[index] = solid_bounds(walls->colliders, wall->solid, walls->window);
    double turn_rate = timeline_events(scene, source, walls->window, &walls->events);
    walls->turn_rate = MAX(walls->turn_rate, turn_rate);
    return timeline_deforms(scene, source, walls->window);
}

static bool enter_wall(Walls *walls, int32_t index) {
    WallState *wall = &walls->states[index];
    if (wall->posed_for < walls->first_step_of_window) forget_deformation(wall);
    if (wall->is_constant && walls->step_number > 1 && !walls->all.items[index].is_plane) return false;
    walls->bounds[index] = box_empty();
    if (is_off_stage(wall->solid->source->active, walls->window)) return false;
    bool deforms = enter_collider(walls, index);
    walls->bounds[index] = box_grown(walls->bounds[index], walls->all.items[index].offset + 2 * WALL_SKIN);
    return deforms;
}

/* Thousands of colliders, each keyed at its own moments, would make thousands of substeps. A substep over a bend in a
 * wall's motion only cuts the corner. */
static void thin_out(Times *events, Span window, double fps) {
    double apart = 1 / (MOST_EVENTS_A_FRAME * fps);
    if ((double)events->count * apart <= window.to - window.from) return;
    times_sort(events);
    int64_t kept = 1;
    for (int64_t i = 1; i < events->count; i++)
        if (events->items[i] >= events->items[kept - 1] + apart) events->items[kept++] = events->items[i];
    events->count = kept;
}

static void set_window(Walls *walls, Span window) {
    walls->window = window;
    walls->planes.count = walls->events.count = 0;
    walls->turn_rate = 0;
    bool has_knots = walls->bodies && bodies_enter_window(walls);
    for (int32_t index = 0; index < walls->all.count; index++) has_knots |= enter_wall(walls, index);
    thin_out(&walls->events, window, walls->colliders->scene->fps);
    double rate = knots_per_second(walls->colliders->scene);
    for (int64_t knot = (int64_t)rint(window.from * rate); has_knots && (double)knot < window.to * rate; knot++)
        times_add_within(&walls->events, window, (double)knot / rate);
    times_sort(&walls->events);
    bvh_free(&walls->tree);
    walls->tree = bvh_build(walls->bounds, (int32_t)walls->all.count);
    walls->first_step_of_window = walls->step_number;
}

void walls_set(Walls *walls, double from, double to) {
    if (walls->frozen) return;
    if (walls->step_number && from == walls->step.from && to == walls->step.to) return;
    const Scene *scene = walls->colliders->scene;
    walls->step = (Span){from, to};
    walls->step_number++;
    walls->default_threshold = 2 * vec_length(scene->gravity) * (to - from);
    double first = floor((from + INSTANT) * scene->fps), last = -floor(-(to - INSTANT) * scene->fps);
    Span window = {first / scene->fps, MAX(last, first + 1) / scene->fps};
    bool has_moved = window.from != walls->window.from || window.to != walls->window.to;
    if (walls->step_number == 1 || (has_moved && !walls->are_constant)) set_window(walls, window);
    timeline_cut(walls->step, &walls->events, walls->turn_rate, &walls->substep_ends);
}

void walls_freeze(Walls *walls, double time) {
    walls_set(walls, time, time);
    walls->frozen = true;
}

static void keep_groups(Walls *walls, Groups groups, int64_t first) {
    Indices *found = &walls->found;
    int64_t kept = first;
    for (int64_t i = first; i < found->count; i++)
        if (wall_of(walls, found->items[i])->groups & groups) found->items[kept++] = found->items[i];
    found->count = kept;
}

Indices *walls_find_colliders(Walls *walls, Groups groups, Box box) {
    Indices *found = &walls->found;
    found->count = 0;
    ARRAY_EACH (plane, walls->planes) ARRAY_PUSH(*found, *plane);
    bvh_overlaps(&walls->tree, box, found);
    keep_groups(walls, groups, 0);
    return found;
}

const Indices *walls_find(Walls *walls, Groups groups, Box box) {
    Indices *found = walls_find_colliders(walls, groups, box);
    if (!walls->bodies) return found;
    int64_t colliders = found->count;
    bodies_find(walls, box, found);
    keep_groups(walls, groups, colliders);
    return found;
}

int32_t walls_count(const Walls *walls) {
    return (int32_t)(walls->all.count + (walls->bodies ? walls->cast->scene->agents.count : 0));
}

const Wall *walls_get(const Walls *walls, int32_t index) { return wall_of(walls, index); }

Box wall_bounds(const Walls *walls, int32_t index) {
    return index < walls->all.count ? walls->bounds[index] : body_wall(walls, index)->bounds;
}

Span walls_step(const Walls *walls) { return walls->step; }
int32_t walls_substep_count(const Walls *walls) { return (int32_t)walls->substep_ends.count - 1; }
double walls_substep_start(const Walls *walls, int32_t substep) { return walls->substep_ends.items[substep]; }

double walls_substep_seconds(const Walls *walls, int32_t substep) {
    return walls->substep_ends.items[substep + 1] - walls->substep_ends.items[substep];
}
