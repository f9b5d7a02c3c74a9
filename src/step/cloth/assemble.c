/* Lays out a crew's patches and ghosts as an island, and tells the halos where each ghost comes from. */
#include "step/cloth/workshop.h"

static const Piece *piece_for(Cloth *cloth, Outfit *outfit) {
    int64_t first = cloth_find_held(cloth, outfit->first_patch);
    if (first == cloth->held.count || held_outfit(cloth, &cloth->held.items[first]) != outfit) return NULL;
    int32_t count = (int32_t)(cloth_outfit_end(cloth, first) - first);
    Piece **piece = count == outfit_pattern(outfit)->patches.count ? &outfit->design->whole : &outfit->part;
    if (*piece) return *piece;
    int32_t *patches = NEW(int32_t, count);
    for (int32_t i = 0; i < count; i++) patches[i] = cloth->held.items[first + i].index;
    *piece = piece_create(outfit_fabric(outfit), patches, count);
    free(patches);
    return *piece;
}

/* Sets the rows of the last garment's slots, or clears them again. */
static void note_rows(Workshop *shop, bool present) {
    const Island *island = &shop->island;
    for (int32_t row = island->garments.items[island->garments.count - 1].first_row; row < island->slot.count; row++)
        if (island->slot.items[row] != NONE) shop->row_of_slot.items[island->slot.items[row]] = present ? row + 1 : 0;
}

static void add_garment(Cloth *cloth, int64_t index) {
    Workshop *shop = cloth->workshop;
    Outfit *outfit = &cloth->outfits.items[index];
    if (shop->island.garments.count) note_rows(shop, false);
    int32_t slots = outfit_pattern(outfit)->slot_count;
    if (shop->row_of_slot.count < slots) {
        free(shop->row_of_slot.items);
        shop->row_of_slot = (Indices){NEW(int32_t, slots), slots, slots};
    }
    island_add_garment(&shop->island, (IslandGarment){outfit_fabric(outfit), piece_for(cloth, outfit), index,
                                                      outfit_agent(cloth, outfit), outfit_groups(cloth, outfit),
                                                      .scale = (float)outfit_scale(outfit)});
    note_rows(shop, true);
}

static void add_patch(Cloth *cloth, int64_t id, FixedPoint anchor) {
    Island *island = &cloth->workshop->island;
    int64_t outfit = cloth_find_outfit(cloth, offsetof(Outfit, first_patch), id);
    if (!island->garments.count || island->garments.items[island->garments.count - 1].id != outfit)
        add_garment(cloth, outfit);
    island_add_patch(island, id, (int32_t)(id - cloth->outfits.items[outfit].first_patch),
                     cloth->workshop->row_of_slot.items);
    island->patches.items[island->patches.count - 1].anchor = anchor;
}

static void add_patches_in_order(Cloth *cloth, const Crew *crew, Claims ghosts) {
    for (int64_t own = 0, ghost = 0; own < crew->held.count || ghost < ghosts.count;) {
        const HeldPatch *held = own < crew->held.count ? &cloth->held.items[crew->held.items[own]] : NULL;
        if (held && (ghost == ghosts.count || held->id < ghosts.items[ghost].id)) {
            add_patch(cloth, held->id, held->vertices[0].position);
            own++;
        } else {
            add_patch(cloth, ghosts.items[ghost].id, fixed_point(box_centre(ghosts.items[ghost].box)));
            ghost++;
        }
    }
    if (cloth->workshop->island.garments.count) note_rows(cloth->workshop, false);
}

/* An id is a slot among those of all outfits. The owner of a vertex that others want is always in the shared crew. */
static int32_t row_of_id(void *context, int64_t id) {
    const Cloth *cloth = context;
    const Outfit *outfit = &cloth->outfits.items[cloth_find_outfit(cloth, offsetof(Outfit, first_slot), id)];
    const Pattern *pattern = outfit_pattern(outfit);
    int32_t slot = (int32_t)(id - outfit->first_slot), index = pattern->patch_of_slot[slot];
    const Island *island = &cloth->workshop->island;
    int64_t at = count_below(island->patches.items, island->patches.count, sizeof(IslandPatch),
                             offsetof(IslandPatch, id), outfit->first_patch + index);
    return island->patches.items[at].first_row + slot - pattern->patches.items[index].first_slot;
}

void workshop_assemble(Cloth *cloth, const Crew *crew, Claims ghosts) {
    Workshop *shop = cloth->workshop;
    shop->shared = false;
    island_clear(&shop->island);
    add_patches_in_order(cloth, crew, ghosts);
    island_finish(&shop->island);
}

typedef ARRAY(HaloWish) Wishes;

static Wishes wish_for_ghosts(const Cloth *cloth) {
    const Island *island = &cloth->workshop->island;
    Wishes wishes = {0};
    ARRAY_EACH (garment, island->garments) {
        const Outfit *outfit = &cloth->outfits.items[garment->id];
        const int32_t *owner = cloth->owner + outfit->first_patch, *patch = outfit_pattern(outfit)->patch_of_slot;
        for (int32_t row = garment->first_ghost; row < garment->end_row; row++) {
            int32_t slot = island->slot.items[row];
            if (slot != NONE) ARRAY_PUSH(wishes, (HaloWish){outfit->first_slot + slot, owner[patch[slot]], row});
        }
    }
    return wishes;
}

/* Gives a halo those of all ghosts that the stretch, or the bending, reads. */
static void narrow_to_material(Workshop *shop, bool bending, Halo *halo) {
    uint8_t *states = NEW(uint8_t, shop->island.slot.count);
    ARRAY_EACH (garment, shop->island.garments) {
        const Piece *piece = garment->piece;
        if (piece)
            memset(states + garment->first_row, ROW_WANTED, (size_t)(bending ? piece->bend_rows : piece->stretch_rows));
    }
    halo_widen(shop->world->ranks, &shop->all_ghosts, states, halo);
    free(states);
}

static void make_halos(Cloth *cloth, Wishes wishes, bool new_circle) {
    Workshop *shop = cloth->workshop;
    workshop_free_halos(shop);
    shop->all_ghosts = halo_create(cloth->world->ranks, wishes.items, wishes.count, row_of_id, cloth);
    narrow_to_material(shop, false, &shop->stretch_ghosts);
    narrow_to_material(shop, true, &shop->bend_ghosts);
    if (new_circle) {
        circle_free(&shop->circle);
        shop->circle = circle_create(cloth->world->ranks, &shop->all_ghosts);
    }
    shop->shared = shop->circle.members.count > 1;
}

bool workshop_connect(Cloth *cloth, bool wanted) {
    Wishes wishes = wish_for_ghosts(cloth);
    enum { WANTED, NEW_CIRCLE, NEEDS };
    int64_t needs[NEEDS] = {wanted, !circle_serves(&cloth->workshop->circle, wishes.items, wishes.count)};
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, needs, NEEDS);
    if (needs[WANTED]) make_halos(cloth, wishes, needs[NEW_CIRCLE]);
    ARRAY_FREE(wishes);
    return needs[WANTED];
}
