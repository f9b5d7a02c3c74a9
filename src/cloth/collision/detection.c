#include "cloth/collision/detection.h"

#include "cloth/collision/ccd.h"
#include "cloth/collision/rules.h"
#include "cloth/collision/sides.h"
#include "core/sort.h"

/* The costs, in vertices, of a leaf whose box meets others, of a pair in a kept list, and of a contact. */
static const double HIT_WORK = 0.25, LISTED_WORK = 0.03, CONTACT_WORK = 0.3;

typedef struct {
    PairLists *lists;
    ContactSet *contacts;
    BroadPhase *broad;
    const IslandLayout *layout;
    const IslandState *state;
    Detection what;
} Detector;

static bool any_tangled(const IslandState *state, const Columns *pairs, int64_t line, int first, int last) {
    uint32_t marks = 0;
    for (int k = first; k < last; k++) marks |= *state_marks(state, *columns_int(pairs, k, line));
    return marks & MARK_TANGLED;
}

/* Cloth that is already crossed must be free to pass through itself there, or it could never come out. */
static void excuse_tangled(Columns *pairs, const IslandState *state, PairKind kind) {
    int split = pair_first_corners(kind);
    for (int64_t line = pairs->count - 1; line >= 0; line--)
        if (any_tangled(state, pairs, line, 0, split) && any_tangled(state, pairs, line, split, 4))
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

/* A pair that collides on the way is taken as it was when it hit, so that it keeps the side that it came from. */
static void resolve_unsure(const Detector *detector, PairKind kind, float range) {
    PairLists *lists = detector->lists;
    for (int64_t line = 0; line < lists->unsure.count; line++) {
        MovingPair pair =
            moving_pair(kind, &lists->unsure, line, detector->state->start.items, detector->broad->end.items);
        CcdResult result = pair_ccd(&pair);
        if (result.kind == CCD_HIT) add_near(&lists->near, &pair, &result.closest, 0);
        if (result.kind != CCD_APART) continue;
        Closest last = pair_closest(&pair, 1);
        if (last.distance < range) add_near(&lists->near, &pair, &last, last.distance);
    }
}

/* Marks the rows of the contacts from `first_line` on, in runs of `together`. */
static inline void note_rows(const Columns *contacts, int64_t first_line, uint8_t *marks, uint32_t together) {
    for (int k = 0; k < PAIR_COLUMNS; k++) {
        const int32_t *rows = columns_int(contacts, k, 0);
        for (int64_t line = first_line, end = contacts->count; line < end; line++)
            marks[(uint32_t)rows[line] / together] |= ROW_WANTED;
    }
}

/* What some pairs of patches have in common, as one kind of pair is searched for between them. */
typedef struct {
    PairKind kind;
    const IslandGarment *garment, *other;
    bool at_border;
    uint32_t marks; /* of all their vertices together */
} Encounter;

/* Returns how many contacts the candidates gave. */
static int64_t classify_candidates(const Detector *detector, Columns *candidates, Encounter met) {
    const IslandLayout *layout = detector->layout;
    PairLists *lists = detector->lists;
    PairKind kind = met.kind;
    ContactRule rule = contact_rule(layout->settings, met.garment, met.other);
    bool repels = detector->what != DETECT_FOR_GUARD &&
                  (kind != PAIR_EDGE_EDGE || layout->settings->edge_edge || layout->meeting.others_only);
    NarrowPhaseOutput output = {
        rule.distance,          rule.range,   fminf(SLACK_SHARE * rule.range + 2 * SURE_GAP, rule.range),
        &lists->watched[kind],  &lists->near, &lists->unsure,
        detector->broad->search};
    lists->near.count = lists->unsure.count = 0;
    SIMD_PICK(layout->simd, narrow_phase_classify)
    (kind, candidates, detector->state->start.items, detector->broad->end.items, &output);
    if (!repels) return 0;
    SIMD_PICK(layout->simd, narrow_phase_advance)
    (kind, detector->state->start.items, detector->broad->end.items, &output);
    resolve_unsure(detector, kind, rule.range);
    if (!lists->near.count) return 0;
    if (met.marks & MARK_SIDE_AGE) sides_restore(&lists->near, detector->state, kind);
    Columns *contacts = &detector->contacts->tables[met.at_border ? PART_BORDER : PART_INNER][kind];
    int64_t before = contacts->count;
    SIMD_PICK(layout->simd, contacts_add)(contacts, &lists->near, layout, kind, &rule);
    if (met.garment->model->garment->paint.thickness || met.other->model->garment->paint.thickness)
        apply_painted_thickness(contacts, before, layout, kind);
    if (rule.one_garment) exclude_neighbours(contacts, before, layout, kind, met.garment);
    if (met.at_border) note_rows(contacts, before, detector->contacts->border_rows.items, 1);
    note_rows(contacts, before, detector->contacts->touched.items, BATCH);
    return contacts->count - before;
}

static bool lies_at_border(const IslandLayout *layout, BvhPair pair) {
    return layout->patches.items[pair.a].has_ghost || layout->patches.items[pair.b].has_ghost;
}

/* Pairs of patches that are alike: those to search, and those that have a list. */
typedef struct {
    PatchPairs searched, listed;
    KeptList lists[MOST_PATCH_PAIRS];
    BvhPair any;
    uint32_t marks;
} Alike;

/* For one of the PAIR_LISTS. Returns how many contacts it found. */
static int64_t detect_kind(const Detector *detector, Alike *alike, int which) {
    const IslandLayout *layout = detector->layout;
    bool swapped = which == LIST_SWAPPED;
    Encounter met = {kind_of_list(which), layout_patch_garment(layout, swapped ? alike->any.b : alike->any.a),
                     layout_patch_garment(layout, swapped ? alike->any.a : alike->any.b),
                     lies_at_border(layout, alike->any), alike->marks};
    Columns *candidates = &detector->lists->candidates[which];
    for (int i = 0; i < alike->listed.count; i++) kept_list_append(candidates, &alike->lists[i], which);
    if (met.marks & MARK_TANGLED) excuse_tangled(candidates, detector->state, met.kind);
    return candidates->count ? classify_candidates(detector, candidates, met) : 0;
}

static void share_work(const Detector *detector, const Alike *alike, int64_t contacts) {
    const IslandPatch *of_layout = detector->layout->patches.items;
    const PatchPairs *both[] = {&alike->searched, &alike->listed};
    int64_t hits = 1;
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < both[k]->count; i++) hits += both[k]->hits[i];
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < both[k]->count; i++) {
            BvhPair pair = both[k]->items[i];
            double work = (double)both[k]->hits[i] *
                          ((k ? LISTED_WORK : HIT_WORK) + CONTACT_WORK * (double)contacts / (double)hits);
            detector->broad->patches.items[pair.a].work += of_layout[pair.b].row_count ? work / 2 : work;
            detector->broad->patches.items[pair.b].work += of_layout[pair.a].row_count ? work / 2 : work;
        }
}

