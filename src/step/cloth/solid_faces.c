/* The phases of the cloth's faces against bodies and colliders, with their exchanges. */
#include "cloth/collision/rules.h"
#include "cloth/solids/strays.h"
#include "step/cloth/phases.h"
#include "step/cloth/skin_faces.h"
#include "step/cloth/solids.h"

enum { CLEARING_PASSES = 3 };

static FaceQuery query_for(StepContext *context, const IslandPatch *patch, const FaceCorner *corners) {
    FaceQuery query = patch_faces(context, patch, corners);
    query.contacts = &context->solids.collider_contacts;
    SIMD_PICK(context->layout.simd, faces_bound_query)(&query, &context->layout, patch);
    return query;
}

static bool meets_sharp_colliders(const SolidsScratch *solids) {
    return solids->sharp_colliders && solids->meets_colliders;
}

static void ask_colliders(StepContext *context, const IslandPatch *patch) {
    SolidsScratch *solids = &context->solids;
    FaceQuery query = query_for(context, patch, solids->corners.items);
    colliders_meet_faces(solids->walls, &solids->ridges, context->layout.simd,
                         context->layout.garments.items[patch->garment].groups, &query, false);
}

static void share_corners(StepContext *context, FaceCorner *corners) {
    exchange_records(&context->exchange, &context->exchange.rope_ghosts, corners, sizeof *corners);
}

/* Those with a corner of a contact; in a shared island all, since other ranks' contacts push too. */
static void list_pushed_batches(StepContext *context) {
    SolidsScratch *solids = &context->solids;
    static const uint8_t NONE_WANTED[BATCH] = {0};
    solids->pushed_batches.count = 0;
    ARRAY_EACH (garment, context->layout.garments)
        for (int32_t row = garment->first_row; row < garment->first_ghost; row += BATCH)
            if (context->exchange.shared || memcmp(solids->wanted_rows.items + row, NONE_WANTED, BATCH) != 0)
                ARRAY_PUSH(solids->pushed_batches, row);
}

/* Gives face_ghosts the ghosts that are corners of contacts. */
static void finish_contacts(StepContext *context) {
    SolidsScratch *solids = &context->solids;
    columns_pad(&solids->skin_contacts, FACE_COLUMNS);
    columns_pad(&solids->collider_contacts, FACE_COLUMNS);
    ARRAY_RENEW(solids->wanted_rows, layout_rows(&context->layout));
    CLEAR(solids->wanted_rows.items, solids->wanted_rows.count);
    face_contacts_want_rows(&solids->skin_contacts, solids->wanted_rows.items);
    face_contacts_want_rows(&solids->collider_contacts, solids->wanted_rows.items);
    list_pushed_batches(context);
    if (context->exchange.shared)
        exchange_follow_rows(&context->exchange, &context->exchange.face_ghosts, solids->wanted_rows.items);
}

void phase_find_face_contacts(StepContext *context, Step step) {
    SolidsScratch *solids = &context->solids;
    if (!solids->meets_faces) return;
    share_corners(context, solids->corners.items);
    solids->skin_contacts.count = solids->collider_contacts.count = 0;
    context_enter(context, PHASE_BODIES);
    if (context->world->scene->agents.count) meet_skin_with_faces(context, step);
    context_enter(context, PHASE_COLLIDERS);
    ARRAY_EACH (patch, context->layout.patches)
        if (patch->row_count && meets_sharp_colliders(solids)) ask_colliders(context, patch);
    finish_contacts(context);
}

static void relax(StepContext *context, bool with_skin, float share, float mended) {
    Exchange *exchange = &context->exchange;
    const SolidsScratch *solids = &context->solids;
    RowSums sums = context->collision.sums;
    Simd simd = context->layout.simd;
    Row *move = context->state.move.items;
    context_enter(context, solids->skin_contacts.count ? PHASE_BODIES : PHASE_COLLIDERS);
    exchange_rows(exchange, &exchange->face_ghosts, move);
    bool pushed = SIMD_PICK(simd, faces_relax)(sums, &solids->collider_contacts, move, share, mended);
    if (with_skin) pushed |= SIMD_PICK(simd, faces_relax)(sums, &solids->skin_contacts, move, share, mended);
    pushed |= exchange_face_sums(exchange, sums);
    if (pushed) SIMD_PICK(simd, faces_apply)(solids->pushed_batches, move, sums);
}

void phase_face_contacts(StepContext *context, Step step, int pass) {
    bool with_skin = context->world->scene->agents.count && (pass + 1) % skin_pass_stride(step) == 0;
    if (with_skin || context->solids.sharp_colliders) relax(context, with_skin, (float)(pass + 1) / MATERIAL_PASSES, 0);
}

static float substep_share(const StepContext *context) {
    return 1 / (float)collision_substeps(context->layout.settings);
}

void phase_mend_faces(StepContext *context) {
    for (int pass = 0; context->solids.meets_faces && pass < CLEARING_PASSES; pass++)
        relax(context, true, substep_share(context), MENDED_SHARE);
}

void phase_clear_ridges(StepContext *context) {
    for (int pass = 0; meets_sharp_colliders(&context->solids) && pass < CLEARING_PASSES; pass++)
        relax(context, false, substep_share(context), 0);
}

static void ask_colliders_again(StepContext *context, const IslandPatch *patch) {
    SolidsScratch *solids = &context->solids;
    FaceQuery query = query_for(context, patch, solids->stray_corners.items);
    ARRAY_RENEW(solids->stray_lanes, query.block_count);
    if (!strays_pick_faces(&query, solids->corners.items, substep_share(context), solids->stray_lanes.items)) return;
    colliders_meet_faces(solids->walls, &solids->ridges, context->layout.simd,
                         context->layout.garments.items[patch->garment].groups, &query, substep_share(context) < 1);
}

void phase_catch_stray_faces(StepContext *context) {
    SolidsScratch *solids = &context->solids;
    if (!meets_sharp_colliders(solids)) return;
    context_enter(context, PHASE_COLLIDERS);
    ARRAY_RENEW(solids->stray_corners, solids->corners.count);
    strays_describe_corners(solids->stray_corners.items, solids->corners.items, &context->state);
    share_corners(context, solids->stray_corners.items);
    ARRAY_EACH (patch, context->layout.patches)
        if (patch->row_count) ask_colliders_again(context, patch);
    finish_contacts(context);
    phase_clear_ridges(context);
}

void phase_carry_faces_on(StepContext *context) {
    const Columns *tables[] = {&context->solids.skin_contacts, &context->solids.collider_contacts};
    for (int i = 0; substep_share(context) < 1 && i < COUNT_OF(tables); i++)
        SIMD_PICK(context->layout.simd, faces_carry_on)(tables[i], context->state.move.items, substep_share(context));
}
