#include "io/record/coder.h"

#include "io/record/gaps.h"

#include <limits.h>

/* Powers of two. Velocities have a grid of so many cells of positions a second, and radii a finer one than positions.
 * The finest grid is the cloth solver's own, in metres. */
enum { VELOCITY_BITS = 10, LENGTH_BITS = -10, FINEST_EXPONENT = -24 };
/* A vertex with a grid of its own costs about so many times what halving the grid of one costs. */
enum { REFINEMENT_COST = 12, CELLS_A_SIDE = 16 };

/* The farthest that rounding to a grid of 1 moves a point. */
static const double HALF_DIAGONAL = 0.8660255;
/* Of two pieces of cloth, each may move this share of their distance, which leaves some over for export as floats. */
static const double SAFE_SHARE = 0.45;

/* This rank's part of a dataset. */
typedef struct {
    Bytes bytes;
    ARRAY(BlockEnd) ends; /* their bytes count from this rank's first */
    Store *store;
    const char *name;
} Coded;

struct FrameCoder {
    const ShotTarget *target;
    const Catalogue *catalogue;
    int exponent, finest; /* of the grid of positions, and of the finest that cloth may get */
    int *mesh_exponents;  /* of the grid that cloth starts from */
    PartShares garments, bodies;
    Predictors *predictors; /* for each mesh, once they have been needed */
    GapSearch gaps;
    uint8_t *active; /* of this rank's garments, or NULL */
    BlockCoder *blocks;
    ARRAY(Coded) held;
};

/* On a grid near to the size of the triangles, every vertex would have hundreds of others within reach. */
static int coarsest_for(const ShotMesh *mesh, double unit) {
    double sides = 0;
    ARRAY_EACH (triangle, mesh->triangles)
        sides += vec_distance(mesh->points.items[triangle->corner[0]], mesh->points.items[triangle->corner[1]]);
    return sides > 0 ? ilogb(sides / unit / (double)mesh->triangles.count / CELLS_A_SIDE) : INT_MAX;
}

FrameCoder *frame_coder_create(const ShotTarget *target, const Catalogue *catalogue) {
    double metres = units_in_metres(target->units);
    int64_t meshes = catalogue->meshes.count;
    FrameCoder *coder = NEW(FrameCoder, 1);
    *coder = (FrameCoder){target,
                          catalogue,
                          ilogb(target->output.tolerance / metres / HALF_DIAGONAL),
                          FINEST_EXPONENT + ilogb(1 / metres),
                          NEW(int, meshes),
                          part_shares_create(target->ranks, catalogue, &catalogue->garments),
                          part_shares_create(target->ranks, catalogue, &catalogue->bodies),
                          NEW(Predictors, meshes),
                          {target->ranks, catalogue, &coder->garments, NEW(double, meshes), NEW(Bvh, meshes)},
                          .blocks = block_coder_create()};
    for (int64_t mesh = 0; mesh < meshes; mesh++) {
        int coarsest = coarsest_for(&catalogue->meshes.items[mesh], target->unit);
        coder->mesh_exponents[mesh] = MIN(coder->exponent, MAX(coarsest, coder->finest));
        coder->gaps.reaches[mesh] = ldexp(HALF_DIAGONAL, coder->mesh_exponents[mesh]) / SAFE_SHARE;
    }
    return coder;
}

void frame_coder_destroy(FrameCoder *coder) {
    if (!coder) return;
    for (int64_t mesh = 0; mesh < coder->catalogue->meshes.count; mesh++) {
        free(coder->predictors[mesh].rows);
        bvh_free(&coder->gaps.trees[mesh]);
    }
    free(coder->predictors);
    free(coder->mesh_exponents);
    free(coder->gaps.reaches);
    free(coder->gaps.trees);
    free(coder->active);
    ARRAY_FREE(coder->held);
    part_shares_free(&coder->garments);
    part_shares_free(&coder->bodies);
    block_coder_destroy(coder->blocks);
    free(coder);
}

