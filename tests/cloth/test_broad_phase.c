/* The contact search against brute force, on sheets that are crumpled and thrown about at random. */
#include "cloth/collision/ccd.h"
#include "cloth/collision/detection.h"
#include "cloth/collision/rules.h"
#include "cloth/collision/watched.h"
#include "core/closest.h"
#include "core/hash.h"
#include "core/sort.h"
#include "partition/graph.h"
#include "support/suite.h"

enum { SIDE = 13 };

typedef struct {
    Mesh mesh;
    Material material;
    Garment garment;
    SelfCollision settings;
    Topology topology;
    ClothModel model;
    LocalPartition *local;
    IslandLayout layout;
    IslandState state;
    BroadPhase broad;
    PairLists lists;
    ContactSet contacts;
} Sheet;

static Mesh grid_mesh(double edge) {
    Mesh mesh = {0};
    for (int32_t i = 0; i < SIDE * SIDE; i++) {
        int32_t across = i % SIDE, along = i / SIDE;
        ARRAY_PUSH(mesh.points, (Vec3){edge * across, 0, edge * along});
        if (across && along) mesh_add_polygon(&mesh, (int32_t[]){i, i - 1, i - 1 - SIDE, i - SIDE}, 4, 0);
    }
    return mesh;
}

static void make_island(Sheet *sheet) {
    Indices patches = {0};
    while (patches.count < sheet->topology.patches.count) {
        int32_t next = (int32_t)patches.count;
        ARRAY_PUSH(patches, next);
    }
    sheet->local = local_partition_create(&sheet->model, patches.items, (int32_t)patches.count, 1);
    layout_add_garment(&sheet->layout, (IslandGarment){&sheet->model, sheet->local, 0, NONE, 1, .scale = 1,
                                                       .thickness = (float)sheet->garment.thickness});
    int32_t row_of_slot[SIDE * SIDE];
    for (int32_t slot = 0; slot < SIDE * SIDE; slot++) row_of_slot[slot] = slot + 1;
    ARRAY_EACH (patch, patches) layout_add_patch(&sheet->layout, *patch, *patch, (FixedPoint){0}, row_of_slot);
    layout_finish(&sheet->layout);
    state_reset(&sheet->state, &sheet->layout);
    broad_phase_reset(&sheet->broad, &sheet->layout);
    ARRAY_FREE(patches);
}

static void cut_graph(void *context, int32_t count, const int32_t *first_neighbour, const int32_t *neighbours,
                      int32_t parts, int32_t *part) {
    (void)context;
    graph_cut(count, first_neighbour, neighbours, parts, part);
}

static Sheet *sheet_of(Mesh mesh, double edge, Simd simd) {
    Sheet *sheet = NEW(Sheet, 1);
    sheet->mesh = mesh;
    sheet->material = *built_in_material("cotton");
    sheet->garment = (Garment){
        .materials = {&sheet->material, 1, 1}, .placement = placement_identity(), .thickness = edge / 10, .shrink = 1};
    sheet->settings = (SelfCollision){.enabled = true, .edge_edge = true, .query_diameter = 2};
    sheet->topology = topology_create(&sheet->mesh, cut_graph, NULL);
    sheet->model = model_create(&sheet->garment, &sheet->topology, &sheet->settings, 9.81, simd_best());
    sheet->layout = (IslandLayout){.settings = &sheet->settings, .simd = simd};
    make_island(sheet);
    return sheet;
}

/* With triangles that make no quads, either winding, and holes. */
static Mesh ragged_mesh(double edge, uint64_t seed) {
    Mesh mesh = {0};
    for (int32_t i = 0; i < SIDE * SIDE; i++) {
        int32_t across = i % SIDE, along = i / SIDE,
                ring[] = {i, i - 1, i - 1 - SIDE, i - SIDE, i, i - 1, i - 1 - SIDE};
        ARRAY_PUSH(mesh.points, (Vec3){edge * (across + hash_draw(&seed, -0.3, 0.3)), 0,
                                       edge * (along + hash_draw(&seed, -0.3, 0.3))});
        if (!across || !along) continue;
        const int32_t *corner = ring + (int)hash_draw(&seed, 0, 4);
        mesh_add_polygon(&mesh, corner, 3, 0);
        if (across % 4 != 2 || along % 3 != 2 || along == SIDE - 2)
            mesh_add_polygon(&mesh, (int32_t[]){corner[0], corner[3 - i % 2], corner[2 + i % 2]}, 3, 0);
    }
    return mesh;
}

