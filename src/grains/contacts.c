#include "grains/contacts.h"

static int64_t batches_for(int64_t count) { return (count + BATCH - 1) / BATCH; }

void contacts_begin(Contacts *contacts, Simd simd, const Company *company) {
    PairList *inner = &contacts->inner, *border = &contacts->border;
    inner->count = inner->batches.count = border->count = border->batches.count = 0;
    border->near.a.count = border->near.b.count = contacts->walls.count = contacts->wall_count = 0;
    if (company->set->grains.count > company->owned)
        SIMD_PICK(simd, pairs_split_off_border)(&inner->near, company->owned, &border->near);
    ARRAY_RESIZE(contacts->claims, company->set->grains.count);
    CLEAR(contacts->claims.items, contacts->claims.count);
    grips_resize(&company->set->grips, company->set->grips.rows.count);
}

static void put_pair(PairList *list, int32_t a, int32_t b) {
    PairBatch *batch = &list->batches.items[(uint64_t)list->count / BATCH];
    batch->a[(uint64_t)list->count % BATCH] = offset_of_row(a);
    batch->b[(uint64_t)list->count % BATCH] = offset_of_row(b);
}

static void pad_pairs(PairList *list, const Company *company) {
    int64_t count = list->count;
    list->batches.count = batches_for(count);
    for (; list->count % BATCH; list->count++) {
        put_pair(list, company->spare, company->spare + 1);
        grip_put(&list->batches.items[list->count / BATCH].grip, list->count % BATCH, grip_fresh());
        if (!company->family->plain) list->laws.items[list->count] = 0;
    }
    list->count = count;
}

void contacts_add_close(Contacts *contacts, PairList *list, Simd simd, const Company *company) {
    const NearPairs *close = &contacts->close;
    const Family *family = company->family;
    const BeadLabel *labels = company->labels;
    ARRAY_RESERVE(list->batches, batches_for(list->count + close->a.count));
    if (!family->plain) ARRAY_RESERVE(list->laws, list->count + close->a.count + BATCH);
    PairList made = *list;
    for (int64_t i = 0; i < close->a.count; i++) {
        int32_t a = close->a.items[i], b = close->b.items[i];
        int32_t swap = (a ^ b) & -(labels[b].id < labels[a].id);
        put_pair(&made, a ^ swap, b ^ swap);
        bool acts = !(bead_is_asleep(company, a) && bead_is_asleep(company, b));
        if (!family->plain) {
            int32_t law = family_law(family, labels[a].system, labels[b].system);
            made.laws.items[made.count] = 2 * law;
            acts &= family->laws.items[law].meets != 0;
        }
        made.count += acts;
        contacts->claims.items[a ^ swap]++;
    }
    SIMD_PICK(simd, grips_recall)(company, list->batches.items, list->count, made.count);
    list->count = made.count;
    pad_pairs(list, company);
}

static void put_vector(Lanes3 *batch, int64_t lane, Vec3 a) {
    batch->x[lane] = (float)a.x;
    batch->y[lane] = (float)a.y;
    batch->z[lane] = (float)a.z;
}

static void put_wall(Contacts *contacts, int64_t index, const BeadPlace *bead, const WallPlane *plane, Row grip) {
    ARRAY_RESIZE(contacts->walls, index / BATCH + 1);
    WallBatch *batch = &contacts->walls.items[index / BATCH];
    int64_t lane = index % BATCH;
    batch->bead[lane] = plane->grain;
    batch->tag[lane] = plane->tag;
    batch->x[lane] = bead->x;
    batch->y[lane] = bead->y;
    batch->z[lane] = bead->z;
    batch->gap[lane] = (float)plane->gap;
    batch->friction[lane] = (float)plane->friction;
    batch->crowded_friction[lane] = (float)plane->crowded_friction;
    batch->bounce[lane] = (float)plane->bounce;
    batch->threshold[lane] = (float)plane->threshold;
    batch->stiffness[lane] = (float)plane->stiffness;
    put_vector(&batch->normal, lane, plane->normal);
    put_vector(&batch->velocity, lane, plane->velocity);
    put_vector(&batch->pushed, lane, vec_all(0));
    grip_put(&batch->grip, lane, grip);
}

/* Planes of one bead that share a tag are told apart by their order. */
static int32_t unique_tag(const Contacts *contacts, const WallPlane *plane) {
    int32_t tag = plane->tag;
    int64_t first = contacts->wall_count;
    while (first && contacts->walls.items[(first - 1) / BATCH].bead[(first - 1) % BATCH] == plane->grain) first--;
    for (int64_t i = first; i < contacts->wall_count; i++)
        if (contacts->walls.items[i / BATCH].tag[i % BATCH] == tag) tag = grip_tag_of_wall((uint64_t) - (int64_t)tag);
    return tag;
}