static const Predictors *predictors_of(FrameCoder *coder, int64_t index) {
    const ShotMesh *mesh = &coder->catalogue->meshes.items[index];
    if (!coder->predictors[index].rows) coder->predictors[index] = predictors_create(&mesh->points, &mesh->triangles);
    return &coder->predictors[index];
}

void frame_coder_write_constants(FrameCoder *coder, Store *store) {
    const Ranks *ranks = coder->target->ranks;
    store_put_number(store, "tolerance", coder->target->output.tolerance / units_in_metres(coder->target->units));
    if (!coder->catalogue->meshes.count) return;
    Rows meshes = rows_share(coder->catalogue->meshes.count, ranks_self(ranks), ranks_count(ranks));
    Bytes rows = {0};
    for (int64_t mesh = meshes.first; mesh < meshes.first + meshes.count; mesh++) {
        const Predictors *predictors = predictors_of(coder, mesh);
        bytes_append(&rows, predictors->rows, (size_t)predictors->count * sizeof(Predictor));
    }
    store_order(store, rows_by_rank(rows.count / (int64_t)sizeof(Predictor)));
    store_write(store, "meshes/predictors", STORE_INT32, PREDICTOR_COLUMNS, rows.items);
    ARRAY_FREE(rows);
}

const int64_t *frame_coder_garment_borders(const FrameCoder *coder) { return coder->garments.first_row; }

void frame_coder_set_active(FrameCoder *coder, const Order *order, const uint8_t *active) {
    Ranks *ranks = coder->target->ranks;
    free(coder->active);
    coder->active = slabs_move(ranks, order, coder->garments.first_part, order_slab(ranks, order, active, 1), 1);
}

/* Fills in how many times each vertex's grid must be halved for rounding to make no crossing. While that is so for
 * many, the whole garment's is halved instead. */
static Rounding round_garment(const FrameCoder *coder, int32_t mesh, const double *clearance, int64_t count,
                              uint8_t *levels) {
    Rounding rounding = {coder->mesh_exponents[mesh], MAX(coder->mesh_exponents[mesh] - coder->finest, 0), levels};
    int64_t with_level[UINT8_MAX] = {0}, refined = count;
    for (int64_t i = 0; i < count; i++) {
        levels[i] = 0;
        for (double needed = coder->gaps.reaches[mesh]; clearance[i] < needed && levels[i] < rounding.fine_bits;
             levels[i]++)
            needed /= 2;
        with_level[levels[i]]++;
    }
    int best = 0;
    for (int64_t halved = 0, least = INT64_MAX; halved <= rounding.fine_bits; halved++) {
        refined -= with_level[halved];
        int64_t cost = halved * count + REFINEMENT_COST * refined;
        if (cost < least) least = cost, best = (int)halved;
    }
    for (int64_t i = 0; i < count; i++) levels[i] = (uint8_t)MAX(levels[i] - best, 0);
    return (Rounding){rounding.exponent - best, rounding.fine_bits - best, levels};
}

static int exponent_of(const FrameCoder *coder, const DatasetInfo *info) {
    if (info->meaning == MEANS_NUMBER) return info->given.type < STORE_FLOAT ? 0 : ilogb(info->grid);
    return coder->exponent + (info->meaning == MEANS_VELOCITY ? VELOCITY_BITS
                              : info->meaning == MEANS_LENGTH ? LENGTH_BITS
                                                              : 0);
}

static Coded code_parts(FrameCoder *coder, const PartShares *parts, const DatasetInfo *info, const Order *order,
                        void *rows) {
    size_t size = row_size(info->given);
    rows = slabs_move(coder->target->ranks, order, parts->first_row, rows, size);
    double *clearance = info == &DATASETS[DATA_CLOTH_POSITION] ? gaps_measure(&coder->gaps, rows, coder->active) : NULL;
    Bytes levels = {0};
    Coded coded = {0};
    for (int64_t part = 0; part < parts->own.count; part++) {
        int64_t offset = own_part_rows(parts, part).first, count = own_part_rows(parts, part).count;
        int32_t mesh = parts->meshes.items[part];
        ARRAY_RESIZE(levels, count);
        Rounding rounding = clearance ? round_garment(coder, mesh, clearance + offset, count, levels.items)
                                      : (Rounding){.exponent = exponent_of(coder, info)};
        block_encode(coder->blocks, info->given, (char *)rows + (size_t)offset * size, count,
                     predictors_of(coder, mesh), rounding, &coded.bytes);
        ARRAY_PUSH(coded.ends, (BlockEnd){parts->first_vertex.items[part + 1], coded.bytes.count});
    }
    ARRAY_FREE(levels);
    free(clearance);
    free(rows);
    return coded;
}

