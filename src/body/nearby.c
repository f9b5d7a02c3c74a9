#include "body/nearby.h"

#include "core/bvh.h"
#include "core/sort.h"

struct Nearby {
    const Cast *cast;
    double from, to;
    Bvh tree; /* an item for each agent */
};

Nearby *nearby_create(const Cast *cast) {
    Nearby *nearby = NEW(Nearby, 1);
    *nearby = (Nearby){.cast = cast, .from = NAN, .to = NAN};
    return nearby;
}

void nearby_destroy(Nearby *nearby) {
    if (!nearby) return;
    bvh_free(&nearby->tree);
    free(nearby);
}

void nearby_prepare(Nearby *nearby, double from, double to) {
    if (from == nearby->from && to == nearby->to) return;
    const Cast *cast = nearby->cast;
    int32_t count = (int32_t)cast->scene->agents.count;
    Box *boxes = NEW(Box, count);
    for (int32_t agent = 0; agent < count; agent++) {
        Span active = cast_agent(cast, agent)->active;
        boxes[agent] = active.from <= to && from < active.to
                           ? box_grown(cast_bounds(cast, agent, from, to), cast_body(cast, agent)->character->offset)
                           : box_empty();
    }
    bvh_free(&nearby->tree);
    *nearby = (Nearby){cast, from, to, bvh_build(boxes, count)};
    free(boxes);
}

void nearby_find(const Nearby *nearby, Box box, Groups groups, Indices *agents) {
    agents->count = 0;
    bvh_overlaps(&nearby->tree, box, agents);
    if (!agents->count) return;
    Keyed *found = NEW(Keyed, agents->count);
    int64_t count = 0;
    ARRAY_EACH (agent, *agents)
        if (cast_crowd(nearby->cast, *agent)->groups & groups) found[count++].key = (uint64_t)*agent;
    sort_keyed(found, count);
    for (agents->count = 0; agents->count < count; agents->count++)
        agents->items[agents->count] = (int32_t)found[agents->count].key;
    free(found);
}