static Sheet *make_sheet(double edge, Simd simd) { return sheet_of(grid_mesh(edge), edge, simd); }

static void free_sheet(Sheet *sheet) {
    layout_free(&sheet->layout);
    state_free(&sheet->state);
    broad_phase_free(&sheet->broad);
    pair_lists_free(&sheet->lists);
    contact_set_free(&sheet->contacts);
    local_partition_destroy(sheet->local);
    model_free(&sheet->model);
    topology_free(&sheet->topology);
    mesh_free(&sheet->mesh);
    free(sheet);
}

/* Folds the sheet twice over itself, where the integers wrap, and gives it a large shared move. */
static void crumple(Sheet *sheet, double edge, uint64_t seed) {
    const Vec3 place = {128, -256, 0};
    for (int32_t slot = 0; slot < SIDE * SIDE; slot++) {
        Vec3 flat = sheet->model.rest[slot], noise[2];
        for (int k = 0; k < 2; k++)
            noise[k] =
                (Vec3){hash_draw(&seed, -edge, edge), hash_draw(&seed, -edge, edge), hash_draw(&seed, -edge, edge)};
        Vec3 folded = {fabs(flat.x - 6 * edge), flat.x / 4, fabs(flat.z - 6 * edge)};
        sheet->state.start.items[slot] = fixed_row(fixed_point(vec_along(vec_add(place, folded), noise[0], 0.3)), 0);
        sheet->state.move.items[slot] = row_of(vec_along((Vec3){1, 0, -0.5}, noise[1], 0.4), 1);
    }
    ARRAY_EACH (patch, sheet->layout.patches) patch->anchor = fixed_point(place);
}

static uint64_t pair_key(PairKind kind, const int32_t *row) {
    uint64_t sum[2] = {0, 0};
    for (int k = 0; k < 4; k++) sum[k >= pair_first_corners(kind)] += hash_with(1, (uint64_t)row[k]);
    return hash_with(1, sum[0]) + hash_with(1, sum[1]);
}

static Keyed *watched_keys(const Sheet *sheet, PairKind kind) {
    const Columns *watched = &sheet->lists.watched[kind];
    Keyed *keys = NEW(Keyed, watched->count + 1);
    for (int64_t line = 0; line < watched->count; line++)
        keys[line].key =
            pair_key(kind, moving_pair(kind, watched, line, sheet->state.start.items, sheet->broad.end.items).row);
    sort_keyed(keys, watched->count);
    return keys;
}

static bool comes_within(const Sheet *sheet, PairKind kind, int32_t *row, double range) {
    for (int a = 0; a < pair_first_corners(kind); a++)
        for (int b = pair_first_corners(kind); b < 4; b++)
            if (row[a] == row[b]) return false;
    MovingPair pair = moving_pair(kind, &(Columns){(unsigned char *)row, 1, 1, PAIR_COLUMNS}, 0,
                                  sheet->state.start.items, sheet->broad.end.items);
    for (int i = 0; i <= 2; i++)
        if (pair_closest(&pair, i / 2.0).distance < range) return true;
    return false;
}

/* Feature `first` with feature `second`, counting vertices and triangles, or edges and edges. */
static void pair_rows(const Sheet *sheet, PairKind kind, int32_t first, int32_t second, int32_t *row) {
    for (int k = 0; k < 4; k++) {
        if (kind == PAIR_EDGE_EDGE)
            row[k] = sheet->topology.edges.items[k < 2 ? first : second].slot[k % 2];
        else
            row[k] = k ? sheet->topology.slot_of_vertex[sheet->mesh.triangles.items[second].corner[k - 1]] : first;
    }
}

