/* Clothes against their wearer. Each vertex follows its home sheet of skin for good, which is how it stays on the right
 * side where the body passes through itself. A second sheet, such as a hand or the other leg, is its guest. */
#include "cloth/skin_state.h"

/* Metres under the skin. A guest this deep has gone through the cloth; a home this deep is not believed. */
#define GUEST_THROUGH 0.012f
#define HOME_LOST 0.08f

SkinMemory skin_first_memory(const Body *body, const Binding *binding, int32_t vertex) {
    (void)body;
    return memory_of((Recall){.home = (uint32_t)(binding_triangle(binding, vertex) + 1) & INT32_MAX});
}

static uint32_t remembered(int32_t triangle) { return (uint32_t)(triangle + 1); }

/* Whether the skin cannot come within the margin before the next search. */
static bool out_of_reach(const Skin *skin, const TouchRun *run, int32_t vertex, Row plane, Row motion) {
    Row move = row_sub(run->move[vertex], motion);
    float room = skin_plane(skin, run, vertex, plane).w - SKIN_MARGIN - run->from[vertex].w;
    float steps = (float)skin->steps_between_searches;
    return room > 0 && room * room > steps * steps * row_dot(move, move);
}

/* Leaves each vertex's home plane in `known`. */
static void follow_homes(Skin *skin, const TouchRun *run, SkinMemory *memory) {
    Probes *probes = &skin->probes;
    probes->count = 0;
    CLEAR(skin->known, run->count);
    for (int32_t v = 0; v < run->count; v++) {
        Recall recall = recall_of(memory[v]);
        if (recall.home && (skin->searches || !recall.far || recall.guest)) skin_add_probe(skin, v, recall.home - 1);
    }
    skin_follow_probes(skin);
    for (int32_t p = 0; p < probes->count; p++) {
        int32_t v = skin->probed[p];
        Row plane = probes->plane[p], motion = probes->motion[p];
        Recall recall = recall_of(memory[v]);
        recall.home = (plane.w < -HOME_LOST * skin->scale ? 0 : remembered(probes->triangle[p])) & INT32_MAX;
        if (skin->searches) recall.far = out_of_reach(skin, run, v, plane, motion);
        memory[v] = memory_of(recall);
        if (!recall.home || !probe_landed(plane, motion)) continue;
        skin->known[v] = plane;
        skin_offer(skin, run, v, plane, motion);
    }
}

static bool same_spot(Row plane, Row other) {
    return row_dot(plane, other) > 0.97f && fabsf(plane.w - other.w) < 0.002f;
}

static bool can_be_guest(const Skin *skin, const TouchRun *run, int32_t probe) {
    int32_t v = skin->probed[probe];
    Row plane = skin->probes.plane[probe], motion = skin->probes.motion[probe];
    return probe_landed(plane, motion) && !same_spot(plane, skin->known[v]) &&
           !out_of_reach(skin, run, v, plane, motion);
}

/* A vertex has a probe for the guest that it had, then one for what the search found; either may be missing. Returns
 * the one to keep, or NONE. */
static int32_t choose_guest(const Skin *skin, const TouchRun *run, int32_t old, int32_t found, Recall *recall) {
    const Row *planes = skin->probes.plane;
    if (old != NONE && !can_be_guest(skin, run, old)) old = NONE;
    if (old == NONE) recall->passing = false;
    if (found == NONE || !can_be_guest(skin, run, found)) return old;
    if (planes[found].w < -(recall->home ? GUEST_THROUGH : HOME_LOST) * skin->scale) return old;
    return old == NONE || planes[found].w < planes[old].w - 0.001f ? found : old;
}

static void meet_guest(const Skin *skin, const TouchRun *run, int32_t probe, Recall *recall) {
    int32_t v = skin->probed[probe];
    Row plane = skin->probes.plane[probe];
    *recall = recall->home ? (Recall){recall->home, recall->far, remembered(skin->probes.triangle[probe]) & INT32_MAX,
                                      recall->passing}
                           : (Recall){.home = remembered(skin->probes.triangle[probe]) & INT32_MAX};
    if (recall->guest && plane.w < -GUEST_THROUGH * skin->scale) recall->passing = true;
    if (plane.w > 0 && row_dot(plane, skin->known[v]) < 0) recall->passing = false;
    if (!recall->passing) skin_offer(skin, run, v, plane, skin->probes.motion[probe]);
}

static void follow_guests(Skin *skin, const TouchRun *run, SkinMemory *memory) {
    Probes *probes = &skin->probes;
    probes->count = 0;
    for (int32_t v = 0; v < run->count; v++) {
        Recall recall = recall_of(memory[v]);
        if (recall.guest) skin_add_probe(skin, v, recall.guest - 1);
        if (skin->searches && skin->found[v] != NONE) skin_add_probe(skin, v, skin->found[v]);
    }
    skin_follow_probes(skin);
    for (int32_t p = 0; p < probes->count;) {
        int32_t v = skin->probed[p];
        Recall recall = recall_of(memory[v]);
        int32_t old = recall.guest ? p++ : NONE;
        int32_t found = p < probes->count && skin->probed[p] == v ? p++ : NONE;
        int32_t chosen = choose_guest(skin, run, old, found, &recall);
        recall.guest = 0;
        if (chosen != NONE) meet_guest(skin, run, chosen, &recall);
        memory[v] = memory_of(recall);
    }
}

void skin_touch_worn(Skin *skin, const TouchRun *run, SkinMemory *memory) {
    skin_take_run(skin, run, skin->steps_between_searches);
    follow_homes(skin, run, memory);
    if (skin->searches) skin_search_run(skin, run->count);
    follow_guests(skin, run, memory);
}