static void add_alike(const Detector *detector, Alike *alike, BvhPair pair) {
    const IslandLayout *layout = detector->layout;
    BroadPhase *broad = detector->broad;
    const KeptList *list = detector->what == DETECT_ALL
                               ? kept_pairs_between(&detector->lists->kept, broad, layout, detector->state, pair)
                               : NULL;
    alike->any = pair;
    alike->marks |= broad->patches.items[pair.a].marks | broad->patches.items[pair.b].marks;
    PatchPairs *patches = list ? &alike->listed : &alike->searched;
    patches->items[patches->count] = pair;
    patches->hits[patches->count] = list ? list->first[PAIR_LISTS] : 0;
    if (list) alike->lists[patches->count] = *list;
    patches->count++;
    if (list) return;
    SIMD_PICK(layout->simd, broad_phase_fit_blocks)(broad, layout, detector->state, pair.a);
    SIMD_PICK(layout->simd, broad_phase_fit_blocks)(broad, layout, detector->state, pair.b);
}

static uint64_t likeness_of(const Detector *detector, BvhPair pair) {
    const IslandLayout *layout = detector->layout;
    const PatchBounds *bounds = detector->broad->patches.items;
    int64_t garments =
        layout->patches.items[pair.a].garment * layout->garments.count + layout->patches.items[pair.b].garment;
    return (uint64_t)(4 * garments + 2 * lies_at_border(layout, pair) +
                      (bounds[pair.a].too_large || bounds[pair.b].too_large));
}