/* Leaves the pairs at risk in the first candidates. */
static void pick_watched(Sheet *sheet, PairKind kind) {
    WatchedRows rows = {0};
    SIMD_PICK(sheet->layout.simd, watched_follow_rows)(&rows, &sheet->state, &sheet->broad, true);
    SIMD_PICK(sheet->layout.simd, watched_pick)(sheet->lists.candidates, &sheet->lists.watched[kind], &rows, kind);
    ARRAY_FREE(rows.end);
    ARRAY_FREE(rows.news);
}

static void check_against_all_pairs(Sheet *sheet, PairKind kind) {
    pick_watched(sheet, kind);
    int64_t count = sheet->lists.watched[kind].count, close = 0, missed = 0, repeated = 0;
    Keyed *keys = watched_keys(sheet, kind);
    double range = 1.99 * SLACK_SHARE * search_radius(&sheet->settings, sheet->layout.garments.items);
    int32_t stride = sheet->topology.edges.count > 1000 ? 23 : 1; /* of a crowded mesh, a sample */
    for (int32_t first = 0; first < (kind == PAIR_EDGE_EDGE ? sheet->topology.edges.count : SIDE * SIDE);
         first += stride)
        for (int32_t second = 0; second < (kind == PAIR_EDGE_EDGE ? first : sheet->mesh.triangles.count); second++) {
            int32_t row[4];
            pair_rows(sheet, kind, first, second, row);
            if (!comes_within(sheet, kind, row, range)) continue;
            close++;
            missed += keys[sort_find(keys, count, pair_key(kind, row))].key != pair_key(kind, row);
        }
    for (int64_t i = 1; i < count; i++) repeated += keys[i].key == keys[i - 1].key;
    CU_ASSERT(close > 20);
    CU_ASSERT_EQUAL(missed, 0);
    CU_ASSERT_EQUAL(repeated, 0);
    free(keys);
}

static bool search(Sheet *sheet, Detection what) {
    SIMD_PICK(sheet->layout.simd, broad_phase_flag_rows)
    (&sheet->broad, &sheet->layout, &sheet->state, what == DETECT_ALL, 0);
    return detect_pairs(&sheet->lists, &sheet->contacts, &sheet->broad, &sheet->layout, &sheet->state, what,
                        (RowReports){0});
}

static void search_crumpled(Sheet *sheet, double edge) {
    CU_ASSERT(sheet->topology.patches.count > 1);
    crumple(sheet, edge, 7 + (uint64_t)sheet->layout.simd);
    CU_ASSERT(search(sheet, DETECT_ALL));
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) check_against_all_pairs(sheet, kind);
    CU_ASSERT_FALSE(search(sheet, DETECT_STRAYED));
    for (int32_t row = 0; row < SIDE * SIDE; row += 23) sheet->state.move.items[row].y += (float)edge;
    CU_ASSERT(search(sheet, DETECT_STRAYED));
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) check_against_all_pairs(sheet, kind);
    free_sheet(sheet);
}

static void no_close_pair_is_missed(void) {
    for (Simd simd = SIMD_SCALAR; simd <= simd_best(); simd++) search_crumpled(make_sheet(0.02, simd), 0.02);
}

static void nor_in_sheets_with_long_edges(void) {
    const double edges[] = {0.15, 0.7, 3};
    for (int i = 0; i < COUNT_OF(edges); i++) search_crumpled(make_sheet(edges[i], simd_best()), edges[i]);
}

static void nor_in_a_sheet_too_large_for_its_coarse_boxes(void) {
    Sheet *sheet = make_sheet(3, simd_best());
    sheet->broad.coarse_shift = 12;
    search_crumpled(sheet, 3);
}

/* The first vertices have so many edges that their patch has more blocks than a word has bits. */
static void nor_around_crowded_vertices(void) {
    const double edge = 0.02;
    Mesh mesh = grid_mesh(edge);
    for (int32_t i = 3 * SIDE; i + 1 < SIDE * SIDE; i++)
        for (int32_t hub = 0; hub < 14; hub++) mesh_add_polygon(&mesh, (int32_t[]){hub, i, i + 1}, 3, 0);
    Sheet *sheet = sheet_of(mesh, edge, simd_best());
    const int32_t *first_block = sheet->topology.patches.items[0].first_block;
    CU_ASSERT(first_block[FEATURE_LEAF + 1] - first_block[FEATURE_LEAF] > 32);
    crumple(sheet, edge, 3);
    CU_ASSERT(search(sheet, DETECT_ALL));
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) check_against_all_pairs(sheet, kind);
    free_sheet(sheet);
}

