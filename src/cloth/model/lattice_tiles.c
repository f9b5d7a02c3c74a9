#include "cloth/model/lattice_tiles.h"

#include "core/place_order.h"
#include "core/sort.h"

/* A vertex takes about 140 bytes while it is iterated. Tiles that fitted the second cache would spend on their rings
 * more than that spares. */
enum { MOST_TILE_VERTICES = 16384 };

/* A tile has all cells around a vertex that is SURROUNDED, or more. */
typedef enum { UNUSED, READ, SURROUNDED, ITERATED, OWN } Role;

typedef struct {
    const ClothModel *model;
    const Lattice *lattice;
    int depth;
    RowSource rows;
    LatticeTiles tiles;
    /* These are for one tile at a time. The two arrays are zero between tiles, so most of them is never in memory. */
    uint8_t *role;          /* by slot */
    int32_t *place_of_site; /* where its force is complete, as in LatticeTile */
    Indices slots;          /* its own, and then ring by ring */
    int64_t surrounded;     /* of those */
    Indices run;            /* the sites that it needs, in order */
} Folder;

static void add_slot(Folder *folder, int32_t slot, Role role) {
    if (folder->role[slot] != UNUSED) return;
    folder->role[slot] = (uint8_t)role;
    ARRAY_PUSH(folder->slots, slot);
}

static void add_corners_around(Folder *folder, int32_t site) {
    const Lattice *lattice = folder->lattice;
    for (int which = 0; which < CELL_CORNERS; which++) {
        int32_t cell = corner_site(site - CELL_REACH, which);
        for (int corner = 0; lattice->cell_of_site[cell] != NONE && corner < CELL_CORNERS; corner++)
            add_slot(folder, lattice->slot_of_site[corner_site(cell, corner)], READ);
    }
}

#define EACH_SITE(site, lattice, slot)                                                                                 \
    for (const int32_t *site = (lattice)->sites + (lattice)->first_site[slot];                                         \
         site < (lattice)->sites + (lattice)->first_site[(slot) + 1]; site++)

/* Here and below, a patch is named by its first slot, which also gives its place. */
static void choose_slots(Folder *folder, Indices patches) {
    const Topology *topology = folder->model->topology;
    ARRAY_EACH (first, patches) {
        const Patch *patch = &topology->patches.items[topology->patch_of_slot[*first]];
        for (int32_t i = 0; i < patch->slot_count; i++) add_slot(folder, patch->first_slot + i, OWN);
    }
    folder->surrounded = 0;
    for (int ring = 0; ring <= folder->depth; ring++)
        for (int64_t end = folder->slots.count; folder->surrounded < end; folder->surrounded++) {
            int32_t slot = folder->slots.items[folder->surrounded];
            if (folder->role[slot] == READ) folder->role[slot] = ring < folder->depth ? ITERATED : SURROUNDED;
            EACH_SITE(site, folder->lattice, slot) add_corners_around(folder, *site);
        }
}

/* The sites of the surrounded vertices, and all within reach of them. Where those would start with an edge that counts,
 * empty ones come first. */
static void choose_run(Folder *folder) {
    ARRAY(Keyed) sites = {0};
    for (int64_t i = 0; i < folder->surrounded; i++)
        EACH_SITE(site, folder->lattice, folder->slots.items[i]) ARRAY_PUSH(sites, (Keyed){.key = (uint64_t)*site});
    sort_keyed(sites.items, sites.count);
    int32_t next = 0;
    folder->run.count = 0;
    for (int k = 0; sites.count && sites.items->key > CELL_REACH && k < CELL_REACH; k++) ARRAY_PUSH(folder->run, 0);
    ARRAY_EACH (site, sites)
        for (next = MAX(next, (int32_t)site->key - CELL_REACH); next <= (int32_t)site->key + CELL_REACH; next++)
            ARRAY_PUSH(folder->run, next);
    ARRAY_FREE(sites);
}

static int32_t place_of(int32_t batch, int lane) { return batch * (int32_t)(sizeof(Lanes3) / sizeof(float)) + lane; }

/* Site 0 is empty. */
static int32_t site_at(const Folder *folder, const LatticeTile *tile, int32_t batch, int lane) {
    int64_t index = (int64_t)lane * (tile->length - CELL_REACH) + batch;
    return index < folder->run.count ? folder->run.items[index] : 0;
}