/* One pair of patches has too few candidates to fill the kernels' vectors, so those that are alike go together. */
static void detect_among(const Detector *detector, BvhPairs pairs) {
    Keyed *sorted = NEW(Keyed, pairs.count);
    for (int64_t i = 0; i < pairs.count; i++) sorted[i] = (Keyed){likeness_of(detector, pairs.items[i]), i};
    sort_keyed(sorted, pairs.count);
    for (int64_t first = 0, end; first < pairs.count; first = end) {
        Alike alike = {0};
        for (end = first; end < MIN(first + MOST_PATCH_PAIRS, pairs.count) && sorted[end].key == sorted[first].key;
             end++)
            add_alike(detector, &alike, pairs.items[sorted[end].value]);
        SIMD_PICK(detector->layout->simd, broad_phase_find_pairs)
        (detector->lists->candidates, detector->broad, detector->layout, &alike.searched);
        int64_t contacts = 0;
        for (int which = 0; which < PAIR_LISTS; which++) contacts += detect_kind(detector, &alike, which);
        share_work(detector, &alike, contacts);
    }
    free(sorted);
}

static void drop_flagged(Columns *pairs, const BroadPhase *broad, Detection what) {
    if (what == DETECT_ALL) pairs->count = 0;
    for (int64_t line = pairs->count; (line = pairs_last_flagged(pairs, line, broad->flags.items)) != NONE;)
        columns_remove(pairs, line);
}

bool detect_pairs(PairLists *lists, ContactSet *contacts, BroadPhase *broad, const IslandLayout *layout,
                  const IslandState *state, Detection what, RowReports ends) {
    if (what == DETECT_ALL) {
        memset(broad->flags.items, 1, (size_t)broad->flags.count);
        ARRAY_RENEW(contacts->border_rows, layout_rows(layout));
        CLEAR(contacts->border_rows.items, contacts->border_rows.count);
        ARRAY_RENEW(contacts->touched, layout_rows(layout) / BATCH);
        CLEAR(contacts->touched.items, contacts->touched.count);
    } else {
        broad_phase_flag_ghosts(broad, layout, ends);
        if (!broad->flagged && !ends.count) return false;
    }
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) {
        if (what == DETECT_ALL) lists->watched[kind].count = 0;
        for (Part part = 0; part < PARTS && what != DETECT_FOR_GUARD; part++)
            drop_flagged(&contacts->tables[part][kind], broad, what);
    }
    const Detector detector = {lists, contacts, broad, layout, state, what};
    BvhPairs pairs =
        broad_phase_pair_patches(broad, layout, state, what == DETECT_ALL, kept_pairs_earlier(&lists->kept, broad));
    if (what == DETECT_ALL) kept_pairs_follow(&lists->kept, broad, state);
    ARRAY_EACH (pair, pairs)
        if (what == DETECT_ALL && pair->a == pair->b && !kept_pairs_between(&lists->kept, broad, layout, state, *pair))
            SIMD_PICK(layout->simd, broad_phase_open_stars)(broad, layout, state, pair->a);
    detect_among(&detector, pairs);
    ARRAY_FREE(pairs);
    return true;
}

void contact_set_list_batches(ContactSet *contacts, const IslandLayout *layout, bool all) {
    contacts->batches.count = 0;
    ARRAY_EACH (garment, layout->garments)
        for (int32_t row = garment->first_row, batch = garment->first_batch; row < garment->first_ghost;
             row += BATCH, batch++)
            if (all || contacts->touched.items[row / BATCH]) ARRAY_PUSH(contacts->batches, (TouchedBatch){batch, row});
}

static void list_garments(GarmentPairs *found, const Columns *contacts, const IslandLayout *layout) {
    GarmentPair last = {NONE, NONE};
    for (int64_t line = 0; line < contacts->count; line++) {
        GarmentPair pair = {layout_garment_of(layout, *columns_int(contacts, 0, line))->id,
                            layout_garment_of(layout, *columns_int(contacts, PAIR_COLUMNS - 1, line))->id};
        if (pair.garment != last.garment || pair.other != last.other) ARRAY_PUSH(*found, last = pair);
    }
}

void contacts_list_garments(GarmentPairs *found, const ContactSet *contacts, const IslandLayout *layout) {
    for (Part part = 0; part < PARTS; part++)
        for (PairKind kind = 0; kind < PAIR_KINDS; kind++) list_garments(found, &contacts->tables[part][kind], layout);
}

void pair_lists_free(PairLists *lists) {
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) columns_free(&lists->watched[kind]);
    for (int which = 0; which < PAIR_LISTS; which++) columns_free(&lists->candidates[which]);
    columns_free(&lists->near);
    columns_free(&lists->unsure);
    kept_pairs_free(&lists->kept);
}
