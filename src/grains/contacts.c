#include "grains/contacts.h"

/* Growing an array of batches copies it, and both copies would count towards the peak. Pages that are never touched
 * cost nothing. */
static void reserve_batches(Contacts *contacts, const Beads *beads) {
    int64_t wanted = MAX(contacts->batches.count + contacts->batches.count / 4, batches_for(beads->owned));
    contacts->batches.count = 0;
    if (contacts->batches.items && wanted <= contacts->batches.capacity) return;
    ARRAY_FREE(contacts->batches);
    ARRAY_RESERVE(contacts->batches, 2 * wanted);
}

/* Each list starts a batch. */
static void end_near_pairs(Contacts *contacts, const PairList *last) {
    int64_t end = last->first_near + batches_for(last->near_count) * BATCH;
    ARRAY_RESIZE(contacts->near.a, end);
    ARRAY_RESIZE(contacts->near.b, end);
}

PairList contacts_add_list(Contacts *contacts, Simd simd, const Beads *beads, int64_t first) {
    PairList list = {.first_near = first, .near_count = contacts->near.a.count - first};
    if (list.near_count && beads->set->grains.count > beads->owned) {
        NearPairs near = near_pairs_of(contacts, &list);
        SIMD_PICK(simd, pairs_split_off_border)(&near, beads->owned, &contacts->across);
        list.near_count = near.a.count;
    }
    end_near_pairs(contacts, &list);
    return list;
}

void contacts_add_border(Contacts *contacts) {
    PairList *border = &contacts->border;
    *border = (PairList){.first_near = contacts->near.a.count, .near_count = contacts->across.a.count};
    end_near_pairs(contacts, border);
    COPY(contacts->near.a.items + border->first_near, contacts->across.a.items, border->near_count);
    COPY(contacts->near.b.items + border->first_near, contacts->across.b.items, border->near_count);
}

void contacts_begin(Contacts *contacts, const Beads *beads) {
    contacts->near.a.count = contacts->near.b.count = contacts->across.a.count = contacts->across.b.count = 0;
    contacts->regions.count = contacts->walls.count = contacts->wall_count = 0;
    reserve_batches(contacts, beads);
    ARRAY_RESIZE(contacts->room, beads->spare + BATCH);
    CLEAR(contacts->room.items, contacts->room.count);
    contact_cache_resize(&beads->set->cache, beads->set->cache.rows.count);
}

static void order_by_id(const NearPairs *pairs, const BeadLabel *labels) {
    int32_t *a = pairs->a.items, *b = pairs->b.items;
    for (int64_t i = 0, count = pairs->a.count; i < count; i++) {
        int32_t swap = (a[i] ^ b[i]) & -(label_at(labels, b[i])->id < label_at(labels, a[i])->id), second = b[i] ^ swap;
        a[i] ^= swap;
        b[i] = second;
    }
}

static int32_t law_of(const Beads *beads, int32_t a, int32_t b) {
    return model_law(beads->model, label_at(beads->labels, a)->system, label_at(beads->labels, b)->system);
}

static void keep_those_that_act(NearPairs *pairs, const Beads *beads) {
    int64_t kept = 0;
    for (int64_t i = 0; i < pairs->a.count; i++) {
        int32_t a = pairs->a.items[kept] = pairs->a.items[i], b = pairs->b.items[kept] = pairs->b.items[i];
        kept += !(bead_is_asleep(beads, bead_at_offset(a)) && bead_is_asleep(beads, bead_at_offset(b))) &&
                (beads->model->plain || beads->model->laws.items[law_of(beads, a, b)].meets);
    }
    pairs->a.count = pairs->b.count = kept;
}