static void each_feature_is_in_one_leaf(void) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        Sheet *sheet = sheet_of(seed ? ragged_mesh(0.02, seed) : grid_mesh(0.02), 0.02, simd_best());
        uint64_t sum = 0;
        int64_t leaves = 0;
        for (int64_t block = 0; block < sheet->broad.blocks.count; block++)
            EACH_BIT (lane, sheet->broad.blocks.items[block].used) {
                const LeafBlock *of = &sheet->broad.leaves.items[block];
                leaves++;
                for (int feature = 0; feature < LEAF_FEATURES; feature++) {
                    uint64_t key = 0;
                    for (int k = 0; k < leaf_corner_count(feature); k++)
                        key += hash_with(1, (uint64_t)of->corner[leaf_corner(of->shape[lane], feature, k)][lane]);
                    sum += of->shape[lane] & leaf_has(feature) ? hash_with(2, key) : 0;
                }
            }
        const Topology *topology = &sheet->topology;
        for (uint64_t slot = 0; slot < SIDE * SIDE; slot++) sum -= hash_with(2, hash_with(1, slot));
        for (const Edge *edge = topology->edges.items; edge < topology->edges.items + topology->edges.count; edge++)
            sum -= hash_with(2, hash_with(1, (uint64_t)edge->slot[0]) + hash_with(1, (uint64_t)edge->slot[1]));
        ARRAY_EACH (triangle, sheet->mesh.triangles) {
            uint64_t key = 0;
            for (int k = 0; k < 3; k++) key += hash_with(1, (uint64_t)topology->slot_of_vertex[triangle->corner[k]]);
            sum -= hash_with(2, key);
        }
        CU_ASSERT_EQUAL(sum, 0);
        CU_ASSERT(leaves <= SIDE * SIDE * 11 / 10);
        free_sheet(sheet);
    }
}

/* Bends the sheet gently, and shakes one side of it so hard that its stars shut. */
static void ruffle(Sheet *sheet, double edge, uint64_t seed) {
    for (int32_t slot = 0; slot < SIDE * SIDE; slot++) {
        Vec3 flat = sheet->model.rest[slot], noise[2];
        double most = edge * (0.02 + 1.5 * pow(flat.x / (SIDE * edge), 3));
        for (int k = 0; k < 2; k++)
            noise[k] =
                (Vec3){hash_draw(&seed, -most, most), hash_draw(&seed, -most, most), hash_draw(&seed, -most, most)};
        Vec3 bent = {flat.x, edge * sin(flat.z / edge / 2) + flat.x / 2, flat.z};
        sheet->state.start.items[slot] = fixed_row(fixed_point(vec_add(bent, noise[0])), 0);
        sheet->state.move.items[slot] = row_of(vec_add((Vec3){1, 0, -0.5}, noise[1]), 1);
    }
}

static int open_stars(const Sheet *sheet) {
    int count = 0;
    for (int32_t row = 0; row < SIDE * SIDE; row++) count += sheet->broad.stars.items[row].room > 0;
    return count;
}

static void open_stars_hide_no_pair(void) {
    const double edge = 0.02;
    for (uint64_t seed = 0; seed < 3; seed++) {
        Sheet *sheet = sheet_of(seed ? ragged_mesh(edge, seed) : grid_mesh(edge), edge, MIN((Simd)seed, simd_best()));
        ruffle(sheet, edge, seed);
        search(sheet, DETECT_ALL);
        CU_ASSERT(open_stars(sheet) > 30 && open_stars(sheet) < SIDE * SIDE - 30);
        for (uint64_t draws = seed, again = 0; again < 3; again++) {
            for (int32_t row = 0; row < SIDE * SIDE; row += 5)
                sheet->state.move.items[row].x += (float)hash_draw(&draws, -0.3 * edge, 0.3 * edge);
            CU_ASSERT(search(sheet, DETECT_STRAYED));
        }
        for (PairKind kind = 0; kind < PAIR_KINDS; kind++) check_against_all_pairs(sheet, kind);
        free_sheet(sheet);
    }
}

