/* Lattices, their tiles and ropes against the meshes that they come from. */
#include "cloth/constraints/material.h"
#include "core/hash.h"
#include "support/suite.h"

typedef enum { QUADS, ONE_DIAGONAL, TANGLED, CRUMPLED } Kind;

typedef struct {
    Mesh mesh;
    Garment garment;
    Material material;
    Topology topology;
    ClothModel model;
} Piece;

static void cut_in_order(void *context, int32_t count, const int32_t *first_neighbour, const int32_t *neighbours,
                         int32_t parts, int32_t *part) {
    (void)context, (void)first_neighbour, (void)neighbours;
    for (int32_t i = 0; i < count; i++) part[i] = (int32_t)((int64_t)i * parts / count);
}

/* Some squares of a crumpled mesh are wound the other way, or have a fin on a side. */
static void add_odd_square(Mesh *mesh, const int32_t ring[5], bool fin) {
    mesh_add_polygon(mesh, (int32_t[]){ring[3], ring[2], ring[1], ring[0]}, 4, 0);
    if (!fin) return;
    ARRAY_PUSH(mesh->points, vec_add(mesh->points.items[ring[0]], (Vec3){-0.005, 0.01, 0}));
    mesh_add_polygon(mesh, (int32_t[]){ring[0], ring[1], (int32_t)mesh->points.count - 1}, 3, 0);
}

/* A tangled square is left out, or has a fan around a new vertex, or either diagonal. */
static void add_square(Mesh *mesh, Kind kind, const int32_t ring[5], uint64_t *draw) {
    int choice = kind >= TANGLED ? (int)hash_draw(draw, 0, kind == TANGLED ? 6 : 8) : 2;
    const int32_t *from = ring + choice % 2;
    if (kind == QUADS) {
        mesh_add_polygon(mesh, ring, 4, 0);
    } else if (choice > 5) {
        add_odd_square(mesh, ring, choice == 7);
    } else if (choice == 1) {
        Vec3 middle = vec_lerp(mesh->points.items[ring[0]], mesh->points.items[ring[2]], 0.4);
        ARRAY_PUSH(mesh->points, middle);
        for (int k = 0; k < 4; k++)
            mesh_add_polygon(mesh, (int32_t[]){ring[k], ring[k + 1], (int32_t)mesh->points.count - 1}, 3, 0);
    } else if (choice > 1) {
        mesh_add_polygon(mesh, from, 3, 0);
        mesh_add_polygon(mesh, (int32_t[]){from[0], from[2], from[3]}, 3, 0);
    }
}

static Piece *make_piece(Kind kind, int32_t side, double stretch) {
    Piece *piece = NEW(Piece, 1);
    Mesh *mesh = &piece->mesh;
    uint64_t draw = 7;
    for (int32_t i = 0; i < side * side; i++) {
        int32_t across = i % side, along = i / side;
        ARRAY_PUSH(mesh->points, (Vec3){0.01 * across, kind == CRUMPLED ? hash_draw(&draw, 0, 0.01) : 0, 0.01 * along});
    }
    for (int32_t i = side; i < side * side; i++)
        if (i % side) add_square(mesh, kind, (int32_t[]){i, i - 1, i - 1 - side, i - side, i}, &draw);
    double bend = kind == CRUMPLED ? 3e-6 : 0;
    piece->material = (Material){.density = 0.15,
                                 .stretch = {stretch, stretch},
                                 .shear = stretch / 2,
                                 .bend = {bend, bend},
                                 .stretch_limit = 0.1};
    piece->garment = (Garment){.materials = {&piece->material, 1, 1}, .placement = placement_identity(), .shrink = 1};
    piece->topology = topology_create(mesh, cut_in_order, NULL);
    piece->model = model_create(&piece->garment, &piece->topology, &(SelfCollision){0}, 9.81, simd_best());
    return piece;
}

static void free_piece(Piece *piece) {
    model_free(&piece->model);
    topology_free(&piece->topology);
    mesh_free(&piece->mesh);
    free(piece);
}

static MaterialSolve prepared_solve(const Piece *piece, const LocalPartition *local) {
    MaterialSolve solve = {.local = local,
                           .move = NEW(Row, local->first_ghost),
                           .sites = NEW(SiteScratch, 1),
                           .scale = 1,
                           .step_seconds = 1.0f / 120};
    material_prepare(&solve, &piece->model);
    return solve;
}

static void release_solve(MaterialSolve *solve) {
    site_scratch_free(solve->sites);
    free(solve->sites);
    free(solve->move);
    material_release(solve);
}