/* A list that outgrows its room moves to the end. Later looks seldom add more than it is given to spare. */
static void make_room_for_pairs(Contacts *contacts, PairList *list, int64_t count, bool plain) {
    if (count <= list->room) return;
    int64_t first = contacts->batches.count, batches = batches_for(count + count / 16 + list->near_count / 64);
    PairBatch *all = ARRAY_RESIZE(contacts->batches, first + batches);
    COPY(all + first, all + list->first_batch, batches_for(list->count));
    if (!plain) {
        int32_t *laws = ARRAY_RESERVE(contacts->laws, (first + batches) * BATCH);
        COPY(laws + first * BATCH, laws + list->first_batch * BATCH, list->count);
    }
    list->first_batch = first;
    list->room = batches * BATCH;
}

/* Each is the first of its law's two rows. */
static void append_laws(Contacts *contacts, const PairList *list, const Beads *beads) {
    const NearPairs *close = &contacts->close;
    int32_t *laws = contacts->laws.items + list->first_batch * BATCH + list->count;
    for (int64_t i = 0; i < close->a.count; i++) laws[i] = 2 * law_of(beads, close->a.items[i], close->b.items[i]);
    for (int64_t i = close->a.count; (list->count + i) % BATCH; i++) laws[i] = 0;
}

void contacts_add_close(Contacts *contacts, PairList *list, Simd simd, const Beads *beads, bool first) {
    NearPairs *close = &contacts->close;
    const GrainModel *model = beads->model;
    order_by_id(close, beads->labels);
    if (!model->plain || model->sleeps) keep_those_that_act(close, beads);
    if (!close->a.count) return;
    int32_t *room = contacts->room.items;
    ARRAY_EACH (holder, close->a) room[bead_at_offset(*holder)]++;
    make_room_for_pairs(contacts, list, list->count + close->a.count, model->plain);
    if (!model->plain) append_laws(contacts, list, beads);
    SIMD_PICK(simd, pairs_append)(batches_of(contacts, list), list->count, close, beads->spare, !first);
    list->count += close->a.count;
    if (first) SIMD_PICK(simd, cache_recall)(beads, batches_of(contacts, list), batches_for(list->count));
}

static void put_vector(Lanes3 *batch, int64_t lane, Vec3 a) {
    batch->x[lane] = (float)a.x;
    batch->y[lane] = (float)a.y;
    batch->z[lane] = (float)a.z;
}

static void put_wall(Contacts *contacts, int64_t index, const Beads *beads, const WallPlane *plane,
                     CachedContact cached) {
    ARRAY_RESIZE(contacts->walls, index / BATCH + 1);
    WallBatch *batch = &contacts->walls.items[index / BATCH];
    int64_t lane = index % BATCH;
    const BeadPlace *bead = &beads->places[plane->grain];
    batch->bead[lane] = plane->grain;
    batch->tag[lane] = plane->tag;
    batch->x[lane] = bead->x;
    batch->y[lane] = bead->y;
    batch->z[lane] = bead->z;
    batch->gap[lane] = (float)plane->gap;
    batch->friction[lane] = (float)plane->friction;
    if (beads->model->spins)
        batch->rolling[lane] = (float)plane->rolling;
    else
        batch->wedged_friction[lane] = (float)plane->wedged_friction;
    batch->bounce[lane] = (float)plane->bounce;
    batch->threshold[lane] = (float)plane->threshold;
    batch->stiffness[lane] = (float)plane->stiffness;
    put_vector(&batch->normal, lane, plane->normal);
    put_vector(&batch->velocity, lane, plane->velocity);
    put_vector(&batch->spin, lane, plane->spin);
    put_vector(&batch->pushed, lane, vec_all(0));
    cache_batch_put(&batch->cached, lane, cached);
}

/* Planes of one bead that share a tag are told apart by their order. */
static int32_t unique_tag(const Contacts *contacts, const WallPlane *plane) {
    int32_t tag = plane->tag;
    int64_t first = contacts->wall_count;
    while (first && contacts->walls.items[(first - 1) / BATCH].bead[(first - 1) % BATCH] == plane->grain) first--;
    for (int64_t i = first; i < contacts->wall_count; i++)
        if (contacts->walls.items[i / BATCH].tag[i % BATCH] == tag)
            tag = contact_tag_of_wall((uint64_t) - (int64_t)tag);
    return tag;
}