/* Returns the room at the centre of a flat fan of triangles, each of which turns by an angle. */
static double room_in_fan(int count, bool closed, double angle) {
    Mesh mesh = grid_mesh(0.02);
    int32_t centre = SIDE * SIDE;
    mesh.triangles.count = mesh.polygon_sizes.count = mesh.polygon_corners.count = 0;
    ARRAY_PUSH(mesh.points, (Vec3){0, 0, 0});
    for (int32_t i = 0; i < count + !closed; i++)
        mesh.points.items[i] = (Vec3){0.02 * cos(i * angle), 0, 0.02 * sin(i * angle)};
    for (int32_t i = 0; i < count; i++)
        mesh_add_polygon(&mesh, (int32_t[]){centre, i, closed ? (i + 1) % count : i + 1}, 3, 0);
    Sheet *sheet = sheet_of(mesh, 0.02, simd_best());
    for (int32_t slot = 0; slot < sheet->topology.slot_count; slot++)
        sheet->state.start.items[slot] = fixed_row(fixed_point(sheet->model.rest[slot]), 0);
    search(sheet, DETECT_ALL);
    double room =
        sheet->broad.stars.items[sheet->topology.slot_of_vertex[centre]].room * (1 << STAR_SHIFT) * FIXED_METRES;
    free_sheet(sheet);
    return room;
}

static void a_star_that_overlaps_itself_has_no_room(void) {
    const double degree = M_PI / 180, range = 0.0044;
    CU_ASSERT_DOUBLE_EQUAL(room_in_fan(3, true, 120 * degree), 0.01 - range, 2e-4);
    CU_ASSERT_DOUBLE_EQUAL(room_in_fan(3, false, 100 * degree), 0.02 * cos(50 * degree) - range, 2e-4);
    CU_ASSERT_DOUBLE_EQUAL(room_in_fan(3, false, 112 * degree), 0.02 * sin(24 * degree) - range, 2e-4);
    CU_ASSERT_EQUAL(room_in_fan(3, false, 118 * degree), 0);
    CU_ASSERT_EQUAL(room_in_fan(4, false, 110 * degree), 0);
    CU_ASSERT_EQUAL(room_in_fan(7, true, 720 / 7.0 * degree), 0);
}

/* Nothing unless the edge goes through the triangle; see PIERCING_COLUMNS. */
static uint64_t piercing_key(const Sheet *sheet, const int32_t *row) {
    const FixedRow *start = sheet->state.start.items;
    Vec3 at[PIERCING_COLUMNS];
    uint64_t sum[3] = {0};
    for (int k = 0; k < PIERCING_COLUMNS; k++) {
        at[k] = fixed_difference(start[row[k]], start[0]);
        bool is_end = row[k] == row[0] || row[k] == row[1];
        if (k >= PIERCING_FACE && is_end) return 0;
        if (k < 2 || !is_end) sum[MIN(k / 2, 2)] += hash_with(1, (uint64_t)row[k]);
    }
    return segment_pierces_triangle(at[0], at[1], at[4], at[5], at[6], NULL)
               ? hash_with(hash_with(sum[0], sum[1]), sum[2])
               : 0;
}

static uint64_t sum_of_found_piercings(Sheet *sheet) {
    Simd simd = sheet->layout.simd;
    CLEAR(sheet->state.move.items, SIDE * SIDE);
    SIMD_PICK(simd, broad_phase_flag_rows)(&sheet->broad, &sheet->layout, &sheet->state, true, 0);
    BvhPairs pairs = broad_phase_pair_patches(&sheet->broad, &sheet->layout, &sheet->state, true, NULL);
    for (int32_t patch = 0; patch < sheet->layout.patches.count; patch++) {
        SIMD_PICK(simd, broad_phase_open_stars)(&sheet->broad, &sheet->layout, &sheet->state, patch);
        SIMD_PICK(simd, broad_phase_fit_blocks)(&sheet->broad, &sheet->layout, &sheet->state, patch);
    }
    uint64_t sum = 0;
    Columns found = {0};
    ARRAY_EACH (pair, pairs) {
        SIMD_PICK(simd, broad_phase_find_piercings)(&found, &sheet->broad, &sheet->layout, *pair);
        for (int64_t line = 0; line < found.count; line++) {
            int32_t row[PIERCING_COLUMNS];
            for (int k = 0; k < PIERCING_COLUMNS; k++) row[k] = *columns_int(&found, k, line);
            sum += piercing_key(sheet, row);
        }
    }
    columns_free(&found);
    ARRAY_FREE(pairs);
    return sum;
}

