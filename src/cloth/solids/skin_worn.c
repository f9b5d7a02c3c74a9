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
    return (SkinMemory)(encloses << TRAIT_SHIFT) << 32 | track_moved(given_up << TRAIT_SHIFT, base);
}

SkinMemory skin_lifted(SkinMemory first, const Body *body, const Binding *binding, double height) {
    const Character *character = body->character;
    double whole = character->offset + character->wears.items[binding_slot(binding)].thickness;
    double kept = 1 - GAP_STEP * (double)(first >> TRAIT_SHIFT & TRAIT_MASK);
    return first | (SkinMemory)clamp(ceil((height / whole - kept) / LIFT_STEP), 0, MOST_LIFT) << (32 + LIFT_SHIFT);
}

typedef struct {
    const Skin *skin;
    const Binding *binding;
    const PlaneRows *rows;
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
static bool pushes_from_wrong_side(const Wearing *wearing, int32_t probe, uint32_t second) {
    const Skin *skin = wearing->skin;
    return encloses_base(second) &&
           row_dot(skin->probes.plane[probe], known_skin(&skin->points, skin->probed[probe])) >= 0 &&
           binding_cover(wearing->binding, skin->moving.body, skin->probes.triangle[probe]) < UNCOVERED;
}

/* Whether the probe found skin that is not the vertex's base, and that may come close before the next search. */
static bool can_be_second(const Wearing *wearing, int32_t probe) {
    const Skin *skin = wearing->skin;
    int32_t v = skin->probed[probe];
    Row plane = skin->probes.plane[probe], base = known_skin(&skin->points, v);
    if (row_dot(plane, base) > SAME_SHEET_COSINE && fabsf(plane.w - base.w) < SAME_SHEET_HEIGHT * skin->moving.scale)
        return false;
    double speed = vec_distance(row_vec(wearing->rows->move[v]), row_vec(skin->probes.motion[probe]));
    return plane.w - kept_from_wearer(wearing->rows, v) <
           SKIN_MARGIN * skin->moving.scale + skin->points.thickness[v] + skin->moving.steps_between_searches * speed;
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
    int32_t v = skin->probed[probe];
    Row plane = skin_plane(skin, probe, kept_from_wearer(wearing->rows, v));
    SolidPlane base = base_plane(wearing->rows, v);
    if (row_dot(plane, base.plane) < PINCH_COSINE) {
        float missing = PINCH_ROOM * skin->points.thickness[v] - room_over_base(skin, base, probe, plane);
        if (missing > 0 && is_bare(skin, skin->probes.triangle[probe])) plane.w += missing;
    }
    skin_offer(skin, wearing->rows, probe, plane);
}

/* Returns the second's track. A vertex that has lost its base takes this skin for it instead. */
static uint32_t meet_second(const Wearing *wearing, int32_t old, int32_t found, uint32_t *base, uint32_t second) {
    const Skin *skin = wearing->skin;
    bool has_base = *base & TRACK_TRIANGLE;
    if (old != NONE && !can_be_second(wearing, old)) old = NONE;
    int32_t probe = better_second(wearing, old, found, has_base ? SECOND_THROUGH : BASE_LOST);
    if (probe == NONE) return track_moved(second, NONE);
    int32_t triangle = skin->probes.triangle[probe];
    if (!has_base) {
        offer_second(wearing, probe);
        *base = track_moved(*base, triangle);
        return track_moved(second, NONE);
    }
    Row plane = skin->probes.plane[probe];
    bool come_back = plane.w > 0 && row_dot(plane, known_skin(&skin->points, skin->probed[probe])) < 0;
    bool was_passing = old != NONE && (second & SECOND_PASSING);
    bool passing = !come_back && (was_passing || plane.w < -SECOND_THROUGH * skin->moving.scale);
    if (!passing && !pushes_from_wrong_side(wearing, probe, second)) offer_second(wearing, probe);
    return track_moved(second, triangle) | (passing ? SECOND_PASSING : 0);
}

static void follow_seconds(Skin *skin, const Binding *binding, const WornQuery *query) {
    int32_t count = SIMD_PICK(skin->cast->simd, skin_list_seconds)(&skin->moving, query, &skin->points);
    for (int32_t i = 0; i < count; i++) {
        int32_t v = skin->points.listed[i];
        uint32_t second = query->tracks[v / BATCH].second[v % BATCH];
        if (second & TRACK_TRIANGLE) skin_add_probe(skin, v, track_triangle(second));
        if (skin->moving.searches && skin->points.triangle[v] != NONE)
            skin_add_probe(skin, v, skin->points.triangle[v]);
    }
    skin_follow_probes(skin);
    const Wearing wearing = {skin, binding, &query->rows};
    for (int32_t p = 0; p < skin->probes.count;) {
        int32_t v = skin->probed[p];
        uint32_t *second = &query->tracks[v / BATCH].second[v % BATCH];
        int32_t old = *second & TRACK_TRIANGLE ? p++ : NONE;
        int32_t found = p < skin->probes.count && skin->probed[p] == v ? p++ : NONE;
        *second = meet_second(&wearing, old, found, &query->tracks[v / BATCH].base[v % BATCH], *second);
    }
}

Box skin_offer_to_worn(Skin *skin, const Binding *binding, const WornQuery *query) {
    skin_begin_query(skin, query->rows.end);
    Box bounds = SIMD_PICK(skin->cast->simd, skin_follow_bases)(&skin->moving, query, &skin->points);
    for (int32_t i = 0, first = 0; skin->moving.searches && i < query->patch_sizes.count;
         first += query->patch_sizes.items[i++])
        skin_search_points(skin, first, first + query->patch_sizes.items[i]);
    follow_seconds(skin, binding, query);
    return bounds;
}