static Role role_at(const Folder *folder, int32_t site) {
    int32_t slot = folder->lattice->slot_of_site[site];
    return slot == NONE ? UNUSED : (Role)folder->role[slot];
}

static bool is_complete(const LatticeTile *tile, int32_t batch) { return batch >= CELL_REACH && batch < tile->length; }

static int32_t leading_site(const Lattice *lattice, int32_t site) {
    return lattice->sites[lattice->first_site[lattice->slot_of_site[site]]];
}

/* Of a struct of floats, into the struct that has a lane for each. */
static void fill_lane(void *batch, int lane, const void *item, size_t size) {
    float(*lanes)[BATCH] = batch;
    for (size_t k = 0; k < size / sizeof(float); k++) memcpy(&lanes[k][lane], (const float *)item + k, sizeof(float));
}

static void fill_cell(LatticeTile *tile, int32_t batch, int lane, const LatticeCell *cell) {
    fill_lane(&tile->cells[batch], lane, &cell->material, sizeof cell->material);
    fill_lane(&tile->bending[batch], lane, &cell->bending, sizeof cell->bending);
    tile->flags[batch].rising |= (uint16_t)(cell->rising << lane);
}

static void fill_site(Folder *folder, LatticeTile *tile, int32_t batch, int lane) {
    const Lattice *lattice = folder->lattice;
    int32_t site = site_at(folder, tile, batch, lane), spare = offset_of_row(folder->rows.spare_row);
    Role role = role_at(folder, site);
    int32_t offset = role == UNUSED ? spare : offset_of_slot(folder->rows, lattice->slot_of_site[site]);
    bool leads = role >= ITERATED && is_complete(tile, batch) && leading_site(lattice, site) == site;
    if (role != UNUSED && is_complete(tile, batch)) folder->place_of_site[site] = place_of(batch, lane);
    tile->rows[batch].read[lane] = offset;
    tile->rows[batch].written[lane] = leads && role == OWN ? offset : spare;
    tile->flags[batch].leading |= (uint16_t)(leads << lane);
    if (role != UNUSED && batch < tile->length && lattice->cell_of_site[site] != NONE)
        fill_cell(tile, batch, lane, &lattice->cells[lattice->cell_of_site[site]]);
}

static void add_link(Indices *links, int32_t to, int32_t from) {
    ARRAY_PUSH(*links, to);
    ARRAY_PUSH(*links, from);
}

static void link_site(const Folder *folder, LatticeTile *tile, int32_t batch, int lane) {
    const Lattice *lattice = folder->lattice;
    int32_t site = site_at(folder, tile, batch, lane), here = place_of(batch, lane);
    if (!(tile->flags[batch].leading >> lane & 1)) return;
    const int32_t *place = folder->place_of_site, *bounds = lattice->first_site + lattice->slot_of_site[site];
    int32_t joined = MIN(bounds[1] - bounds[0], MOST_JOINED);
    if (joined == 1) return;
    for (int32_t i = bounds[0]; i < bounds[0] + joined; i++) ARRAY_PUSH(tile->joins[joined], place[lattice->sites[i]]);
    for (int32_t i = bounds[0] + joined; i < bounds[1]; i++) {
        add_link(&tile->adds, here, place[lattice->sites[i]]);
        add_link(&tile->copies, place[lattice->sites[i]], here);
    }
}

static void add_cut(const Folder *folder, LatticeTile *tile, const CutHinge *hinge, int lane) {
    if (lane == 0) {
        CutBatch spare = {0};
        for (int k = 0; k < 4 * BATCH; k++) spare.offset[k / BATCH][k % BATCH] = offset_of_row(folder->rows.spare_row);
        ARRAY_PUSH(tile->cuts, spare);
    }
    CutBatch *batch = &tile->cuts.items[tile->cuts.count - 1];
    for (int k = 0; k < 4; k++) batch->offset[k][lane] = offset_of_slot(folder->rows, hinge->slot[k]);
    for (int k = 0; k < 2; k++) {
        batch->place[k][lane] = folder->place_of_site[hinge->edge[k].site] + hinge->edge[k].side * BATCH;
        batch->inverse_area2[k][lane] = hinge->inverse_area2[k];
    }
    fill_lane(batch->rest, lane, &hinge->rest, sizeof hinge->rest);
    batch->sign[lane] = hinge->sign;
}

