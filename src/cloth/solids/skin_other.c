/* A body against cloth that it does not wear. Nothing is remembered, so every step searches afresh. */
#include "cloth/solids/skin_state.h"

/* Metres under the skin, beyond which cloth is left to pass through. */
#define FREE_DEPTH 0.03f
#define WORN_DEPTH 0.003f
/* Metres that another's clothes keep for themselves over their wearer's skin. */
#define WEARERS_ROOM 0.005f
/* The most that the cosine between the two skins' normals may be. */
#define PRESSES_INWARD (-0.3f)

/* Probes the skin for each vertex that has some in reach. */
static void probe_near(Skin *skin, const SolidQuery *query) {
    skin_begin_query(skin, query->rows.end);
    SIMD_PICK(skin->cast->simd, skin_locate)(&skin->moving, query, &skin->points);
    skin_search_points(skin, query->rows.first, query->rows.end);
    for (int32_t v = query->rows.first; v < query->rows.end; v++)
        if (skin->points.triangle[v] != NONE) skin_add_probe(skin, v, skin->points.triangle[v]);
    skin_follow_probes(skin);
}

/* Crowds walk through each other. A limb that came from under the clothes, or crushed them, would carry them off. */
static bool may_press(const Skin *skin, const SolidQuery *query, int32_t probe, Row plane) {
    SolidPlane base = base_plane(&query->rows, skin->probed[probe]);
    return row_dot(plane, base.plane) < PRESSES_INWARD &&
           room_over_base(skin, base, probe, plane) > WEARERS_ROOM * skin->moving.scale;
}

void skin_offer_to_other(Skin *skin, const SolidQuery *query, bool worn) {
    probe_near(skin, query);
    float deepest = (worn ? WORN_DEPTH : FREE_DEPTH) * skin->moving.scale;
    for (int32_t p = 0; p < skin->probes.count; p++) {
        Row plane = skin_plane(skin, p, skin->moving.offset + query->from[skin->probed[p]].w);
        if (skin->probes.plane[p].w >= -deepest && (!worn || may_press(skin, query, p, plane)))
            skin_offer(skin, &query->rows, p, plane);
    }
}
