#include "cloth/pairing.h"

#include "cloth/impact.h"
#include "cloth/rules.h"
#include "cloth/sides.h"
#include "core/hash.h"

/* The cost of a candidate pair and of a contact, in vertices. */
static const double CANDIDATE_WORK = 0.07, CONTACT_WORK = 0.3;

/* Two owners draw the same lot for a pair of their patches. The first patch's owner takes the low numbers, and the
 * second's the high ones, each as many as is its share. */
static bool is_taken_here(const IslandPatch *a, const IslandPatch *b) {
    if (!a->row_count == !b->row_count) return a->row_count;
    int32_t lot = (int32_t)(hash_with(hash_with(0, (uint64_t)a->id), (uint64_t)b->id) % WHOLE_SHARE);
    return a->row_count ? lot < b->share : lot >= WHOLE_SHARE - a->share;
}

static bool wanted(const Island *island, BvhPair pair) {
    const IslandPatch *a = &island->patches.items[pair.a], *b = &island->patches.items[pair.b];
    return (a->flagged || b->flagged) && moving_boxes_meet(&a->box, &b->box) && is_taken_here(a, b) &&
           garments_meet(island, &island->garments.items[a->garment], &island->garments.items[b->garment]);
}

/* Every wanted pair has a patch that asks for it: an owned one if all are flagged, else a flagged one. */
static bool asks(const IslandPatch *patch, bool all_flagged) { return all_flagged ? patch->row_count : patch->flagged; }

static BvhPairs wanted_pairs(const Island *island, bool all_flagged) {
    const IslandPatch *patches = island->patches.items;
    BvhPairs pairs = {0};
    Indices found = {0};
    for (int32_t patch = 0; patch < island->patches.count; patch++, found.count = 0) {
        if (asks(&patches[patch], all_flagged)) bvh_overlaps(&island->patch_tree, patches[patch].bounds, &found);
        ARRAY_EACH (other, found) {
            BvhPair pair = {MIN(patch, *other), MAX(patch, *other)};
            if ((*other >= patch || !asks(&patches[*other], all_flagged)) && wanted(island, pair))
                ARRAY_PUSH(pairs, pair);
        }
    }
    ARRAY_FREE(found);
    return pairs;
}

BvhPairs pairing_patches(Island *island, bool fit_all) {
    int32_t count = (int32_t)island->patches.count;
    Box *bounds = NEW(Box, count);
    bool all_flagged = true;
    for (int32_t patch = 0; patch < count; patch++) {
        SIMD_PICK(island->simd, search_refit)(island, patch, fit_all);
        bounds[patch] = island->patches.items[patch].bounds;
        all_flagged &= island->patches.items[patch].flagged;
    }
    if (island->patch_tree.item_count)
        bvh_refit(&island->patch_tree, bounds);
    else
        island->patch_tree = bvh_build(bounds, count);
    free(bounds);
    BvhPairs pairs = wanted_pairs(island, all_flagged);
    ARRAY_EACH (pair, pairs) {
        SIMD_PICK(island->simd, search_refit_faces)(island, pair->a);
        SIMD_PICK(island->simd, search_refit_faces)(island, pair->b);
    }
    return pairs;
}

static bool any_tangled(const Island *island, const Columns *pairs, int64_t line, int first, int last) {
    uint32_t marks = 0;
    for (int k = first; k < last; k++) marks |= island->start.items[*columns_int(pairs, k, line)].w;
    return marks & MARK_TANGLED;
}

/* Cloth that is already crossed must be free to pass through itself there, or it could never come out. */
static void excuse_tangled(Island *island, PairKind kind) {
    Columns *pairs = &island->candidates;
    int split = pair_first_corners(kind);
    for (int64_t line = pairs->count - 1; line >= 0; line--)
        if (any_tangled(island, pairs, line, 0, split) && any_tangled(island, pairs, line, split, 4))
            columns_remove(pairs, line);
}

static void add_near(Columns *near, const MovingPair *pair, const Closest *closest, double distance) {
    const double cells[] = {closest->s,        closest->t,        closest->normal.x,
                            closest->normal.y, closest->normal.z, pair_height(pair, closest, 0),
                            distance};
    columns_reserve(near, NEAR_COLUMNS, 1);
    for (int k = 0; k < PAIR_COLUMNS; k++) *columns_int(near, k, near->count) = pair->row[k];
    for (int k = 0; k < COUNT_OF(cells); k++) *columns_float(near, NEAR_S + k, near->count) = (float)cells[k];
    near->count++;
}

/* A pair that collides on the way is held as it was when it hit, so that it keeps the side that it came from. */
static void look_closer(Island *island, PairKind kind, float range) {
    for (int64_t line = 0; line < island->unsure.count; line++) {
        MovingPair pair = moving_pair(kind, &island->unsure, line, island->start.items, island->end.items);
        Impact impact = pair_impact(&pair);
        if (impact.kind == IMPACT_HIT) add_near(&island->near, &pair, &impact.closest, 0);
        if (impact.kind != IMPACT_NONE) continue;
        Closest last = pair_closest(&pair, 1);
        if (last.distance < range) add_near(&island->near, &pair, &last, last.distance);
    }
}