static void each_piercing_is_found_once_with_its_far_corners(void) {
    for (Simd simd = SIMD_SCALAR; simd <= simd_best(); simd++) {
        Sheet *sheet = sheet_of(ragged_mesh(0.02, simd), 0.02, simd);
        crumple(sheet, 0.02, simd);
        const Topology *topology = &sheet->topology;
        uint64_t sum = 0;
        for (const Edge *edge = topology->edges.items; edge < topology->edges.items + topology->edges.count; edge++)
            ARRAY_EACH (triangle, sheet->mesh.triangles) {
                int32_t row[PIERCING_COLUMNS];
                for (int k = 0; k < PIERCING_FACE; k++) row[k] = edge->slot[edge->slot[k] == NONE ? 0 : k];
                for (int k = 0; k < 3; k++) row[PIERCING_FACE + k] = topology->slot_of_vertex[triangle->corner[k]];
                sum += piercing_key(sheet, row);
            }
        CU_ASSERT(sum && sum == sum_of_found_piercings(sheet));
        free_sheet(sheet);
    }
}

static int64_t kept_lists(const Sheet *sheet) {
    int64_t count = 0;
    ARRAY_EACH (patch, sheet->lists.kept.patches) count += patch->lists.count;
    return count;
}

static uint64_t sum_of_keys(const Columns *pairs, PairKind kind) {
    uint64_t sum = 0;
    for (int64_t line = 0; line < pairs->count; line++) {
        int32_t row[4];
        for (int k = 0; k < 4; k++) row[k] = *columns_int(pairs, k, line);
        sum += pair_key(kind, row);
    }
    return sum;
}

static int count_collisions(const Sheet *sheet, const Columns *pairs, PairKind kind, const FixedRow *end) {
    int count = 0;
    for (int64_t line = 0; line < pairs->count; line++) {
        MovingPair pair = moving_pair(kind, pairs, line, sheet->state.start.items, end);
        count += pair_ccd(&pair).kind != CCD_APART;
    }
    return count;
}

static void the_pairs_at_risk_hold_all_collisions(void) {
    for (Simd simd = SIMD_SCALAR; simd <= simd_best(); simd++) {
        Sheet *sheet = make_sheet(0.02, simd);
        crumple(sheet, 0.02, 3);
        search(sheet, DETECT_ALL);
        FixedRow end[SIDE * SIDE];
        for (uint64_t seed = simd, row = 0; row < SIDE * SIDE; row++) {
            Row *move = &sheet->state.move.items[row];
            move->y += (float)hash_draw(&seed, -1e-3, 1e-3);
            FixedRow start = sheet->state.start.items[row], by = fixed_row(fixed_point(row_vec(*move)), 0);
            end[row] = (FixedRow){start.x + by.x, start.y + by.y, start.z + by.z, 0};
        }
        CU_ASSERT_FALSE(search(sheet, DETECT_FOR_GUARD));
        for (PairKind kind = 0; kind < PAIR_KINDS; kind++) {
            pick_watched(sheet, kind);
            int all = count_collisions(sheet, &sheet->lists.watched[kind], kind, end);
            CU_ASSERT(all > 20 && sheet->lists.candidates->count < sheet->lists.watched[kind].count);
            CU_ASSERT_EQUAL(count_collisions(sheet, sheet->lists.candidates, kind, end), all);
        }
        free_sheet(sheet);
    }
}

static bool have_the_same_contacts(const Sheet *a, const Sheet *b) {
    bool same = true;
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++)
        same &= sum_of_keys(&a->contacts.tables[PART_INNER][kind], kind) ==
                sum_of_keys(&b->contacts.tables[PART_INNER][kind], kind);
    return same;
}

