#include "body/filing.h"

#include "body/cast.h"
#include "core/hash.h"

/* Seconds: a window serves the intervals that start in so long a time, and reaches a frame and a look ahead further. */
static const double LEAST_WINDOW = 0.5, LOOK_AHEAD = 0.125, ROUNDING = 1e-6;
/* There is a grid for each power of two from the finest cell, in metres. An agent is filed in the first whose cells are
 * as large as its box, by the box's low corner. A FilingCell is the grid's number below a hash of the cell. */
static const double FINEST_CELL = 0x1p-8;
enum { GRID_BITS = 5, GRIDS = 1 << GRID_BITS, OFF_STAGE = 0, EVERYWHERE = GRIDS - 1 };
enum { AGENTS_A_BUCKET = 8, KEPT_WINDOWS = 2 };

/* A cell's high bits choose a bucket. An entry is an agent's number, below as many of its cell's low bits as fit. */
typedef struct {
    Span window;
    uint32_t grids; /* a bit for each that has an agent */
    int agent_bits;
    Indices first; /* of each bucket's entries, and last their count. Empty while there is no filing */
    uint32_t *entries;
} Filing;

/* The latest first. */
struct Filings {
    Filing kept[KEPT_WINDOWS];
    Span given[KEPT_WINDOWS];
};

Span filing_window(const Scene *scene, Span interval) {
    double length = MAX(LEAST_WINDOW, 2 / scene->fps), from = floor(interval.from / length) * length;
    return (Span){from, MAX(from + length + LOOK_AHEAD + 2 / scene->fps, interval.to)};
}

Box filing_bounds(const Cast *cast, int64_t agent, Span window) {
    Span active = cast_agent(cast, agent)->active;
    if (active.from > window.to + ROUNDING || active.to < window.from - ROUNDING) return box_empty();
    return box_grown(cast_bounds(cast, agent, window.from, window.to), cast_body(cast, agent)->character->offset);
}

Filings *filings_create(void) { return NEW(Filings, 1); }

static void filing_free(Filing *filing) {
    ARRAY_FREE(filing->first);
    free(filing->entries);
    *filing = (Filing){0};
}

void filings_destroy(Filings *filings) {
    for (int i = 0; i < KEPT_WINDOWS; i++) filing_free(&filings->kept[i]);
    free(filings);
}

static bool is_same(Span a, Span b) { return a.from == b.from && a.to == b.to; }

static double cell_side(int grid) { return FINEST_CELL * (double)(INT64_C(1) << grid); }

static int64_t cell_along(double coordinate, double side) {
    return (int64_t)floor(fmin(fmax(coordinate / side, -0x1p30), 0x1p30));
}

static FilingCell cell_at(int grid, int64_t x, int64_t y, int64_t z) {
    return (FilingCell)(hash_with(hash_with((uint64_t)x, (uint64_t)y), (uint64_t)z) << GRID_BITS) | (FilingCell)grid;
}

static FilingCell cell_of(Box box) {
    if (box_is_empty(box)) return OFF_STAGE;
    Vec3 size = box_size(box);
    int grid = OFF_STAGE + 1;
    while (grid < EVERYWHERE && !(1.001 * fmax(fmax(size.x, size.y), size.z) < cell_side(grid))) grid++;
    double side = cell_side(grid);
    return cell_at(grid, cell_along(box.low.x, side), cell_along(box.low.y, side), cell_along(box.low.z, side));
}

void filing_find_cells(const Cast *cast, Span window, Rows agents, FilingCell *cells) {
    for (int64_t i = 0; i < agents.count; i++)
        cells[i] =
            cell_of(filing_bounds(cast, agent_list_visit(&cast->scene->agents, agents.first + i)->number, window));
}

static int64_t bucket_of(const Filing *filing, FilingCell cell) {
    return (int64_t)((uint64_t)cell * (uint64_t)(filing->first.count - 1) >> 32);
}

static uint32_t cell_mark(const Filing *filing, FilingCell cell) { return (cell >> GRID_BITS) << filing->agent_bits; }

