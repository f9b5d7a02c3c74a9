#include "body/nearby.h"

#include "core/hash.h"

/* The cells hold for whole windows of this many seconds, so that they are seldom found. */
static const double WINDOW = 0.5;
/* There is a grid for each power of two from the finest cell, in metres. An agent is filed in the first whose cells are
 * as large as its box, by the box's low corner. A NearbyCell is the grid's number below a hash of the cell. */
static const double FINEST_CELL = 0x1p-8;
enum { GRID_BITS = 5, GRIDS = 1 << GRID_BITS, OFF_STAGE = 0, EVERYWHERE = GRIDS - 1 };
enum { MOST_KEPT_BOXES = 4096 };

/* A zeroed one is out of date. */
typedef struct {
    int32_t agent;
    int64_t window_number, interval_number;
    Box in_window, in_interval;
} KeptBoxes;

struct Nearby {
    const Cast *cast;
    int32_t count; /* of agents, and of buckets */
    Span interval, window, filed_window, given_window;
    int64_t window_number, interval_number;
    uint32_t grids;        /* a bit for each that has an agent */
    int32_t *first, *next; /* the agents of each bucket, as a list that ends with NONE */
    NearbyCell *cells;     /* by agent */
    KeptBoxes *kept;
};

Nearby *nearby_create(const Cast *cast) {
    Nearby *nearby = NEW(Nearby, 1);
    int32_t count = (int32_t)cast->scene->agents.count;
    Span never = {NAN, NAN};
    *nearby = (Nearby){cast,
                       count,
                       never,
                       never,
                       never,
                       never,
                       .first = NEW(int32_t, count),
                       .next = NEW(int32_t, count),
                       .cells = NEW(NearbyCell, count),
                       .kept = NEW(KeptBoxes, MIN(count, MOST_KEPT_BOXES))};
    return nearby;
}

void nearby_destroy(Nearby *nearby) {
    if (!nearby) return;
    free(nearby->first);
    free(nearby->next);
    free(nearby->cells);
    free(nearby->kept);
    free(nearby);
}

static bool is_same(Span a, Span b) { return a.from == b.from && a.to == b.to; }

static Box skin_bounds(const Cast *cast, int32_t agent, Span time) {
    Span active = cast_agent(cast, agent)->active;
    if (!(active.from <= time.to && time.from < active.to)) return box_empty();
    return box_grown(cast_bounds(cast, agent, time.from, time.to), cast_body(cast, agent)->character->offset);
}

void nearby_prepare(Nearby *nearby, double from, double to) {
    Span interval = {from, to}, window = {floor(from / WINDOW) * WINDOW, ceil(to / WINDOW) * WINDOW};
    nearby->interval_number += !is_same(interval, nearby->interval);
    nearby->window_number += !is_same(window, nearby->window);
    nearby->interval = interval;
    nearby->window = window;
}

static double cell_side(int grid) { return FINEST_CELL * (double)(INT64_C(1) << grid); }

static int64_t cell_along(double coordinate, double side) {
    return (int64_t)floor(fmin(fmax(coordinate / side, -0x1p30), 0x1p30));
}

static NearbyCell cell_at(int grid, int64_t x, int64_t y, int64_t z) {
    return (NearbyCell)(hash_with(hash_with((uint64_t)x, (uint64_t)y), (uint64_t)z) << GRID_BITS) | (NearbyCell)grid;
}

NearbyCell nearby_cell_of(const Nearby *nearby, int32_t agent) {
    Box box = skin_bounds(nearby->cast, agent, nearby->window);
    if (box_is_empty(box)) return OFF_STAGE;
    Vec3 size = box_size(box);
    int grid = OFF_STAGE + 1;
    while (grid < EVERYWHERE && !(1.001 * fmax(fmax(size.x, size.y), size.z) < cell_side(grid))) grid++;
    double side = cell_side(grid);
    return cell_at(grid, cell_along(box.low.x, side), cell_along(box.low.y, side), cell_along(box.low.z, side));
}

static int32_t *bucket_of(const Nearby *nearby, NearbyCell cell) {
    return &nearby->first[(uint64_t)cell * (uint64_t)nearby->count >> 32];
}

