#include "io/record/gaps.h"

#include "core/sort.h"
#include "io/compact/clearance.h"
#include "io/shot/twins.h"
#include "partition/box_search.h"

typedef struct {
    Box box; /* empty while it is off stage */
    int32_t garment, rank;
} GarmentBox;

/* The garments of one frame that matter to this rank. */
typedef struct {
    const GapSearch *search;
    const Vec3 *points;
    double *clearance;
    ARRAY(GarmentBox) near; /* this rank's garments, then those of others that may be within reach */
    Bvh near_tree;          /* over those */
    Messages received;
    ARRAY(Keyed) ghosts; /* in order of garment; the value is the address of its points */
} Neighbourhood;

static bool is_own(const Neighbourhood *hood, int64_t garment) {
    return rows_in_both(hood->search->garments->own, (Rows){garment, 1}).count > 0;
}

static double reach_of(const Neighbourhood *hood, int64_t garment) {
    return hood->search->reaches[hood->search->garments->parts->mesh.items[garment]];
}

static void add_foreign_boxes(Neighbourhood *hood) {
    int64_t count;
    GarmentBox *foreign =
        ranks_find_overlaps(hood->search->ranks, hood->near.items, hood->near.count, sizeof *foreign, &count);
    Keyed *sorted = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) sorted[i] = (Keyed){(uint64_t)foreign[i].garment, i};
    sort_keyed(sorted, count);
    Box around = box_empty();
    ARRAY_EACH (own, hood->near) around = box_union(around, own->box);
    for (int64_t i = 0; i < count; i++)
        if ((i == 0 || sorted[i].key != sorted[i - 1].key) && box_overlaps(around, foreign[sorted[i].value].box))
            ARRAY_PUSH(hood->near, foreign[sorted[i].value]);
    free(sorted);
    free(foreign);
}

static void gather_boxes(Neighbourhood *hood, const uint8_t *active) {
    const PartShares *garments = hood->search->garments;
    const Vec3 *point = hood->points;
    for (int64_t i = 0; i < garments->own.count; i++) {
        int64_t garment = garments->own.first + i;
        Box box = box_empty();
        for (const Vec3 *end = point + part_rows(garments, garment).count; point < end; point++)
            if (!active || active[i]) box = box_with(box, *point);
        ARRAY_PUSH(hood->near, (GarmentBox){box_grown(box, reach_of(hood, garment)), (int32_t)garment,
                                            ranks_self(hood->search->ranks)});
    }
    add_foreign_boxes(hood);
    Box *boxes = NEW(Box, hood->near.count);
    ARRAY_EACH (near, hood->near) boxes[near - hood->near.items] = near->box;
    hood->near_tree = bvh_build(boxes, (int32_t)hood->near.count);
    free(boxes);
}

/* Of one of this rank's garments, by their places in `near`. */
static void find_neighbours(const Neighbourhood *hood, int64_t garment, Indices *found) {
    Box box = hood->near.items[garment - hood->search->garments->own.first].box;
    found->count = 0;
    if (!box_is_empty(box)) bvh_overlaps(&hood->near_tree, box, found);
}

/* A garment goes, after its number, to each rank that owns one near it. */
static void exchange_ghosts(Neighbourhood *hood) {
    const PartShares *garments = hood->search->garments;
    Messages outgoing = {0};
    Indices neighbours = {0};
    int64_t *sent_up_to = NEW(int64_t, ranks_count(hood->search->ranks));
    for (int64_t garment = garments->own.first; garment < garments->own.first + garments->own.count; garment++) {
        find_neighbours(hood, garment, &neighbours);
        ARRAY_EACH (other, neighbours) {
            int rank = hood->near.items[*other].rank;
            if (rank == ranks_self(hood->search->ranks) || sent_up_to[rank] > garment) continue;
            sent_up_to[rank] = garment + 1;
            bytes_append(messages_to(&outgoing, rank), &garment, sizeof garment);
            bytes_append(messages_to(&outgoing, rank), hood->points + part_offset(garments, garment),
                         (size_t)part_rows(garments, garment).count * sizeof(Vec3));
        }
    }
    hood->received = ranks_exchange(hood->search->ranks, &outgoing);
    ARRAY_EACH (message, hood->received) {
        const int64_t *next = (const int64_t *)message->bytes.items, *end = next + message->bytes.count / 8;
        for (; next < end; next += 1 + 3 * part_rows(garments, *next).count)
            ARRAY_PUSH(hood->ghosts, (Keyed){(uint64_t)*next, (intptr_t)(next + 1)});
    }
    free(sent_up_to);
    ARRAY_FREE(neighbours);
    messages_free(&outgoing);
}

