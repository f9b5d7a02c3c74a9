#include "grains/occupancy.h"

#include "grains/cell.h"

/* The largest bead may not cover too many cells. */
static double usual_radius(const Occupancy *occupancy) {
    return MAX(occupancy->family->usual, occupancy->family->reach / 64) * 0.5001;
}

static double per_cell(const Occupancy *occupancy) { return 1 / (4 * usual_radius(occupancy)); }

static int32_t *first_of(const Occupancy *occupancy, Cell cell) {
    return &occupancy->first.items[cell_slot(cell) & (uint64_t)(occupancy->first.count - 1)];
}

/* A usual spot is listed in the cell of its centre, and a larger one in all that it covers. */
static void enter(Occupancy *occupancy, int32_t index) {
    const Spot *spot = &occupancy->spots.items[index];
    Box box = box_grown((Box){spot->position, spot->position}, MAX(spot->radius - usual_radius(occupancy), 0));
    Cell low = cell_at(box.low, per_cell(occupancy)), high = cell_at(box.high, per_cell(occupancy));
    EACH_CELL (cell, low, high) {
        int32_t *first = first_of(occupancy, cell);
        ARRAY_PUSH(occupancy->tenants, (Tenant){index, *first});
        *first = (int32_t)occupancy->tenants.count;
    }
}

static void enter_from(Occupancy *occupancy, int64_t first) {
    if (occupancy->first.count <= occupancy->spots.count) {
        int64_t slots = 64;
        while (slots <= occupancy->spots.count) slots *= 2;
        ARRAY_RESIZE(occupancy->first, slots);
        CLEAR(occupancy->first.items, slots);
        occupancy->tenants.count = first = 0;
    }
    for (; first < occupancy->spots.count; first++) enter(occupancy, (int32_t)first);
}

Occupancy occupancy_create(const Family *family, Spots spots) {
    Occupancy occupancy = {.family = family, .spots = spots};
    enter_from(&occupancy, 0);
    return occupancy;
}

void occupancy_free(Occupancy *occupancy) {
    ARRAY_FREE(occupancy->spots);
    ARRAY_FREE(occupancy->first);
    ARRAY_FREE(occupancy->tenants);
}

void occupancy_add(Occupancy *occupancy, const Spot *spots, int64_t count) {
    int64_t first = occupancy->spots.count;
    ARRAY_RESIZE(occupancy->spots, first + count);
    COPY(occupancy->spots.items + first, spots, count);
    enter_from(occupancy, first);
}

static bool overlap(const Family *family, const Spot *a, const Spot *b) {
    Vec3 apart = vec_sub(a->position, b->position);
    double reach = ((double)a->radius + b->radius) * (1 - 1e-5);
    return vec_dot(apart, apart) < reach * reach && family->laws.items[family_law(family, a->system, b->system)].meets;
}

bool occupancy_blocks(const Occupancy *occupancy, const Spot *spot, int64_t below) {
    if (!occupancy->spots.count) return false;
    Box box = box_grown((Box){spot->position, spot->position}, spot->radius + usual_radius(occupancy));
    Cell low = cell_at(box.low, per_cell(occupancy)), high = cell_at(box.high, per_cell(occupancy));
    EACH_CELL (cell, low, high) {
        for (int32_t at = *first_of(occupancy, cell); at; at = occupancy->tenants.items[at - 1].next) {
            const Spot *other = &occupancy->spots.items[occupancy->tenants.items[at - 1].spot];
            if (other->id < below && overlap(occupancy->family, spot, other)) return true;
        }
    }
    return false;
}
