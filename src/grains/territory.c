#include "grains/territory.h"

#include "core/simd.h"

enum { KNOWN_BLOCKS = 1 << 14, NOTCH_BITS = 16, NOTCHES = 1 << NOTCH_BITS };
typedef enum { BLOCK_UNKNOWN, BLOCK_OWNER_KNOWN, BLOCK_SURVEYED } BlockState;
enum { SEVERAL = -1 };

struct KnownBlock {
    uint64_t key;
    int32_t owner;
    BlockState state;
    uint32_t foreign;  /* bit x + 3 y + 9 z, each from 0 to 2: another rank owns that of the blocks around */
    int32_t neighbour; /* the owner of all those, or SEVERAL */
};

static const uint64_t EVERY_THIRD_BIT = 0x1249249249249249;

Territory territory_create(double block_edge) {
    Territory territory = {.per_notch = NOTCHES / block_edge, .known = NEW(KnownBlock, KNOWN_BLOCKS)};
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

/* Places are counted in notches, of which a block's edge has NOTCHES. They may be out by one. */
static inline Cell notches_to(const Territory *territory, Vec3 point) {
    Vec3 notches = vec_scale(point, territory->per_notch);
    return (Cell){(int64_t)notches.x, (int64_t)notches.y, (int64_t)notches.z};
}

static inline Cell block_of(Cell notches) {
    return (Cell){notches.x >> NOTCH_BITS, notches.y >> NOTCH_BITS, notches.z >> NOTCH_BITS};
}

static inline Cell block_at(const Territory *territory, Vec3 point) { return block_of(notches_to(territory, point)); }

/* The origin lies a third of the way along, so that scenes around it do not straddle the curve's widest seams. */
static uint64_t along_curve(int64_t coordinate) { return (uint64_t)(coordinate + 0xaaa80) & CELL_MASK; }

static uint64_t spread_bits(int64_t coordinate) {
    uint64_t bits = along_curve(coordinate);
    bits = (bits | bits << 32) & 0x1f00000000ffff;
    bits = (bits | bits << 16) & 0x1f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    return (bits | bits << 2) & EVERY_THIRD_BIT;
}

static uint64_t code_of(Cell block) {
    return spread_bits(block.x) | spread_bits(block.y) << 1 | spread_bits(block.z) << 2;
}

uint64_t territory_code(const Territory *territory, Vec3 point) { return code_of(block_at(territory, point)); }

uint64_t territory_brick_beside(uint64_t code, int shift, int axis, bool after) {
    uint64_t bits = EVERY_THIRD_BIT << axis >> shift << shift;
    return ((after ? (code | ~bits) + 1 : (code & bits) - 1) & bits) | (code & ~bits);
}

static const Keyed *run_of(const Territory *territory, uint64_t code) {
    int64_t after = sort_find(territory->runs.items, territory->runs.count, code + 1);
    return &territory->runs.items[MAX(after - 1, 0)];
}

int territory_owner_of_code(const Territory *territory, uint64_t code) { return (int)run_of(territory, code)->value; }

bool territory_in_one_run(const Territory *territory, uint64_t code, uint64_t later_code) {
    return run_of(territory, code) == run_of(territory, later_code);
}

/* The curve keeps the blocks of a box between its corners, unless it wraps there. A box in several runs is cut at its
 * widest seam. */
static void add_owners(const Territory *territory, Cell low, Cell high, Indices *owners) { // NOLINT(misc-no-recursion)
    uint64_t first = code_of(low), last = code_of(high);
    const Keyed *run = run_of(territory, first);
    bool wraps = along_curve(low.x) > along_curve(high.x) || along_curve(low.y) > along_curve(high.y) ||
                 along_curve(low.z) > along_curve(high.z);
    if (!wraps && run == run_of(territory, last)) {
        if (!owners->count || owners->items[owners->count - 1] != run->value) ARRAY_PUSH(*owners, (int32_t)run->value);
        return;
    }
    int seam = 63 - __builtin_clzll(first ^ last);
    Cell before = high, after = low;
    int64_t *end = cell_axis(&before, seam % 3);
    *end -= (int64_t)(along_curve(*end) & ((1U << seam / 3) - 1)) + 1;
    *cell_axis(&after, seam % 3) = *end + 1;
    add_owners(territory, low, before, owners);
    add_owners(territory, after, high, owners);
}

void territory_owners_in(const Territory *territory, Box box, Indices *owners) {
    add_owners(territory, block_at(territory, box.low), block_at(territory, box.high), owners);
}

/* Inlined so that the block stays in registers: this runs in each span for every particle. */
static inline __attribute__((always_inline)) KnownBlock *known_block(Territory *territory, Cell block) {
    KnownBlock *known = &territory->known[cell_slot(block) % KNOWN_BLOCKS];
    uint64_t key = cell_key(block);
    if (known->key != key || known->state == BLOCK_UNKNOWN)
        *known = (KnownBlock){key, territory_owner_of_code(territory, code_of(block)), .state = BLOCK_OWNER_KNOWN};
    return known;
}

int territory_owner(Territory *territory, Vec3 point) {
    return known_block(territory, block_at(territory, point))->owner;
}

static int owner_around(Territory *territory, Cell block, unsigned bit) {
    return known_block(territory, (Cell){block.x + bit % 3 - 1, block.y + bit / 3 % 3 - 1, block.z + bit / 9 - 1})
        ->owner;
}

static const KnownBlock *survey(Territory *territory, Cell block) {
    KnownBlock known = *known_block(territory, block);
    for (unsigned bit = 0; bit < 27; bit++) {
        int owner = owner_around(territory, block, bit);
        if (owner == known.owner) continue;
        known.neighbour = !known.foreign || known.neighbour == owner ? owner : SEVERAL;
        known.foreign |= 1U << bit;
    }
    known.state = BLOCK_SURVEYED;
    KnownBlock *kept = known_block(territory, block);
    *kept = known;
    return kept;
}

/* The layers of blocks along one axis that are within range, given the bits of the lowest layer. */
static uint32_t layers_in_range(int64_t notches, int64_t range, uint32_t lowest, int stride) {
    int64_t within = notches & (NOTCHES - 1);
    return (lowest & (uint32_t)((within - range) >> 63)) | lowest << stride |
           (lowest << 2 * stride & (uint32_t)((NOTCHES - 1 - within - range) >> 63));
}

/* The bits of the blocks around a place that are within range of it. */
static inline uint32_t blocks_in_range(Cell notches, int64_t range) {
    return layers_in_range(notches.x, range, 0111111111, 1) & layers_in_range(notches.y, range, 0007007007, 3) &
           layers_in_range(notches.z, range, 0000000777, 9);
}

static int64_t notches_beyond(const Territory *territory, double range) {
    return (int64_t)(range * territory->per_notch) + 2;
}

void territory_locate(Territory *territory, int self, double range, const Grain *grains, int64_t count,
                      unsigned char *where) {
    int64_t reach = notches_beyond(territory, range);
    for (int64_t i = 0; i < count; i++) {
        Cell notches = notches_to(territory, grains[i].position);
        const KnownBlock *known = known_block(territory, block_of(notches));
        if (known->state != BLOCK_SURVEYED) known = survey(territory, block_at(territory, grains[i].position));
        bool coastal = known->foreign && known->foreign & blocks_in_range(notches, reach);
        where[i] = known->owner != self ? WHERE_ABROAD : coastal;
    }
}

int territory_neighbours(Territory *territory, Vec3 point, double range, int ranks[MOST_NEIGHBOURS]) {
    Cell notches = notches_to(territory, point), block = block_of(notches);
    KnownBlock known = *known_block(territory, block);
    if (known.state != BLOCK_SURVEYED) known = *survey(territory, block);
    uint32_t reached = known.foreign & blocks_in_range(notches, notches_beyond(territory, range));
    ranks[0] = known.neighbour;
    if (known.neighbour != SEVERAL) return reached != 0;
    int count = 0;
    EACH_BIT (bit, reached) {
        int rank = owner_around(territory, block, bit);
        bool listed = false;
        for (int i = 0; i < count; i++) listed |= ranks[i] == rank;
        if (!listed) ranks[count++] = rank;
    }
    return count;
}
