#include "collider/bodies.h"

#include "body/cast.h"
#include "body/filing.h"
#include "core/sort.h"

/* The region grows by so many metres, and by this share of its diagonal, beyond the box that has left it. */
static const double REGION_MARGIN = 1, REGION_GROWTH = 0.125;

struct BodyWalls {
    const Cast *cast;
    Shape *shapes;             /* by character */
    ARRAY(BodyWall *) records; /* in ascending order of agent */
    Box region;                /* in this window, the tree has all that come into it */
    Indices listed;            /* the tree's agents, in ascending order */
    Bvh tree;
};

BodyWalls *bodies_create(const Cast *cast) {
    BodyWalls *bodies = NEW(BodyWalls, 1);
    *bodies = (BodyWalls){cast, NEW(Shape, cast->scene->characters.count), .region = box_empty()};
    return bodies;
}

static void record_destroy(BodyWall *body) {
    wall_state_free(&body->state);
    free(body);
}

void bodies_destroy(BodyWalls *bodies) {
    if (!bodies) return;
    ARRAY_EACH (body, bodies->records) record_destroy(*body);
    for (int64_t i = 0; i < bodies->cast->scene->characters.count; i++) shape_free(&bodies->shapes[i]);
    free(bodies->shapes);
    ARRAY_FREE(bodies->records);
    ARRAY_FREE(bodies->listed);
    bvh_free(&bodies->tree);
    free(bodies);
}

static bool presence_changes(Presence presence, Span span) {
    return !is_off_stage(presence.active, span) &&
           (presence.moves || span.from < 0 || presence.active.from >= span.from - INSTANT ||
            presence.active.to <= span.to + INSTANT);
}

bool body_changes(const Walls *walls, int64_t agent, Span span) {
    return presence_changes(cast_presence(walls->cast, agent), span);
}

bool bodies_change(const Walls *walls, Groups groups, Span span) {
    ARRAY_EACH (presence, walls->cast->presences)
        if (presence->groups & groups && presence_changes(*presence, span)) return true;
    return false;
}

/* Within the filing's bounds, so that a body is found or not whatever the region. */
static Box bounds_in_window(const Walls *walls, int64_t agent) {
    if (is_off_stage(cast_agent(walls->cast, agent)->active, walls->window)) return box_empty();
    Box own = filing_bounds(walls->cast, agent, walls->window),
        filed = filing_bounds(walls->cast, agent, filing_window(walls->cast->scene, walls->window));
    return box_grown((Box){vec_max(own.low, filed.low), vec_min(own.high, filed.high)}, 2 * WALL_SKIN);
}

static BodyWall *record_create(const Walls *walls, int64_t agent) {
    const Body *body = cast_body(walls->cast, agent);
    const Crowd *crowd = cast_crowd(walls->cast, agent);
    Shape *shape = &walls->bodies->shapes[crowd->character];
    if (!shape->methods) *shape = shape_body(body->points, body->point_count, body->triangles, body->triangle_count);
    Wall wall = {.shape = shape,
                 .groups = crowd->groups,
                 .front = CROSS_FROM_FRONT,
                 .offset = body->character->offset,
                 .friction = body->character->friction,
                 .threshold = UNSET};
    BodyWall record = {agent, wall, {.deforms = true}, bounds_in_window(walls, agent)};
    return memory_duplicate(&record, 1, sizeof record);
}

BodyWall *body_wall(const Walls *walls, int32_t index) {
    BodyWalls *bodies = walls->bodies;
    int64_t agent = wall_agent(walls, index), low = 0;
    for (int64_t high = bodies->records.count; low < high;) {
        int64_t middle = (low + high) / 2;
        if (bodies->records.items[middle]->agent == agent) return bodies->records.items[middle];
        if (bodies->records.items[middle]->agent < agent)
            low = middle + 1;
        else
            high = middle;
    }
    ARRAY_RESIZE(bodies->records, bodies->records.count + 1);
    COPY(bodies->records.items + low + 1, bodies->records.items + low, bodies->records.count - 1 - low);
    return bodies->records.items[low] = record_create(walls, agent);
}

/* A record goes when a whole window has passed without a pose. */
static void renew_records(Walls *walls) {
    BodyWalls *bodies = walls->bodies;
    int64_t kept = 0;
    ARRAY_EACH (body, bodies->records) {
        if ((*body)->state.posed_for < walls->first_step_of_window) {
            record_destroy(*body);
            continue;
        }
        (*body)->bounds = bounds_in_window(walls, (*body)->agent);
        bodies->records.items[kept++] = *body;
    }
    bodies->records.count = kept;
}

bool bodies_enter_window(Walls *walls) {
    renew_records(walls);
    walls->bodies->region = box_empty();
    ARRAY_EACH (presence, walls->cast->presences) {
        times_add_within(&walls->events, walls->window, presence->active.from);
        times_add_within(&walls->events, walls->window, presence->active.to);
    }
    return bodies_change(walls, ALL_GROUPS, walls->window);
}

static void widen_region(Walls *walls, Box box) {
    BodyWalls *bodies = walls->bodies;
    Indices *listed = &bodies->listed;
    Box region = box_union(bodies->region, box);
    bodies->region = box_grown(region, REGION_MARGIN + REGION_GROWTH * vec_length(box_size(region)));
    filing_list(walls->cast, filing_window(walls->cast->scene, walls->window), box_grown(bodies->region, 4 * WALL_SKIN),
                listed);
    listed->count = sort_distinct(listed->items, listed->count);
    Box *boxes = NEW(Box, listed->count);
    for (int64_t i = 0; i < listed->count; i++) boxes[i] = bounds_in_window(walls, listed->items[i]);
    bvh_free(&bodies->tree);
    bodies->tree = bvh_build(boxes, (int32_t)listed->count);
    free(boxes);
}

void bodies_find(Walls *walls, Box box, Indices *found) {
    BodyWalls *bodies = walls->bodies;
    if (box_is_empty(box) || isnan(vec_length(box_size(box)))) return;
    if (!box_contains(bodies->region, box.low) || !box_contains(bodies->region, box.high)) widen_region(walls, box);
    int64_t first = found->count;
    bvh_overlaps(&bodies->tree, box, found);
    if (found->count > first) sort_distinct(found->items + first, found->count - first);
    for (int64_t i = first; i < found->count; i++)
        found->items[i] = (int32_t)walls->all.count + bodies->listed.items[found->items[i]];
}