static const CutHinge *first_hinge_from(const CutHinge *low, const CutHinge *high, int32_t site) {
    while (low < high) {
        const CutHinge *middle = low + (high - low) / 2;
        if (middle->edge[0].site < site)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Those with a surrounded end. Both of their triangles are in the tile. */
static void add_cuts(const Folder *folder, LatticeTile *tile) {
    const CutHinge *hinge = folder->lattice->cut_hinges, *end = hinge + folder->lattice->cut_hinge_count;
    int added = 0;
    ARRAY_EACH (site, folder->run) {
        if (hinge < end && hinge->edge[0].site < *site) hinge = first_hinge_from(hinge, end, *site);
        for (; hinge < end && hinge->edge[0].site == *site; hinge++)
            if (MAX(folder->role[hinge->slot[0]], folder->role[hinge->slot[1]]) >= SURROUNDED)
                add_cut(folder, tile, hinge, added++ % BATCH);
    }
}

static void add_tile(Folder *folder, Indices patches) {
    choose_slots(folder, patches);
    choose_run(folder);
    LatticeTile tile = {.length =
                            (int32_t)(MAX(folder->run.count - 2L * CELL_REACH, 0) + BATCH - 1) / BATCH + CELL_REACH};
    ARRAY_EACH (earlier, folder->tiles) tile.first_law += earlier->length + CELL_REACH;
    int32_t batches = tile.length + CELL_REACH;
    tile.cells = NEW_ALIGNED(CellBatch, tile.length);
    tile.bending = NEW_ALIGNED(BendBatch, tile.length);
    tile.rows = NEW_ALIGNED(SiteRows, batches);
    tile.flags = NEW(SiteFlags, batches);
    for (int32_t i = 0; i < batches * BATCH; i++) fill_site(folder, &tile, i / BATCH, i % BATCH);
    for (int32_t i = 0; i < batches * BATCH; i++) link_site(folder, &tile, i / BATCH, i % BATCH);
    add_cuts(folder, &tile);
    ARRAY_PUSH(folder->tiles, tile);
    ARRAY_EACH (slot, folder->slots) folder->role[*slot] = UNUSED;
    folder->slots.count = 0;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count
static void add_tiles(Folder *folder, Indices patches) {
    if (patches.count <= MOST_TILE_VERTICES / PATCH_VERTICES) {
        add_tile(folder, patches);
        return;
    }
    sort_along_longest_side(patches, folder->model->rest);
    int64_t half = patches.count / 2;
    add_tiles(folder, (Indices){.items = patches.items, .count = half});
    add_tiles(folder, (Indices){.items = patches.items + half, .count = patches.count - half});
}

LatticeTiles lattice_tiles_create(const ClothModel *model, Indices patches, int depth, RowSource rows) {
    Folder folder = {model,
                     &model->lattice,
                     depth,
                     rows,
                     .role = NEW(uint8_t, model->topology->slot_count),
                     .place_of_site = NEW(int32_t, model->lattice.site_count)};
    Indices first_slots = {0};
    ARRAY_EACH (patch, patches) ARRAY_PUSH(first_slots, model->topology->patches.items[*patch].first_slot);
    add_tiles(&folder, first_slots);
    ARRAY_FREE(first_slots);
    free(folder.role);
    free(folder.place_of_site);
    ARRAY_FREE(folder.slots);
    ARRAY_FREE(folder.run);
    return folder.tiles;
}

void lattice_tiles_free(LatticeTiles *tiles) {
    ARRAY_EACH (tile, *tiles) {
        free(tile->cells);
        free(tile->bending);
        ARRAY_FREE(tile->cuts);
        free(tile->rows);
        free(tile->flags);
        ARRAY_FREE(tile->adds);
        for (int count = 0; count <= MOST_JOINED; count++) ARRAY_FREE(tile->joins[count]);
        ARRAY_FREE(tile->copies);
    }
    ARRAY_FREE(*tiles);
}