void contacts_add_wall(Contacts *contacts, const Company *company, const WallPlane *plane) {
    const Grain *grain = &company->set->grains.items[plane->grain];
    Grips *grips = &company->set->grips;
    WallPlane named = *plane;
    named.tag = unique_tag(contacts, plane);
    Row grip = grip_fresh();
    for (int32_t i = grain->first_grip; i < grain->first_grip + grain->grip_count; i++)
        if (grips->tags.items[i] == named.tag) grip = grip_take(grain->asleep, &grips->rows.items[i]);
    contacts->claims.items[plane->grain]++;
    put_wall(contacts, contacts->wall_count++, &company->places[plane->grain], &named, grip);
}

void contacts_close_walls(Contacts *contacts, const Company *company) {
    WallPlane far = {.grain = company->spare, .gap = 1};
    for (int64_t i = contacts->wall_count; i % BATCH; i++)
        put_wall(contacts, i, &company->places[company->spare], &far, grip_fresh());
}

static inline void keep_grip(Contacts *contacts, int32_t holder, int32_t tag, Row grip) {
    int32_t at = contacts->claims.items[holder]++;
    contacts->spare.tags.items[at] = tag;
    contacts->spare.rows.items[at] = grip;
}

static inline Row grip_of(const GripBatch *batch, unsigned lane) {
    return (Row){batch->spring.x[lane], batch->spring.y[lane], batch->spring.z[lane], batch->eased[lane]};
}

static void keep_pair_grips(Contacts *contacts, Simd simd, const Company *company, const PairList *list) {
    ARRAY_EACH (batch, list->batches) {
        EACH_BIT (lane, SIMD_PICK(simd, grips_touching)(&batch->grip)) {
            int32_t holder = row_at_offset(batch->a[lane]), other = row_at_offset(batch->b[lane]);
            if (holder >= company->owned) continue;
            keep_grip(contacts, holder, grip_tag_of_grain(company->labels[other].id), grip_of(&batch->grip, lane));
        }
    }
}

/* Gives each holder room for all its claims, which become the places for its next grip. A sleeper's unused grips go
 * first. */
static void make_room_for_grips(Contacts *contacts, const Company *company) {
    const Grips *old = &company->set->grips;
    int32_t first = 0, *claims = contacts->claims.items;
    for (int32_t i = 0; i < company->owned; i++) {
        BeadLabel *label = &company->labels[i];
        int32_t carried = bead_is_asleep(company, i) ? label->grip_count : 0, room = claims[i] + carried;
        claims[i] = first;
        if (carried) grips_resize(&contacts->spare, first + room);
        for (int32_t k = label->first_grip; k < label->first_grip + carried; k++)
            if (old->rows.items[k].w >= 0) keep_grip(contacts, i, old->tags.items[k], old->rows.items[k]);
        label->first_grip = first;
        first += room;
    }
    grips_resize(&contacts->spare, first);
}

static void swap_grips(Grips *a, Grips *b) {
    Grips kept = *a;
    *a = *b;
    *b = kept;
}

void contacts_keep_grips(Contacts *contacts, Simd simd, const Company *company) {
    /* Only sleepers still need their old grips; without them the new ones take the same memory. */
    if (!company->family->sleeps) swap_grips(&company->set->grips, &contacts->spare);
    make_room_for_grips(contacts, company);
    keep_pair_grips(contacts, simd, company, &contacts->inner);
    keep_pair_grips(contacts, simd, company, &contacts->border);
    ARRAY_EACH (batch, contacts->walls)
        EACH_BIT (lane, SIMD_PICK(simd, grips_touching)(&batch->grip))
            keep_grip(contacts, batch->bead[lane], batch->tag[lane], grip_of(&batch->grip, lane));
    for (int32_t i = 0; i < company->owned; i++) {
        Grain *grain = &company->set->grains.items[i];
        grain->first_grip = company->labels[i].first_grip;
        int32_t count = contacts->claims.items[i] - grain->first_grip;
        /* Which of too many to keep would depend on their order, so none is. */
        grain->grip_count = count <= UINT16_MAX ? (uint16_t)count : 0;
    }
    swap_grips(&company->set->grips, &contacts->spare);
}

static void pair_list_free(PairList *list) {
    ARRAY_FREE(list->near.a);
    ARRAY_FREE(list->near.b);
    ARRAY_FREE(list->batches);
    ARRAY_FREE(list->laws);
}

void contacts_free(Contacts *contacts) {
    pair_list_free(&contacts->inner);
    pair_list_free(&contacts->border);
    ARRAY_FREE(contacts->close.a);
    ARRAY_FREE(contacts->close.b);
    ARRAY_FREE(contacts->walls);
    ARRAY_FREE(contacts->claims);
    grips_free(&contacts->spare);
}
