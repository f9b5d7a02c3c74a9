#include "io/record/gaps.h"

#include "core/sort.h"
#include "io/compact/clearance.h"
#include "io/shot/twins.h"
#include "partition/box_search.h"

typedef struct {
    Box box; /* empty while it is off stage */
    int64_t garment;
    int32_t mesh, rank;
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

static bool is_own(const Neighbourhood *hood, const GarmentBox *near) {
    return near->rank == ranks_self(hood->search->ranks);
}

static Rows rows_of(const Neighbourhood *hood, const GarmentBox *own) {
    return own_part_rows(hood->search->garments, own - hood->near.items);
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
    for (int64_t i = 0; i < garments->own.count; i++) {
        Rows rows = own_part_rows(garments, i);
        int32_t mesh = garments->meshes.items[i];
        Box box = box_empty();
        for (int64_t row = rows.first; row < rows.first + rows.count; row++) {
            hood->clearance[row] = hood->search->reaches[mesh];
            if (!active || active[i]) box = box_with(box, hood->points[row]);
        }
        ARRAY_PUSH(hood->near, (GarmentBox){box_grown(box, hood->search->reaches[mesh]), garments->own.first + i, mesh,
                                            ranks_self(hood->search->ranks)});
    }
    add_foreign_boxes(hood);
    Box *boxes = NEW(Box, hood->near.count);
    ARRAY_EACH (near, hood->near) boxes[near - hood->near.items] = near->box;
    hood->near_tree = bvh_build(boxes, (int32_t)hood->near.count);
    free(boxes);
}

/* By their places in `near`. */
static void find_neighbours(const Neighbourhood *hood, const GarmentBox *own, Indices *found) {
    found->count = 0;
    if (!box_is_empty(own->box)) bvh_overlaps(&hood->near_tree, own->box, found);
}

/* A garment goes, after its number and its count of points, to each rank that owns one near it. */
static void exchange_ghosts(Neighbourhood *hood) {
    Messages outgoing = {0};
    Indices neighbours = {0};
    int64_t *sent_up_to = NEW(int64_t, ranks_count(hood->search->ranks));
    for (int64_t i = 0; i < hood->search->garments->own.count; i++) {
        const GarmentBox *own = &hood->near.items[i];
        Rows rows = rows_of(hood, own);
        find_neighbours(hood, own, &neighbours);
        ARRAY_EACH (other, neighbours) {
            int rank = hood->near.items[*other].rank;
            if (rank == own->rank || sent_up_to[rank] > own->garment) continue;
            sent_up_to[rank] = own->garment + 1;
            bytes_append(messages_to(&outgoing, rank), (int64_t[]){own->garment, rows.count}, 2 * sizeof(int64_t));
            bytes_append(messages_to(&outgoing, rank), hood->points + rows.first, (size_t)rows.count * sizeof(Vec3));
        }
    }
    hood->received = ranks_exchange(hood->search->ranks, &outgoing);
    ARRAY_EACH (message, hood->received) {
        const int64_t *next = (const int64_t *)message->bytes.items, *end = next + message->bytes.count / 8;
        for (; next < end; next += 2 + 3 * next[1])
            ARRAY_PUSH(hood->ghosts, (Keyed){(uint64_t)*next, (intptr_t)(next + 2)});
    }
    free(sent_up_to);
    ARRAY_FREE(neighbours);
    messages_free(&outgoing);
}

static Sheet sheet_of(const Neighbourhood *hood, const GarmentBox *near) {
    const ShotMesh *mesh = &hood->search->catalogue->meshes.items[near->mesh];
    Sheet sheet = {.triangles = &mesh->triangles};
    if (is_own(hood, near)) {
        sheet.points = hood->points + rows_of(hood, near).first;
        sheet.clearance = hood->clearance + rows_of(hood, near).first;
    } else {
        int64_t ghost = sort_find(hood->ghosts.items, hood->ghosts.count, (uint64_t)near->garment);
        sheet.points = (const Vec3 *)hood->ghosts.items[ghost].value;
    }
    Bvh *tree = &hood->search->trees[near->mesh];
    if (!tree->node_count) *tree = tree_at_rest(&mesh->points, &mesh->triangles);
    sheet_fit(&sheet, tree);
    return sheet;
}

/* A pair of garments on two ranks is measured by both, in the same order. A pair on one is measured with the
 * first of the two, so a garment's clearance is final when this returns. */
static void measure_garment(const Neighbourhood *hood, const GarmentBox *own, const Indices *neighbours) {
    const double *reaches = hood->search->reaches;
    Sheet sheet = sheet_of(hood, own);
    int64_t count = rows_of(hood, own).count;
    int32_t *twin = NEW(int32_t, count);
    find_twins(sheet.points, count, twin);
    sheet.twin = twin;
    sheet.point_count = count;
    sheets_measure(&sheet, &sheet, reaches[own->mesh]);
    ARRAY_EACH (place, *neighbours) {
        const GarmentBox *near = &hood->near.items[*place];
        if (near->garment <= own->garment && is_own(hood, near)) continue;
        Sheet other = sheet_of(hood, near);
        bool is_earlier = near->garment < own->garment;
        sheets_measure(is_earlier ? &other : &sheet, is_earlier ? &sheet : &other,
                       fmax(reaches[own->mesh], reaches[near->mesh]));
        bvh_free(&other.tree);
    }
    double *clearance = hood->clearance + rows_of(hood, own).first;
    for (int64_t i = 0; i < count; i++) clearance[twin[i]] = fmin(clearance[twin[i]], clearance[i]);
    for (int64_t i = 0; i < count; i++) clearance[i] = clearance[twin[i]];
    free(twin);
    bvh_free(&sheet.tree);
}

double *gaps_measure(const GapSearch *search, const Vec3 *points, const uint8_t *active) {
    const Ids *first_vertex = &search->garments->first_vertex;
    int64_t count = first_vertex->items[first_vertex->count - 1] - first_vertex->items[0];
    Neighbourhood hood = {search, points, .clearance = NEW(double, count)};
    gather_boxes(&hood, active);
    exchange_ghosts(&hood);
    Indices neighbours = {0};
    for (int64_t i = 0; i < search->garments->own.count; i++) {
        find_neighbours(&hood, &hood.near.items[i], &neighbours);
        if (neighbours.count) measure_garment(&hood, &hood.near.items[i], &neighbours);
    }
    ARRAY_FREE(neighbours);
    ARRAY_FREE(hood.ghosts);
    messages_free(&hood.received);
    bvh_free(&hood.near_tree);
    ARRAY_FREE(hood.near);
    return hood.clearance;
}
