#include "body/nearby.h"

#include "core/bvh.h"
#include "core/sort.h"

/* The tree holds for whole windows of this many seconds, so that it is seldom built. */
static const double WINDOW = 0.5;

typedef struct {
    double from, to;
} Interval;

struct Nearby {
    const Cast *cast;
    Interval span, window;
    Bvh tree;          /* an item for each agent, through the window */
    Box *boxes;        /* by agent, through the span; made when first asked for */
    int64_t *made_for; /* by agent: the span that its box is of */
    int64_t spans;
};

Nearby *nearby_create(const Cast *cast) {
    Nearby *nearby = NEW(Nearby, 1);
    int64_t count = cast->scene->agents.count;
    *nearby = (Nearby){cast, {NAN, NAN}, {NAN, NAN}, .boxes = NEW(Box, count), .made_for = NEW(int64_t, count)};
    return nearby;
}

void nearby_destroy(Nearby *nearby) {
    if (!nearby) return;
    bvh_free(&nearby->tree);
    free(nearby->boxes);
    free(nearby->made_for);
    free(nearby);
}

static Box skin_bounds(const Cast *cast, int32_t agent, Interval time) {
    Span active = cast_agent(cast, agent)->active;
    if (!(active.from <= time.to && time.from < active.to)) return box_empty();
    return box_grown(cast_bounds(cast, agent, time.from, time.to), cast_body(cast, agent)->character->offset);
}

void nearby_prepare(Nearby *nearby, double from, double to) {
    if (from == nearby->span.from && to == nearby->span.to) return;
    nearby->span = (Interval){from, to};
    nearby->spans++;
}

/* Only when asked, which clothes in the pre-roll never do. */
static void follow_window(Nearby *nearby) {
    Interval window = {floor(nearby->span.from / WINDOW) * WINDOW, ceil(nearby->span.to / WINDOW) * WINDOW};
    if (window.from == nearby->window.from && window.to == nearby->window.to) return;
    nearby->window = window;
    int32_t count = (int32_t)nearby->cast->scene->agents.count;
    Box *boxes = NEW(Box, count);
    for (int32_t agent = 0; agent < count; agent++) boxes[agent] = skin_bounds(nearby->cast, agent, window);
    bvh_free(&nearby->tree);
    nearby->tree = bvh_build(boxes, count);
    free(boxes);
}

static Box bounds_in_span(Nearby *nearby, int32_t agent) {
    if (nearby->made_for[agent] != nearby->spans) nearby->boxes[agent] = skin_bounds(nearby->cast, agent, nearby->span);
    nearby->made_for[agent] = nearby->spans;
    return nearby->boxes[agent];
}

void nearby_find(Nearby *nearby, Box box, Groups groups, Indices *agents) {
    follow_window(nearby);
    agents->count = 0;
    bvh_overlaps(&nearby->tree, box, agents);
    if (!agents->count) return;
    Keyed *found = NEW(Keyed, agents->count);
    int64_t count = 0;
    ARRAY_EACH (agent, *agents)
        if (cast_crowd(nearby->cast, *agent)->groups & groups && box_overlaps(box, bounds_in_span(nearby, *agent)))
            found[count++].key = (uint64_t)*agent;
    sort_keyed(found, count);
    for (agents->count = 0; agents->count < count; agents->count++)
        agents->items[agents->count] = (int32_t)found[agents->count].key;
    free(found);
}