static Coded code_rows(FrameCoder *coder, const DatasetInfo *info, const Order *order, void *rows) {
    Ranks *ranks = coder->target->ranks;
    int64_t blocks = (order->total + BLOCK_ROWS - 1) / BLOCK_ROWS, *firsts = NEW(int64_t, ranks_count(ranks) + 1);
    for (int rank = 0; rank <= ranks_count(ranks); rank++)
        firsts[rank] = MIN((blocks * rank + ranks_count(ranks) - 1) / ranks_count(ranks) * BLOCK_ROWS, order->total);
    size_t size = row_size(info->given);
    rows = slabs_move(ranks, order, firsts, rows, size);
    Coded coded = {0};
    const int64_t *own = firsts + ranks_self(ranks);
    for (int64_t first = own[0]; first < own[1]; first += BLOCK_ROWS) {
        int64_t count = MIN(BLOCK_ROWS, own[1] - first);
        block_encode(coder->blocks, info->given, (char *)rows + (size_t)(first - own[0]) * size, count, NULL,
                     (Rounding){.exponent = exponent_of(coder, info)}, &coded.bytes);
        ARRAY_PUSH(coded.ends, (BlockEnd){first + count, coded.bytes.count});
    }
    free(rows);
    free(firsts);
    return coded;
}

void frame_coder_add(FrameCoder *coder, Store *store, const DatasetInfo *info, const Order *order, void *slab) {
    double unit = info->meaning == MEANS_NUMBER ? 1 : coder->target->unit;
    for (int64_t i = 0; unit != 1 && i < order->slab.count * info->given.columns; i++) ((double *)slab)[i] /= unit;
    Blocking blocking = dataset_blocking(info);
    Coded coded = blocking == BY_ROWS ? code_rows(coder, info, order, slab)
                                      : code_parts(coder, blocking == BY_GARMENT ? &coder->garments : &coder->bodies,
                                                   info, order, slab);
    coded.store = store;
    coded.name = info->name;
    ARRAY_PUSH(coder->held, coded);
}

static void write_part(const Coded *coded, const char *suffix, RowShape shape, Rows slab, int64_t total, void *rows) {
    char *name = memory_format("%s%s", coded->name, suffix);
    store_write_slab(coded->store, name, shape, slab, total, rows);
    free(name);
}

void frame_coder_flush(FrameCoder *coder) {
    int count = 2 * (int)coder->held.count;
    if (!count) return;
    int64_t *own = NEW(int64_t, 3L * count), *first = own + count, *total = first + count;
    for (int i = 0; i < count; i += 2) {
        own[i] = coder->held.items[i / 2].bytes.count;
        own[i + 1] = coder->held.items[i / 2].ends.count;
    }
    ranks_sum_up(coder->target->ranks, own, count, first, total);
    for (int i = 0; i < count; i += 2) {
        const Coded *coded = &coder->held.items[i / 2];
        ARRAY_EACH (end, coded->ends) end->byte += first[i];
        write_part(coded, CODED_SUFFIX, (RowShape){STORE_UINT8, 1}, (Rows){first[i], own[i]}, total[i],
                   coded->bytes.items);
        write_part(coded, BLOCKS_SUFFIX, (RowShape){STORE_INT64, 2}, (Rows){first[i + 1], own[i + 1]}, total[i + 1],
                   coded->ends.items);
    }
    coder->held.count = 0;
    free(own);
}
