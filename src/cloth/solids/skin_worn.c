/* Clothes against their wearer. Each vertex follows its base sheet of skin for good, which is how it stays on the right
 * side where the body passes through itself. It also follows a second sheet, such as a hand or the other leg. */
#include "cloth/solids/skin_state.h"

/* Metres under the second skin at which that counts as having gone through the cloth. */
#define SECOND_THROUGH 0.012f
/* Two planes are one sheet of skin within this cosine and these metres. */
#define SAME_SHEET_COSINE 0.97f
#define SAME_SHEET_HEIGHT 0.002f
/* Metres by which other skin must be nearer to take the second's place. */
#define CLEARLY_NEARER 0.001f
/* Skin is bare if none of the agent's garments covers this share of its directions. */
#define BARE 0.3f

SkinMemory skin_first_memory(const Body *body, const Binding *binding, int32_t vertex) {
    const Character *character = body->character;
    int32_t base = binding_triangle(binding, vertex);
    double whole = character->offset + character->wears.items[binding_slot(binding)].thickness;
    double kept = fmax(binding_height(binding, vertex), character->offset);
    uint32_t given_up = kept < whole ? (uint32_t)fmin((1 - kept / whole) / GAP_STEP, TRAIT_MASK) : 0;
    uint32_t encloses = binding_cover(binding, body, base) > ENCLOSED;
    return memory_of(track_moved(given_up << TRAIT_SHIFT, base), encloses << TRAIT_SHIFT);
}

typedef struct {
    const Skin *skin;
    const Binding *binding;
    const SolidQuery *query;
} Wearing;

static bool is_bare(const Skin *skin, int32_t triangle) {
    const Body *body = skin->moving.body;
    ARRAY_EACH (garment, body->character->wears) {
        const Binding *binding = cast_binding(skin->cast, skin->agent, garment);
        if (agent_wears(cast_agent(skin->cast, skin->agent), binding_slot(binding)) &&
            binding_cover(binding, body, triangle) > BARE)
            return false;
    }
    return true;
}

/* A hand that pushes a skirt outward has got under it through the hip, and would be caught there for good. */
static bool pushes_from_wrong_side(const Wearing *wearing, int32_t probe, SkinMemory memory) {
    const Skin *skin = wearing->skin;
    return encloses_base(memory) && row_dot(skin->probes.plane[probe], skin->points.known[skin->probed[probe]]) >= 0 &&
           binding_cover(wearing->binding, skin->moving.body, skin->probes.triangle[probe]) < UNCOVERED;
}

/* Whether the probe found skin that is not the vertex's base, and that may come close before the next search. */
static bool can_be_second(const Wearing *wearing, int32_t probe) {
    const Skin *skin = wearing->skin;
    const SolidQuery *query = wearing->query;
    int32_t v = skin->probed[probe];
    Row plane = skin->probes.plane[probe], base = skin->points.known[v];
    if (row_dot(plane, base) > SAME_SHEET_COSINE && fabsf(plane.w - base.w) < SAME_SHEET_HEIGHT * skin->moving.scale)
        return false;
    double speed = vec_distance(row_vec(query->move[v]), row_vec(skin->probes.motion[probe]));
    return plane.w - query->bases.gap[v] <
           SKIN_MARGIN * skin->moving.scale + query->from[v].w + skin->moving.steps_between_searches * speed;
}

/* Of the probe for the second skin that a vertex had and the one for what its search found. Either may be NONE. */
static int32_t better_second(const Wearing *wearing, int32_t old, int32_t found, float deepest) {
    const Row *planes = wearing->skin->probes.plane;
    float scale = wearing->skin->moving.scale;
    if (found == NONE || !can_be_second(wearing, found) || planes[found].w < -deepest * scale) return old;
    return old == NONE || planes[found].w < planes[old].w - CLEARLY_NEARER * scale ? found : old;
}

/* In a pinch, bare skin gives way wholly: a hand sinks into the cloth, and does not press it into the thigh. */
static void offer_second(const Wearing *wearing, int32_t probe) {
    const Skin *skin = wearing->skin;
    const SolidQuery *query = wearing->query;
    int32_t v = skin->probed[probe];
    Row plane = skin_plane(skin, probe, query->bases.gap[v]);
    if (row_dot(plane, query->bases.planes.plane[v]) < PINCH_COSINE) {
        float missing = PINCH_ROOM * query->from[v].w - room_over_base(skin, query, probe, plane);
        if (missing > 0 && is_bare(skin, skin->probes.triangle[probe])) plane.w += missing;
    }
    skin_offer(skin, query, probe, plane);
}

static SkinMemory meet_second(const Wearing *wearing, int32_t old, int32_t found, SkinMemory memory) {
    const Skin *skin = wearing->skin;
    uint32_t base = base_of(memory), second = second_of(memory);
    bool has_base = base & TRACK_TRIANGLE;
    if (old != NONE && !can_be_second(wearing, old)) old = NONE;
    int32_t probe = better_second(wearing, old, found, has_base ? SECOND_THROUGH : BASE_LOST);
    if (probe == NONE) return memory_of(base, track_moved(second, NONE));
    int32_t triangle = skin->probes.triangle[probe];
    if (!has_base) {
        offer_second(wearing, probe);
        return memory_of(track_moved(base, triangle), track_moved(second, NONE));
    }
    Row plane = skin->probes.plane[probe];
    bool come_back = plane.w > 0 && row_dot(plane, skin->points.known[skin->probed[probe]]) < 0;
    bool was_passing = old != NONE && (second & SECOND_PASSING);
    bool passing = !come_back && (was_passing || plane.w < -SECOND_THROUGH * skin->moving.scale);
    if (!passing && !pushes_from_wrong_side(wearing, probe, memory)) offer_second(wearing, probe);
    return memory_of(base, track_moved(second, triangle) | (passing ? SECOND_PASSING : 0));
}

static void follow_seconds(Skin *skin, const Wearing *wearing, SkinMemory *memory) {
    for (int32_t v = 0; v < wearing->query->count; v++) {
        if (second_of(memory[v]) & TRACK_TRIANGLE) skin_add_probe(skin, v, track_triangle(second_of(memory[v])));
        if (skin->moving.searches && skin->points.triangle[v] != NONE)
            skin_add_probe(skin, v, skin->points.triangle[v]);
    }
    skin_follow_probes(skin);
    for (int32_t p = 0; p < skin->probes.count;) {
        int32_t v = skin->probed[p], old = second_of(memory[v]) & TRACK_TRIANGLE ? p++ : NONE;
        int32_t found = p < skin->probes.count && skin->probed[p] == v ? p++ : NONE;
        memory[v] = meet_second(wearing, old, found, memory[v]);
    }
}

void skin_offer_to_worn(Skin *skin, const Binding *binding, const SolidQuery *query, SkinMemory *memory) {
    skin_begin_query(skin, query->count);
    bool any_second = SIMD_PICK(skin->cast->simd, skin_follow_bases)(&skin->moving, query, memory, &skin->points);
    if (skin->moving.searches) skin_search_query(skin, query);
    if (any_second || skin->moving.searches) follow_seconds(skin, &(Wearing){skin, binding, query}, memory);
}
