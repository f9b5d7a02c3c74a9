/* A body against cloth that it does not wear. Nothing is remembered, so every step searches afresh. */
#include "cloth/skin_state.h"

/* Metres under the skin, beyond which cloth is left to pass through. */
#define FREE_DEPTH 0.03f
#define WORN_DEPTH 0.003f
/* Metres that another's clothes keep for themselves over their wearer's skin. */
#define WEARERS_ROOM 0.005f
/* The most that the cosine between the two skins' normals may be. */
#define PRESSES_INWARD (-0.3f)

/* Probes the skin for each vertex that has some in reach, and keeps the probes that touch or nearly do. */
static void probe_near(Skin *skin, const TouchRun *run, float depth) {
    Probes *probes = &skin->probes;
    skin_take_run(skin, run, 1);
    CLEAR(skin->known, run->count);
    skin_search_run(skin, run->count);
    probes->count = 0;
    for (int32_t v = 0; v < run->count; v++)
        if (skin->found[v] != NONE) skin_add_probe(skin, v, skin->found[v]);
    skin_follow_probes(skin);
    int32_t kept = 0;
    for (int32_t p = 0; p < probes->count; p++) {
        if (!probe_landed(probes->plane[p], probes->motion[p]) || probes->plane[p].w < -depth) continue;
        skin->probed[kept] = skin->probed[p];
        probes->plane[kept] = probes->plane[p];
        probes->motion[kept++] = probes->motion[p];
    }
    probes->count = kept;
}

/* Measures the probed vertices against their homes on the wearer. The planes go in `known` and the motions in `points`,
 * both by probe. */
static void probe_homes(Skin *skin, const TouchRun *run, const Skin *wearer, const SkinMemory *memory) {
    Probes homes = {skin->probes.count, skin->probes.point, skin->probes.triangle, skin->known, skin->points};
    Vec3 shift = vec_sub(run->origin, wearer->origin);
    for (int32_t p = 0; p < homes.count; p++) {
        int32_t v = skin->probed[p];
        homes.point[p] = row_of(vec_add(row_vec(run->from[v]), shift), SKIN_MARGIN);
        homes.triangle[p] = MAX(recall_of(memory[v]).home - 1, 0);
    }
    SIMD_PICK(skin->cast->simd, skin_follow)(&wearer->moving, &homes);
}

/* Crowds walk through each other. A limb that came out from under the clothes, or crushed them, would carry them off.
 */
static bool may_press(const Skin *skin, const TouchRun *run, const Skin *wearer, int32_t probe) {
    int32_t v = skin->probed[probe];
    Row own = skin_plane(skin, run, v, skin->probes.plane[probe]),
        home = skin_plane(wearer, run, v, skin->known[probe]);
    float room = touch_room(own, skin->probes.motion[probe], run->move[v]);
    return row_dot(own, home) < PRESSES_INWARD &&
           room + touch_room(home, skin->points[probe], run->move[v]) > WEARERS_ROOM;
}

void skin_touch_other(Skin *skin, const TouchRun *run, const Skin *wearer, const SkinMemory *memory) {
    probe_near(skin, run, wearer ? WORN_DEPTH : FREE_DEPTH * skin->scale);
    if (wearer) probe_homes(skin, run, wearer, memory);
    for (int32_t p = 0; p < skin->probes.count; p++)
        if (!wearer || may_press(skin, run, wearer, p))
            skin_offer(skin, run, skin->probed[p], skin->probes.plane[p], skin->probes.motion[p]);
}
