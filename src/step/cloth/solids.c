/* Asks bodies and colliders for the contact planes of a garment's owned vertices. */
#include "step/cloth/workshop.h"

Skin *workshop_skin(Workshop *shop, int64_t agent, Step step) {
    KeptSkin *kept = shop->skins;
    for (KeptSkin *other = kept; other < shop->skins + KEPT_SKINS && !(kept->skin && kept->agent == agent); other++)
        if ((other->skin && other->agent == agent) || other->last_used < kept->last_used) kept = other;
    bool ready = kept->skin && kept->agent == agent && kept->posed_to == step.to;
    *kept = (KeptSkin){kept->skin ? kept->skin : skin_create(shop->world->cast), agent, step.to, ++shop->skin_uses};
    if (!ready) skin_move(kept->skin, agent, step.from, step.to, step.index);
    return kept->skin;
}

static TouchRun begin_run(const Workshop *shop, const IslandPatch *patch, const MaterialRun *material,
                          const TouchPlanes *planes, Row *from) {
    const Island *island = &shop->island;
    const FixedRow *start = island->start.items + patch->first_row;
    const IslandGarment *garment = &island->garments.items[patch->garment];
    int32_t offset = patch->first_row - garment->first_row;
    TouchRun run = {fixed_vec(fixed_unwrap(start[0], patch->anchor)), from, material->move + offset,
                    .count = patch->row_count, .spacing = garment->fabric->spacing * garment->scale};
    SIMD_PICK(island->simd, material_locate)(material, offset, &run, from);
    for (int k = 0; k < 2; k++) {
        run.touch[k] = (TouchPlanes){planes[k].plane + offset, planes[k].surface + offset};
        for (int32_t i = 0; i < run.count + BATCH; i++) run.touch[k].plane[i] = (Row){.w = TOUCH_NONE};
        CLEAR(run.touch[k].surface, run.count + BATCH);
    }
    return run;
}

static void touch_bodies(Workshop *shop, const IslandGarment *garment, const TouchRun *run, SkinMemory *memory,
                         Step step) {
    bool worn = garment->agent != NONE;
    if (worn) skin_touch_worn(workshop_skin(shop, garment->agent, step), run, memory);
    if (worn && !shop->island.agents_meet) return;
    nearby_find(shop->nearby, run->bounds, garment->groups, &shop->near_agents);
    ARRAY_EACH (agent, shop->near_agents) {
        if (*agent == garment->agent || !span_holds(cast_agent(shop->world->cast, *agent)->active, fmax(step.from, 0)))
            continue;
        const Skin *wearer = worn ? workshop_skin(shop, garment->agent, step) : NULL;
        skin_touch_other(workshop_skin(shop, *agent, step), run, wearer, worn ? memory : NULL);
    }
}

void workshop_touch(Workshop *shop, const IslandGarment *garment, MaterialRun *material, Step step) {
    const Island *island = &shop->island;
    int64_t rows = material->piece->first_ghost + BATCH;
    ARRAY_RENEW(shop->touch_rows, 5 * rows);
    Row *scratch = shop->touch_rows.items;
    TouchPlanes planes[2] = {{scratch + rows, scratch + 2 * rows}, {scratch + 3 * rows, scratch + 4 * rows}};
    int32_t index = (int32_t)(garment - island->garments.items);
    for (const IslandPatch *patch = island->patches.items + garment->first_patch;
         patch < island->patches.items + island->patches.count && patch->garment == index; patch++) {
        if (!patch->row_count) continue;
        TouchRun run = begin_run(shop, patch, material, planes, scratch);
        timers_enter(shop->world->timers, PHASE_BODIES);
        touch_bodies(shop, garment, &run, patch_memory(shop, patch), step);
        timers_enter(shop->world->timers, PHASE_COLLIDERS);
        collider_touch(shop->walls, island->simd, garment->groups, &run);
    }
    material->carried = SIMD_PICK(island->simd, material_take_planes)(material, planes);
    timers_enter(shop->world->timers, PHASE_MATERIAL);
}