static const double UNITS = 16 * (double)FIXED_PER_METRE, STRAIN = 0.01;

static FixedRow in_units(Vec3 at) {
    return (FixedRow){(uint32_t)lround(at.x * UNITS), (uint32_t)lround(at.y * UNITS), (uint32_t)lround(at.z * UNITS),
                      0x3f800000 /* 1.0f */};
}

static Vec3 shaken_point(const Piece *piece, int32_t slot, double shaken) {
    uint64_t draw = (uint64_t)slot;
    return vec_add(piece->model.rest[slot], (Vec3){0, hash_draw(&draw, 0, shaken), 0});
}

/* Stretched along x, and shaken by some metres. */
static void place_rows(const Piece *piece, const MaterialSolve *solve, double shaken) {
    for (int32_t row = 0; row < solve->local->lattice_rows; row++) {
        int32_t slot = MAX(solve->local->slots.items[row], 0);
        Vec3 at = shaken_point(piece, slot, shaken);
        float inverse_mass = 1 / piece->model.mass[slot];
        solve->scratch.bend_at.items[row] = in_units(at);
        solve->scratch.stretch_at.items[row] = in_units((Vec3){at.x * (1 + STRAIN), at.y, at.z});
        solve->scratch.load.items[row] = (Row){0, shaken > 0 ? -9.81f : 0, 0, inverse_mass};
    }
}

/* The forces of the first pass that bends, on every `stride`-th patch, by slot. */
static Row *filtered_forces(const Piece *piece, int32_t stride, int depth, double shaken) {
    Indices patches = {0};
    for (int32_t patch = 0; patch < piece->topology.patches.count; patch += stride) ARRAY_PUSH(patches, patch);
    LocalPartition *local = local_partition_create(&piece->model, patches.items, (int32_t)patches.count, depth);
    MaterialSolve solve = prepared_solve(piece, local);
    place_rows(piece, &solve, shaken);
    int last = solve.schedule.iterations - 1;
    for (int pass = 0; pass <= solve.schedule.passes_per_bend / 2; pass++)
        for (int first = 0; first <= last; first += material_depth(&solve))
            material_iterate(&solve, simd_best(), pass, first);
    double seconds = solve.step_seconds / MATERIAL_PASSES;
    double per_offset = 1 / (solve.scratch.iterations.items[last].reach * seconds * seconds * UNITS);
    Row *forces = NEW(Row, piece->topology.slot_count);
    for (int32_t row = 0; row < local->owned_count; row++) {
        int32_t slot = local->slots.items[row];
        Vec3 offset = row_vec(solve.move[row]);
        forces[slot] = row_of(vec_scale(offset, per_offset * piece->model.mass[slot]), 1);
    }
    release_solve(&solve);
    local_partition_destroy(local);
    ARRAY_FREE(patches);
    return forces;
}

static void regular_meshes_fill_the_lattice(void) {
    for (Kind kind = QUADS; kind <= TANGLED; kind++) {
        Piece *piece = make_piece(kind, 50, 1);
        CU_ASSERT(piece->model.lattice.site_count < (kind == TANGLED ? 3 : 1.25) * piece->topology.slot_count);
        free_piece(piece);
    }
}

/* Forces times places add up to minus the stress times the area, if each triangle counts once. */
static void a_strained_mesh_pulls_by_its_area(void) {
    for (Kind kind = QUADS; kind <= TANGLED; kind++) {
        Piece *piece = make_piece(kind, 23, 1);
        Row *forces = filtered_forces(piece, 1, 1, 0);
        Vec3 total = {0}, moments = {0};
        double area = 0;
        for (int32_t slot = 0; slot < piece->topology.slot_count; slot++) {
            total = vec_add(total, row_vec(forces[slot]));
            moments = vec_add(moments, vec_mul(row_vec(forces[slot]), piece->model.rest[slot]));
            area += piece->model.area[slot];
        }
        CU_ASSERT(vec_length(total) < 1e-7);
        CU_ASSERT_DOUBLE_EQUAL(moments.x / area, -STRAIN, 1e-3 * STRAIN);
        CU_ASSERT_DOUBLE_EQUAL(moments.z / area, 0, 1e-3 * STRAIN);
        free(forces);
        free_piece(piece);
    }
}

