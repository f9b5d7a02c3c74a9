#include "body/nearby.h"

#include "body/filing.h"
#include "core/sort.h"

enum { MOST_KEPT_BOXES = 4096 };

/* A zeroed one is out of date. */
typedef struct {
    int32_t agent;
    int64_t window_number, interval_number;
    Box in_window, in_interval;
} KeptBoxes;

struct Nearby {
    const Cast *cast;
    Span interval, window;
    int64_t window_number, interval_number;
    KeptBoxes *kept;
};

Nearby *nearby_create(const Cast *cast) {
    Nearby *nearby = NEW(Nearby, 1);
    Span never = {NAN, NAN};
    *nearby = (Nearby){cast, never, never, .kept = NEW(KeptBoxes, MIN(cast->scene->agents.count, MOST_KEPT_BOXES))};
    return nearby;
}

void nearby_destroy(Nearby *nearby) {
    if (!nearby) return;
    free(nearby->kept);
    free(nearby);
}

static bool is_same(Span a, Span b) { return a.from == b.from && a.to == b.to; }

void nearby_prepare(Nearby *nearby, double from, double to) {
    Span interval = {from, to}, window = filing_window(nearby->cast->scene, interval);
    nearby->interval_number += !is_same(interval, nearby->interval);
    nearby->window_number += !is_same(window, nearby->window);
    nearby->interval = interval;
    nearby->window = window;
}

static Box bounds_in_interval(const Nearby *nearby, int32_t agent) {
    Span active = cast_agent(nearby->cast, agent)->active, time = nearby->interval;
    return active.from <= time.to && time.from < active.to ? filing_bounds(nearby->cast, agent, time) : box_empty();
}

static bool may_enter(Nearby *nearby, int32_t agent, Box box) {
    KeptBoxes *kept = &nearby->kept[agent % MOST_KEPT_BOXES];
    if (kept->agent != agent || kept->window_number != nearby->window_number)
        *kept =
            (KeptBoxes){agent, nearby->window_number, .in_window = filing_bounds(nearby->cast, agent, nearby->window)};
    if (!box_overlaps(box, kept->in_window)) return false;
    if (kept->interval_number != nearby->interval_number) kept->in_interval = bounds_in_interval(nearby, agent);
    kept->interval_number = nearby->interval_number;
    return box_overlaps(box, kept->in_interval);
}

void nearby_find(Nearby *nearby, Box box, Groups groups, Indices *agents) {
    agents->count = 0;
    if (!nearby->cast->scene->agents.count || box_is_empty(box)) return;
    filing_list(nearby->cast, nearby->window, box, agents);
    int64_t near = 0;
    ARRAY_EACH (agent, *agents)
        if (may_enter(nearby, *agent, box) && cast_crowd(nearby->cast, *agent)->groups & groups)
            agents->items[near++] = *agent;
    agents->count = sort_distinct(agents->items, near);
}