void contacts_add_wall(Contacts *contacts, const Beads *beads, const WallPlane *plane) {
    const Grain *grain = &beads->set->grains.items[plane->grain];
    ContactCache *cache = &beads->set->cache;
    WallPlane named = *plane;
    named.tag = unique_tag(contacts, plane);
    CachedContact cached = cached_fresh();
    for (int32_t i = grain->first_cached; i < grain->first_cached + grain->cached_count; i++)
        if (cache->tags.items[i] == named.tag) cached = cached_take(grain->asleep, &cache->rows.items[i]);
    contacts->room.items[plane->grain]++;
    put_wall(contacts, contacts->wall_count++, beads, &named, cached);
}

void contacts_close_walls(Contacts *contacts, const Beads *beads, Region *region) {
    WallPlane far = {.grain = beads->spare, .gap = 1};
    while (contacts->wall_count % BATCH) put_wall(contacts, contacts->wall_count++, beads, &far, cached_fresh());
    region->first_wall = region > contacts->regions.items ? region[-1].end_wall : 0;
    region->end_wall = contacts->walls.count;
}

static inline void keep_contact(Contacts *contacts, int32_t holder, int32_t tag, CachedContact cached) {
    int32_t at = contacts->room.items[holder]++;
    contacts->spare.tags.items[at] = tag;
    contacts->spare.rows.items[at] = cached;
}

/* Reserves each holder's part of the new cache, and turns `room` into the place of its next contact. A sleeper's
 * unsolved contacts go first. */
static void make_room(Contacts *contacts, const Beads *beads) {
    const ContactCache *old = &beads->set->cache;
    int32_t first = 0, *next = contacts->room.items;
    for (int32_t i = 0; i < beads->owned; i++) {
        BeadLabel *label = &beads->labels[i];
        int32_t carried = bead_is_asleep(beads, i) ? label->cached_count : 0, room = next[i] + carried;
        next[i] = first;
        if (carried) contact_cache_resize(&contacts->spare, first + room);
        for (int32_t k = label->first_cached; k < label->first_cached + carried; k++)
            if (!cached_is_taken(&old->rows.items[k]))
                keep_contact(contacts, i, old->tags.items[k], old->rows.items[k]);
        label->first_cached = first;
        first += room;
    }
    contact_cache_resize(&contacts->spare, first);
}

static void swap_caches(ContactCache *a, ContactCache *b) {
    ContactCache kept = *a;
    *a = *b;
    *b = kept;
}

static void keep_pairs(Contacts *contacts, const PairList *list, Simd simd, const Beads *beads) {
    SIMD_PICK(simd, cache_keep_pairs)
    (beads, batches_of(contacts, list), batches_for(list->count), contacts->room.items, &contacts->spare);
}

void contacts_cache(Contacts *contacts, Simd simd, const Beads *beads) {
    /* Only sleepers still need the old cache; without them the new one takes the same memory. */
    if (!beads->model->sleeps) swap_caches(&beads->set->cache, &contacts->spare);
    make_room(contacts, beads);
    ARRAY_EACH (region, contacts->regions) keep_pairs(contacts, &region->pairs, simd, beads);
    keep_pairs(contacts, &contacts->border, simd, beads);
    SIMD_PICK(simd, cache_keep_walls)
    (contacts->walls.items, contacts->walls.count, contacts->room.items, &contacts->spare);
    swap_caches(&beads->set->cache, &contacts->spare);
}

void contacts_free(Contacts *contacts) {
    NearPairs *pairs[] = {&contacts->near, &contacts->across, &contacts->close};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        ARRAY_FREE(pairs[i]->a);
        ARRAY_FREE(pairs[i]->b);
    }
    ARRAY_FREE(contacts->regions);
    ARRAY_FREE(contacts->batches);
    ARRAY_FREE(contacts->laws);
    ARRAY_FREE(contacts->walls);
    ARRAY_FREE(contacts->room);
    contact_cache_free(&contacts->spare);
}