/* What the sites of a whole garment have in their loads, by slot. */
static Vec3 *bending_forces(const Piece *piece, double shaken) {
    Indices patches = {0};
    for (int32_t patch = 0; patch < piece->topology.patches.count; patch++) ARRAY_PUSH(patches, patch);
    LocalPartition *local = local_partition_create(&piece->model, patches.items, (int32_t)patches.count, 1);
    MaterialSolve solve = prepared_solve(piece, local);
    place_rows(piece, &solve, shaken);
    for (int32_t row = 0; row < local->lattice_rows; row++) solve.scratch.load.items[row] = (Row){.w = 1};
    for (int pass = 0; pass <= solve.schedule.passes_per_bend / 2; pass++)
        material_iterate(&solve, simd_best(), pass, 0);
    Vec3 *forces = NEW(Vec3, piece->topology.slot_count);
    const LatticeTile *tile = local->tiles.items;
    for (int32_t i = CELL_REACH * BATCH; i < tile->length * BATCH; i++) {
        int32_t slot = local->slots.items[tile->rows[i / BATCH].read[i % BATCH] / offset_of_row(1)];
        if (slot != NONE)
            forces[slot] = vec_add(forces[slot], lanes_get(&solve.scratch.pass_loads.items[i / BATCH], i % BATCH));
    }
    release_solve(&solve);
    local_partition_destroy(local);
    ARRAY_FREE(patches);
    return forces;
}

/* Either fails if a hinge has the wrong sign on one side of a cut, or acts on a triangle that is not its own. */
static void bending_is_balanced_and_leads_back_to_rest(void) {
    Piece *piece = make_piece(CRUMPLED, 23, 1);
    Vec3 *at_rest = bending_forces(piece, 0), *forces = bending_forces(piece, 0.002), total = {0}, torque = {0};
    double rest_size = 0, size = 0, work = 0;
    for (int32_t slot = 0; slot < piece->topology.slot_count; slot++) {
        Vec3 at = shaken_point(piece, slot, 0.002);
        rest_size += vec_length(at_rest[slot]);
        size += vec_length(forces[slot]);
        work += vec_dot(forces[slot], vec_sub(at, piece->model.rest[slot]));
        total = vec_add(total, forces[slot]);
        torque = vec_add(torque, vec_cross(at, forces[slot]));
    }
    CU_ASSERT(work < -1e-4 * size && rest_size < 1e-3 * size);
    CU_ASSERT(vec_length(total) < 1e-6 * size && vec_length(torque) < 1e-7 * size);
    free(at_rest);
    free(forces);
    free_piece(piece);
}

static int64_t differences(const Piece *piece, const Row *whole, Row *part) {
    int64_t count = 0;
    for (int32_t slot = 0; slot < piece->topology.slot_count; slot++)
        count += part[slot].w > 0 && vec_distance(row_vec(part[slot]), row_vec(whole[slot])) != 0;
    free(part);
    return count;
}

/* The larger mesh has two tiles, which take turns unless their rings are deep enough. */
static void tiles_and_rings_change_no_bit(void) {
    for (int32_t side = 40; side <= 130; side += 90) {
        Piece *piece = make_piece(CRUMPLED, side, 100);
        Row *whole = filtered_forces(piece, 1, 8, 0.002);
        CU_ASSERT(vec_length(row_vec(whole[side + 5])) > 0);
        CU_ASSERT_EQUAL(differences(piece, whole, filtered_forces(piece, 1, 1, 0.002)), 0);
        CU_ASSERT_EQUAL(differences(piece, whole, filtered_forces(piece, 1, 3, 0.002)), 0);
        CU_ASSERT_EQUAL(differences(piece, whole, filtered_forces(piece, 5, 8, 0.002)), 0);
        free(whole);
        free_piece(piece);
    }
}

/* By a random map of the plane, with a ripple to set off any vibration. */
static void distort_rows(const Piece *piece, const MaterialSolve *solve, uint64_t *draw) {
    double size = hash_draw(draw, 0, 1), map[4];
    for (int k = 0; k < 4; k++) map[k] = (k % 3 == 0) + hash_draw(draw, -size, size);
    for (int32_t row = 0; row < solve->local->owned_count; row++) {
        Vec3 at = vec_scale(piece->model.rest[solve->local->slots.items[row]], UNITS);
        solve->scratch.stretch_at.items[row].x =
            (uint32_t)lround(map[0] * at.x + map[1] * at.z + UNITS * hash_draw(draw, 0, 1e-4));
        solve->scratch.stretch_at.items[row].y = (uint32_t)lround(UNITS * hash_draw(draw, 0, 1e-4));
        solve->scratch.stretch_at.items[row].z = (uint32_t)lround(map[2] * at.x + map[3] * at.z);
    }
}