static void lone_strays_get_the_contacts_of_a_whole_search(void) {
    for (int needs_tree = 0; needs_tree < 2; needs_tree++) {
        Sheet *sheets[] = {make_sheet(0.02, simd_best()), make_sheet(0.02, simd_best())};
        sheets[0]->broad.needs_tree = needs_tree;
        for (int i = 0; i < 2; i++) crumple(sheets[i], 0.02, 13);
        search(sheets[0], DETECT_ALL);
        uint64_t seed = 17;
        for (int trial = 0; trial < 20; trial++) {
            Row *move = &sheets[0]->state.move.items[(int)hash_draw(&seed, 0, SIDE * SIDE)];
            move->x += (float)hash_draw(&seed, -0.05, 0.05);
            move->y += trial % 2 ? 0.01f : -0.01f;
            COPY(sheets[1]->state.move.items, sheets[0]->state.move.items, SIDE * SIDE);
            sheets[1]->lists.kept.layout_key = 0;
            CU_ASSERT(search(sheets[0], DETECT_STRAYED) && search(sheets[1], DETECT_ALL));
            CU_ASSERT(have_the_same_contacts(sheets[0], sheets[1]));
        }
        for (int i = 0; i < 2; i++) free_sheet(sheets[i]);
    }
}

/* Each vertex creeps its own way on top of a fast shared move, and now and then one jumps. */
static void creep(Sheet *sheet, int step, uint64_t seed) {
    for (int32_t row = 0; row < SIDE * SIDE; row++) {
        FixedRow *start = &sheet->state.start.items[row];
        Vec3 own = {hash_draw(&seed, -1e-4, 1e-4), hash_draw(&seed, -1e-4, 1e-4), hash_draw(&seed, -1e-4, 1e-4)};
        Vec3 move = vec_add((Vec3){0.5, 0, -3}, own), jump = {0, step % 37 == 36 && row == step ? 0.01 : 0, 0};
        FixedRow by = fixed_row(fixed_point(vec_add(move, jump)), 0);
        *start = (FixedRow){start->x + by.x, start->y + by.y, start->z + by.z, 0};
        sheet->state.move.items[row] = row_of(move, 1);
    }
    ARRAY_EACH (patch, sheet->layout.patches) patch->anchor = fixed_unwrap(sheet->state.start.items[0], patch->anchor);
}

static void kept_lists_give_the_contacts_of_a_search(void) {
    for (Simd simd = SIMD_SCALAR; simd <= simd_best(); simd++) {
        Sheet *sheets[] = {make_sheet(0.02, simd), make_sheet(0.02, simd_best())};
        int differing = 0, with_lists = 0;
        for (int step = 0; step < 45; step++) {
            sheets[1]->lists.kept.layout_key = 0;
            for (int i = 0; i < 2; i++) {
                if (!step) crumple(sheets[i], 0.02, 11);
                creep(sheets[i], step, 5);
                search(sheets[i], DETECT_ALL);
            }
            differing += !have_the_same_contacts(sheets[0], sheets[1]);
            with_lists += kept_lists(sheets[0]) && !kept_lists(sheets[1]);
        }
        CU_ASSERT_EQUAL(differing, 0);
        CU_ASSERT(with_lists > 40);
        CU_ASSERT(sheets[0]->contacts.tables[PART_INNER][PAIR_EDGE_EDGE].count > 50);
        if (simd == simd_best()) check_against_all_pairs(sheets[0], PAIR_VERTEX_TRIANGLE);
        for (int i = 0; i < 2; i++) free_sheet(sheets[i]);
    }
}

SUITE(TEST(each_feature_is_in_one_leaf), TEST(no_close_pair_is_missed), TEST(open_stars_hide_no_pair),
      TEST(a_star_that_overlaps_itself_has_no_room), TEST(the_pairs_at_risk_hold_all_collisions),
      TEST(each_piercing_is_found_once_with_its_far_corners), TEST(nor_in_sheets_with_long_edges),
      TEST(nor_in_a_sheet_too_large_for_its_coarse_boxes), TEST(nor_around_crowded_vertices),
      TEST(lone_strays_get_the_contacts_of_a_whole_search), TEST(kept_lists_give_the_contacts_of_a_search))