static void note_rows(const Columns *contacts, int64_t first_line, uint8_t *in_contact) {
    for (int k = 0; k < PAIR_COLUMNS; k++) {
        const int32_t *rows = columns_int(contacts, k, 0);
        for (int64_t line = first_line, end = contacts->count; line < end; line++) in_contact[rows[line]] |= ROW_WANTED;
    }
}

static void sort_candidates(Island *island, Pairing what, PairKind kind, const IslandPatch *first,
                            const IslandPatch *second, Columns *contacts) {
    const IslandGarment *garment = &island->garments.items[first->garment];
    ContactRule rule = contact_rule(island, garment, &island->garments.items[second->garment]);
    ProximityTables tables = {rule.distance, rule.range, &island->watched[kind], &island->near, &island->unsure};
    island->near.count = island->unsure.count = 0;
    SIMD_PICK(island->simd, proximity_sort)(kind, &island->candidates, island->start.items, island->end.items, &tables);
    if (what == PAIRING_GUARD || (kind == PAIR_EDGE_EDGE && !island->settings->edge_edge)) return;
    look_closer(island, kind, rule.range);
    if (!island->near.count) return;
    if (first->marks & MARK_SIDE_AGE && second->marks & MARK_SIDE_AGE) sides_restore(island, kind);
    int64_t before = contacts->count;
    SIMD_PICK(island->simd, contacts_add)(island, kind, &rule, contacts);
    if (rule.one_garment) exclude_neighbours(island, kind, garment, contacts, before);
    if (first->has_ghost || second->has_ghost) note_rows(contacts, before, island->in_contact.items);
}

static void pair_up(Island *island, Pairing what, PairKind kind, int32_t first_index, int32_t second_index) {
    IslandPatch *first = &island->patches.items[first_index], *second = &island->patches.items[second_index];
    SIMD_PICK(island->simd, search_pairs)(island, kind, first_index, second_index);
    if (first->marks & second->marks & MARK_TANGLED) excuse_tangled(island, kind);
    if (!island->candidates.count) return;
    Columns *contacts = &island->contacts[first->has_ghost || second->has_ghost ? PART_BORDER : PART_INNER][kind];
    int64_t contacts_before = contacts->count;
    sort_candidates(island, what, kind, first, second, contacts);
    double work =
        CANDIDATE_WORK * (double)island->candidates.count + CONTACT_WORK * (double)(contacts->count - contacts_before);
    first->work += second->row_count ? work / 2 : work;
    second->work += first->row_count ? work / 2 : work;
}

int64_t pairs_last_marked(const Columns *pairs, int64_t before, const uint8_t *marks) {
    if (!before) return NONE;
    const int32_t *a = columns_int(pairs, 0, 0), *b = columns_int(pairs, 1, 0), *c = columns_int(pairs, 2, 0),
                  *d = columns_int(pairs, 3, 0);
    int64_t line = before - 1;
    while (line >= 0 && !(marks[a[line]] | marks[b[line]] | marks[c[line]] | marks[d[line]])) line--;
    return line;
}

static void drop_flagged(const Island *island, Pairing what, Columns *pairs) {
    if (what == PAIRING_FIRST) pairs->count = 0;
    for (int64_t line = pairs->count; (line = pairs_last_marked(pairs, line, island->flags.items)) != NONE;)
        columns_remove(pairs, line);
}

void pairing_flag(Island *island, Pairing what) {
    island->flagged = SIMD_PICK(island->simd, search_flag_rows)(island, what == PAIRING_FIRST);
}

static void flag_ghosts(Island *island, RowReports ends) {
    uint8_t *flags = island->flags.items;
    static const uint8_t none[BATCH];
    ARRAY_EACH (garment, island->garments)
        for (int32_t row = garment->first_ghost; row < garment->end_row; row += BATCH) {
            if (memcmp(flags + row, none, BATCH) == 0) continue;
            CLEAR(flags + row, BATCH);
            for (int lane = 0; lane < BATCH; lane++) island->end.items[row + lane].w = 0;
        }
    ARRAY_EACH (report, ends) {
        island->end.items[report->row] = reported_row(report);
        flags[report->row] = 1;
    }
}

bool pairing_update(Island *island, Pairing what, RowReports ends) {
    if (what == PAIRING_FIRST) {
        memset(island->flags.items, 1, (size_t)island->flags.count);
        CLEAR(island->in_contact.items, island->in_contact.count);
    } else {
        flag_ghosts(island, ends);
    }
    if (!island->flagged && !ends.count && what != PAIRING_FIRST) return false;
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) {
        drop_flagged(island, what, &island->watched[kind]);
        for (Part part = 0; part < PARTS && what != PAIRING_GUARD; part++)
            drop_flagged(island, what, &island->contacts[part][kind]);
    }
    BvhPairs pairs = pairing_patches(island, what == PAIRING_FIRST);
    ARRAY_EACH (pair, pairs) {
        pair_up(island, what, PAIR_EDGE_EDGE, pair->a, pair->b);
        pair_up(island, what, PAIR_VERTEX_TRIANGLE, pair->a, pair->b);
        if (pair->a != pair->b) pair_up(island, what, PAIR_VERTEX_TRIANGLE, pair->b, pair->a);
    }
    ARRAY_FREE(pairs);
    return true;
}