static const Filing *file_agents(const Cast *cast, Span window, const FilingCell *cells) {
    Filing *filing = cast->filings->kept;
    int64_t count = cast->scene->agents.count, buckets = count / AGENTS_A_BUCKET + 1;
    filing_free(&filing[KEPT_WINDOWS - 1]);
    COPY(filing + 1, filing, KEPT_WINDOWS - 1);
    *filing = (Filing){window, 0, 64 - __builtin_clzll((uint64_t)count | 1),
                       (Indices){NEW(int32_t, buckets + 1), buckets + 1, buckets + 1}, NEW(uint32_t, count)};
    int32_t *first = filing->first.items;
    for (int64_t agent = 0; agent < count; agent++) first[bucket_of(filing, cells[agent])] += cells[agent] != OFF_STAGE;
    for (int64_t bucket = 0; bucket < buckets; bucket++) first[bucket + 1] += first[bucket];
    for (uint32_t agent = 0; agent < count; agent++) {
        if (cells[agent] == OFF_STAGE) continue;
        filing->grids |= 1U << cells[agent] % GRIDS;
        filing->entries[--first[bucket_of(filing, cells[agent])]] = cell_mark(filing, cells[agent]) | agent;
    }
    return filing;
}

bool filing_wants_cells(const Cast *cast, Span window) {
    for (int i = 0; i < KEPT_WINDOWS; i++)
        if (is_same(window, cast->filings->given[i])) return false;
    return true;
}

static const Filing *find_filing(const Filings *filings, Span window) {
    for (int i = 0; i < KEPT_WINDOWS; i++)
        if (is_same(window, filings->kept[i].window)) return &filings->kept[i];
    return NULL;
}

void filing_take_cells(const Cast *cast, Span window, const FilingCell *cells) {
    COPY(cast->filings->given + 1, cast->filings->given, KEPT_WINDOWS - 1);
    cast->filings->given[0] = window;
    if (!find_filing(cast->filings, window)) file_agents(cast, window, cells);
}

void filing_drop_before(const Cast *cast, Span window) {
    for (int i = 0; i < KEPT_WINDOWS; i++)
        if (cast->filings->kept[i].window.from < window.from) filing_free(&cast->filings->kept[i]);
}

static const Filing *filing_for(const Cast *cast, Span window) {
    const Filing *filing = find_filing(cast->filings, window);
    if (filing) return filing;
    FilingCell *cells = NEW(FilingCell, cast->scene->agents.count);
    filing_find_cells(cast, window, (Rows){0, cast->scene->agents.count}, cells);
    filing = file_agents(cast, window, cells);
    free(cells);
    return filing;
}

static void list_in_cell(const Filing *filing, FilingCell cell, Indices *agents) {
    const int32_t *first = &filing->first.items[bucket_of(filing, cell)];
    for (int32_t at = first[0]; at < first[1]; at++) {
        uint32_t agent = filing->entries[at] ^ cell_mark(filing, cell);
        if (agent >> filing->agent_bits == 0) ARRAY_PUSH(*agents, (int32_t)agent);
    }
}

/* Appends the agents of one grid that may be near. False if it would be quicker to look at all `count`. */
static bool list_in_grid(const Filing *filing, int grid, Box box, int64_t count, Indices *agents) {
    double side = cell_side(grid);
    int64_t x = cell_along(box.low.x, side) - 1, last_x = cell_along(box.high.x, side);
    int64_t low_y = cell_along(box.low.y, side) - 1, last_y = cell_along(box.high.y, side);
    int64_t low_z = cell_along(box.low.z, side) - 1, last_z = cell_along(box.high.z, side);
    double cells = (double)(last_x - x + 1) * (double)(last_y - low_y + 1) * (double)(last_z - low_z + 1);
    if (grid == EVERYWHERE || cells > (double)count) return false;
    for (; x <= last_x; x++)
        for (int64_t y = low_y; y <= last_y; y++)
            for (int64_t z = low_z; z <= last_z; z++) list_in_cell(filing, cell_at(grid, x, y, z), agents);
    return true;
}

void filing_list(const Cast *cast, Span window, Box box, Indices *agents) {
    const Filing *filing = filing_for(cast, window);
    int64_t count = cast->scene->agents.count;
    bool listed = true;
    agents->count = 0;
    for (uint32_t left = filing->grids; listed && left; left &= left - 1)
        listed = list_in_grid(filing, __builtin_ctz(left), box, count, agents);
    if (listed) return;
    ARRAY_RESIZE(*agents, count);
    for (int32_t agent = 0; agent < count; agent++) agents->items[agent] = agent;
}