static double largest_offset(const MaterialSolve *solve) {
    double largest = 0;
    for (int32_t row = 0; row < solve->local->owned_count; row++) {
        double metres = vec_length(row_vec(solve->move[row])) / UNITS;
        largest = metres <= largest ? largest : metres;
    }
    return largest;
}

/* A law that is too stiff for the schedule would make the iterations diverge. */
static void cloth_that_is_knocked_out_of_shape_stays_stable(void) {
    uint64_t draw = 3;
    for (Kind kind = QUADS; kind <= TANGLED; kind++) {
        Piece *piece = make_piece(kind, 9, 1000);
        LocalPartition *local = local_partition_create(&piece->model, (int32_t[]){0}, 1, 1);
        MaterialSolve solve = prepared_solve(piece, local);
        for (int trial = 0; trial < 300; trial++) {
            place_rows(piece, &solve, 0);
            material_iterate(&solve, simd_best(), 0, 0);
            distort_rows(piece, &solve, &draw);
            material_iterate(&solve, simd_best(), 1, 0);
            CU_ASSERT(largest_offset(&solve) < 0.05);
        }
        release_solve(&solve);
        local_partition_destroy(local);
        free_piece(piece);
    }
}

/* Of cloth that is crushed along z to a share of its length: how hard it pushes in a pass. */
static double push_when_crushed(const Piece *piece, MaterialSolve *solve, int pass, double share) {
    place_rows(piece, solve, 0);
    for (int32_t row = 0; row < solve->local->owned_count; row++)
        solve->scratch.stretch_at.items[row].z = (uint32_t)lround(share * solve->scratch.stretch_at.items[row].z);
    material_iterate(solve, simd_best(), pass, 0);
    double push = 0;
    for (int32_t row = 0; row < solve->local->owned_count; row++) {
        int32_t slot = solve->local->slots.items[row];
        push += solve->move[row].z * piece->model.mass[slot] * piece->model.rest[slot].z;
    }
    return push;
}

/* A jump in its stress would keep resting cloth trembling. The last change is the first that makes the law stale. */
static void a_law_that_is_made_anew_goes_on_from_the_old(void) {
    Piece *piece = make_piece(QUADS, 5, 1);
    LocalPartition *local = local_partition_create(&piece->model, (int32_t[]){0}, 1, 1);
    MaterialSolve solve = prepared_solve(piece, local);
    double first = push_when_crushed(piece, &solve, 0, 0.5), before = push_when_crushed(piece, &solve, 1, 0.52),
           after = push_when_crushed(piece, &solve, 2, 0.53);
    CU_ASSERT_DOUBLE_EQUAL((after - first) / (before - first), 1.5, 0.15);
    release_solve(&solve);
    local_partition_destroy(local);
    free_piece(piece);
}

/* A stiff square starts at rest, and is expected to end 20 % longer along x. Its limit is 10 %. */
static void a_rope_that_is_about_to_overshoot_is_held(void) {
    Piece *piece = make_piece(ONE_DIAGONAL, 2, 1000);
    LocalPartition *local = local_partition_create(&piece->model, (int32_t[]){0}, 1, 1);
    MaterialSolve solve = prepared_solve(piece, local);
    FixedRow start[BATCH] = {{0}};
    for (int32_t row = 0; row < 4; row++) {
        Vec3 rest = piece->model.rest[local->slots.items[row]];
        start[row] = fixed_row(fixed_point(rest), 0);
        solve.move[row] = row_of(vec_mul(rest, (Vec3){0.2, 0, -0.1}), 1 / piece->model.heaviest);
    }
    solve.start = start;
    SIMD_PICK(simd_best(), material_watch_ropes)(&solve);
    SIMD_PICK(simd_best(), material_limit)(&solve, PART_INNER);
    double growth = 0;
    for (int32_t row = 0; row < 4; row++)
        growth += solve.move[row].x * (piece->model.rest[local->slots.items[row]].x > 0 ? 0.5 : -0.5);
    CU_ASSERT(solve.schedule.stiffer_than_ropes);
    CU_ASSERT_DOUBLE_EQUAL(growth, 0.001, 1e-6);
    release_solve(&solve);
    local_partition_destroy(local);
    free_piece(piece);
}

SUITE(TEST(a_rope_that_is_about_to_overshoot_is_held), TEST(bending_is_balanced_and_leads_back_to_rest),
      TEST(a_law_that_is_made_anew_goes_on_from_the_old), TEST(cloth_that_is_knocked_out_of_shape_stays_stable),
      TEST(regular_meshes_fill_the_lattice), TEST(a_strained_mesh_pulls_by_its_area),
      TEST(tiles_and_rings_change_no_bit))