static Sheet sheet_of(const Neighbourhood *hood, int64_t garment) {
    const GapSearch *search = hood->search;
    int32_t index = search->garments->parts->mesh.items[garment];
    const ShotMesh *mesh = &search->catalogue->meshes.items[index];
    Sheet sheet = {.triangles = &mesh->triangles};
    if (is_own(hood, garment)) {
        sheet.points = hood->points + part_offset(search->garments, garment);
        sheet.clearance = hood->clearance + part_offset(search->garments, garment);
    } else {
        sheet.points =
            (const Vec3 *)hood->ghosts.items[sort_find(hood->ghosts.items, hood->ghosts.count, (uint64_t)garment)]
                .value;
    }
    if (!search->trees[index].node_count) search->trees[index] = tree_at_rest(&mesh->points, &mesh->triangles);
    sheet_fit(&sheet, &search->trees[index]);
    return sheet;
}

/* A pair of garments on two ranks is measured by both, in the same order. A pair on one is measured with the
 * first of the two, so a garment's clearance is final when this returns. */
static void measure_garment(const Neighbourhood *hood, int64_t garment, const Indices *neighbours) {
    Sheet sheet = sheet_of(hood, garment);
    int64_t count = part_rows(hood->search->garments, garment).count;
    int32_t *twin = NEW(int32_t, count);
    find_twins(sheet.points, count, twin);
    sheet.twin = twin;
    sheets_measure(&sheet, &sheet, reach_of(hood, garment));
    ARRAY_EACH (place, *neighbours) {
        int64_t number = hood->near.items[*place].garment;
        if (number <= garment && is_own(hood, number)) continue;
        Sheet other = sheet_of(hood, number);
        sheets_measure(number < garment ? &other : &sheet, number < garment ? &sheet : &other,
                       fmax(reach_of(hood, garment), reach_of(hood, number)));
        bvh_free(&other.tree);
    }
    double *clearance = hood->clearance + part_offset(hood->search->garments, garment);
    for (int64_t i = 0; i < count; i++) clearance[twin[i]] = fmin(clearance[twin[i]], clearance[i]);
    for (int64_t i = 0; i < count; i++) clearance[i] = clearance[twin[i]];
    free(twin);
    bvh_free(&sheet.tree);
}

double *gaps_measure(const GapSearch *search, const Vec3 *points, const uint8_t *active) {
    Rows own = search->garments->own;
    int64_t count = part_offset(search->garments, own.first + own.count);
    Neighbourhood hood = {search, points, .clearance = NEW(double, count)};
    for (int64_t garment = own.first, i = 0; i < count; garment++)
        while (i < part_offset(search->garments, garment + 1)) hood.clearance[i++] = reach_of(&hood, garment);
    gather_boxes(&hood, active);
    exchange_ghosts(&hood);
    Indices neighbours = {0};
    for (int64_t garment = own.first; garment < own.first + own.count; garment++) {
        find_neighbours(&hood, garment, &neighbours);
        if (neighbours.count) measure_garment(&hood, garment, &neighbours);
    }
    ARRAY_FREE(neighbours);
    ARRAY_FREE(hood.ghosts);
    messages_free(&hood.received);
    bvh_free(&hood.near_tree);
    ARRAY_FREE(hood.near);
    return hood.clearance;
}
