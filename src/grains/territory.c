#include "grains/territory.h"

enum { KNOWN_BLOCKS = 1 << 15 };
typedef enum { BLOCK_UNKNOWN, BLOCK_OWNER_KNOWN, BLOCK_INLAND, BLOCK_BORDER } BlockState;

struct KnownBlock {
    uint64_t key;
    int32_t owner;
    BlockState state;
};

static const uint64_t EVERY_THIRD_BIT = 0x1249249249249249;

Territory territory_create(double block_edge) {
    Territory territory = {.per_block = 1 / block_edge, .known = NEW(KnownBlock, KNOWN_BLOCKS)};
    ARRAY_PUSH(territory.runs, (Keyed){0});
    return territory;
}

void territory_free(Territory *territory) {
    ARRAY_FREE(territory->runs);
    free(territory->known);
}

void territory_assign(Territory *territory, Keyed *runs, int64_t count) {
    sort_keyed(runs, count);
    territory->runs.count = 0;
    for (int64_t i = 0; i < count; i++)
        if (!i || runs[i].value != runs[i - 1].value) ARRAY_PUSH(territory->runs, runs[i]);
    CLEAR(territory->known, KNOWN_BLOCKS);
}

/* The origin lies a third of the way along, so that scenes around it do not straddle the curve's widest seams. */
static uint64_t spread_bits(int64_t coordinate) {
    uint64_t bits = (uint64_t)(coordinate + 0xaaa80) & CELL_MASK;
    bits = (bits | bits << 32) & 0x1f00000000ffff;
    bits = (bits | bits << 16) & 0x1f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    return (bits | bits << 2) & EVERY_THIRD_BIT;
}

static uint64_t code_of(Cell block) {
    return spread_bits(block.x) | spread_bits(block.y) << 1 | spread_bits(block.z) << 2;
}

uint64_t territory_code(const Territory *territory, Vec3 point) {
    return code_of(cell_at(point, territory->per_block));
}

uint64_t territory_code_beside(uint64_t code, int axis) {
    uint64_t bits = EVERY_THIRD_BIT << axis;
    return (((code | ~bits) + 1) & bits) | (code & ~bits);
}

int territory_owner_of_code(const Territory *territory, uint64_t code) {
    int64_t after = sort_find(territory->runs.items, territory->runs.count, code + 1);
    return (int)territory->runs.items[MAX(after - 1, 0)].value;
}

static inline KnownBlock *known_block(Territory *territory, Cell block) {
    KnownBlock *known = &territory->known[cell_slot(block) % KNOWN_BLOCKS];
    uint64_t key = cell_key(block);
    if (known->key != key || known->state == BLOCK_UNKNOWN)
        *known = (KnownBlock){key, territory_owner_of_code(territory, code_of(block)), BLOCK_OWNER_KNOWN};
    return known;
}

int territory_owner(Territory *territory, Vec3 point) {
    return known_block(territory, cell_at(point, territory->per_block))->owner;
}

static int other_owners(Territory *territory, Cell low, Cell high, int owner, int ranks[MOST_NEIGHBOURS]) {
    int count = 0;
    EACH_CELL (block, low, high) {
        int rank = known_block(territory, block)->owner;
        bool listed = rank == owner;
        for (int i = 0; i < count; i++) listed |= ranks[i] == rank;
        if (!listed) ranks[count++] = rank;
    }
    return count;
}

int territory_neighbours(Territory *territory, Vec3 point, double range, int ranks[MOST_NEIGHBOURS]) {
    Cell block = cell_at(point, territory->per_block);
    KnownBlock known = *known_block(territory, block);
    if (known.state == BLOCK_OWNER_KNOWN) {
        Cell low = {block.x - 1, block.y - 1, block.z - 1}, high = {block.x + 1, block.y + 1, block.z + 1};
        known.state = other_owners(territory, low, high, known.owner, ranks) ? BLOCK_BORDER : BLOCK_INLAND;
        *known_block(territory, block) = known;
    }
    if (known.state == BLOCK_INLAND) return 0;
    Box box = box_grown((Box){point, point}, range);
    return other_owners(territory, cell_at(box.low, territory->per_block), cell_at(box.high, territory->per_block),
                        known.owner, ranks);
}