static void file_agents(Nearby *nearby) {
    const NearbyCell *cells = nearby->cells;
    nearby->filed_window = nearby->window;
    nearby->grids = 0;
    for (int32_t bucket = 0; bucket < nearby->count; bucket++) nearby->first[bucket] = NONE;
    for (int32_t agent = 0; agent < nearby->count; agent++) {
        if (cells[agent] == OFF_STAGE) continue;
        nearby->grids |= 1U << cells[agent] % GRIDS;
        nearby->next[agent] = *bucket_of(nearby, cells[agent]);
        *bucket_of(nearby, cells[agent]) = agent;
    }
}

bool nearby_wants_cells(const Nearby *nearby) { return !is_same(nearby->window, nearby->given_window); }

void nearby_take_cells(Nearby *nearby, const NearbyCell *cells) {
    nearby->given_window = nearby->window;
    COPY(nearby->cells, cells, nearby->count);
    file_agents(nearby);
}

static void follow_window(Nearby *nearby) {
    if (is_same(nearby->window, nearby->filed_window)) return;
    for (int32_t agent = 0; agent < nearby->count; agent++) nearby->cells[agent] = nearby_cell_of(nearby, agent);
    file_agents(nearby);
}

static bool may_enter(Nearby *nearby, int32_t agent, Box box) {
    KeptBoxes *kept = &nearby->kept[agent % MOST_KEPT_BOXES];
    if (kept->agent != agent || kept->window_number != nearby->window_number)
        *kept =
            (KeptBoxes){agent, nearby->window_number, .in_window = skin_bounds(nearby->cast, agent, nearby->window)};
    if (!box_overlaps(box, kept->in_window)) return false;
    if (kept->interval_number != nearby->interval_number)
        kept->in_interval = skin_bounds(nearby->cast, agent, nearby->interval);
    kept->interval_number = nearby->interval_number;
    return box_overlaps(box, kept->in_interval);
}

static void list_in_cell(const Nearby *nearby, NearbyCell cell, Indices *agents) {
    for (int32_t agent = *bucket_of(nearby, cell); agent != NONE; agent = nearby->next[agent])
        if (nearby->cells[agent] == cell) ARRAY_PUSH(*agents, agent);
}

/* Appends the agents of one grid that may be near. False if it would be quicker to look at all agents. */
static bool list_in_grid(const Nearby *nearby, int grid, Box box, Indices *agents) {
    double side = cell_side(grid);
    int64_t x = cell_along(box.low.x, side) - 1, last_x = cell_along(box.high.x, side);
    int64_t low_y = cell_along(box.low.y, side) - 1, last_y = cell_along(box.high.y, side);
    int64_t low_z = cell_along(box.low.z, side) - 1, last_z = cell_along(box.high.z, side);
    double cells = (double)(last_x - x + 1) * (double)(last_y - low_y + 1) * (double)(last_z - low_z + 1);
    if (grid == EVERYWHERE || cells > nearby->count) return false;
    for (; x <= last_x; x++)
        for (int64_t y = low_y; y <= last_y; y++)
            for (int64_t z = low_z; z <= last_z; z++) list_in_cell(nearby, cell_at(grid, x, y, z), agents);
    return true;
}

static void list_candidates(const Nearby *nearby, Box box, Indices *agents) {
    bool listed = true;
    for (uint32_t left = nearby->grids; listed && left; left &= left - 1)
        listed = list_in_grid(nearby, __builtin_ctz(left), box, agents);
    if (listed) return;
    ARRAY_RESIZE(*agents, nearby->count);
    for (int32_t agent = 0; agent < nearby->count; agent++) agents->items[agent] = agent;
}

static int compare_agents(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

void nearby_find(Nearby *nearby, Box box, Groups groups, Indices *agents) {
    agents->count = 0;
    if (!nearby->count || box_is_empty(box)) return;
    follow_window(nearby);
    list_candidates(nearby, box, agents);
    int64_t near = 0, distinct = 0;
    ARRAY_EACH (agent, *agents)
        if (may_enter(nearby, *agent, box) && cast_crowd(nearby->cast, *agent)->groups & groups)
            agents->items[near++] = *agent;
    if (near > 1) qsort(agents->items, (size_t)near, sizeof(int32_t), compare_agents);
    for (int64_t i = 0; i < near; i++)
        if (!distinct || agents->items[i] != agents->items[distinct - 1]) agents->items[distinct++] = agents->items[i];
    agents->count = distinct;
}
