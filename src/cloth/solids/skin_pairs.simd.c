/* The search for the faces that the skin's rays may hit in the next few steps, if both go on as they do. Batches of
 * samples are culled against the patch and then each block, always as whole batches, so that the instruction set
 * changes no pair. */
#include "cloth/solids/skin_rays_wide.h"

/* They will not quite go on so. That matters where a face rests on skin that its corners do not feel, such as a heel.
 * So a ray may miss by its width more for each so many metres of room that it lacks, up to so many widths. */
#define LEEWAY_ROOM 0.004f
#define MOST_LEEWAY 2.5f

enum { NEAR_CENTRE = 0, NEAR_LAST = 3, NEAR_RADIUS = 6, NEAR_BATCH, NEAR_COLUMNS };

WIDE_INLINE Wide3 lane_all(const Lanes3 *lanes, int lane) {
    return (Wide3){wide_all(lanes->x[lane]), wide_all(lanes->y[lane]), wide_all(lanes->z[lane])};
}

WIDE_INLINE void copy_first(Lanes3 *to, int lane, const Lanes3 *from) {
    to->x[lane] = from->x[0];
    to->y[lane] = from->y[0];
    to->z[lane] = from->z[0];
}

void WIDE_NAME(skin_pose_samples)(const MovingSkin *shared, PosedSamples *posed, float steps) {
    const MovingSkin skin = *shared;
    for (int32_t i = 0; i < posed->batches.count; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Rays rays = rays_of(&skin, wide_load_rows(skin.body->samples.items + (ptrdiff_t)i * BATCH + at));
            rays.point = wide3_along(rays.point, rays.normal, wide_all(LEAST_FACE_GAP * skin.scale));
            lanes_store(&posed->batches.items[i].point, at, rays.point);
            lanes_store(&posed->batches.items[i].normal, at, rays.normal);
            lanes_store(&posed->batches.items[i].last, at, wide3_along(rays.point, rays.motion, wide_all(steps)));
        }
    if (posed->balls.count) posed->balls.items[posed->balls.count - 1] = (SampleBalls){0};
    for (int32_t i = 0; i < posed->batches.count; i++) {
        const SampleBatch *batch = &posed->batches.items[i];
        Wide furthest = wide_zero();
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide3 now = wide3_sub(lanes_load(&batch->point, at), lane_all(&batch->point, 0));
            Wide3 then = wide3_sub(lanes_load(&batch->last, at), lane_all(&batch->last, 0));
            furthest = wide_max(wide_max(wide3_dot(now, now), wide3_dot(then, then)), furthest);
        }
        SampleBalls *balls = &posed->balls.items[i / BATCH];
        copy_first(&balls->centre, i % BATCH, &batch->point);
        copy_first(&balls->last, i % BATCH, &batch->last);
        balls->radius[i % BATCH] =
            __builtin_sqrtf(greatest_of_lanes((WideRow){furthest, furthest, furthest, furthest}).x);
    }
}

typedef struct {
    const MovingSkin *skin;
    PosedSamples *samples;
    const FaceQuery *query;
    const float *cover;
    Row shift, drift; /* from the query's origin to the skin's, and the motion of that */
    float steps, reach;
} Search;

/* In the frame that drifts with the agent. The move is that until the next search. */
typedef struct {
    Wide3 low, high, move;
} MovingBox;

WIDE_INLINE Wide3 row_all(Row row) { return (Wide3){wide_all(row.x), wide_all(row.y), wide_all(row.z)}; }

WIDE_INLINE MovingBox moving_box(const Search *search, const FaceBounds *bounds) {
    return (MovingBox){wide3_add(row_all(bounds->low), row_all(search->shift)),
                       wide3_add(row_all(bounds->high), row_all(search->shift)),
                       wide3_scale(wide3_sub(row_all(bounds->move), row_all(search->drift)), wide_all(search->steps))};
}

/* Whether the box of each point's path, as seen from the moving box, comes within `range` of it. */
WIDE_INLINE WideMask comes_near(const MovingBox *box, Wide3 point, Wide3 last, Wide range) {
    Wide3 then = wide3_sub(last, box->move);
    Wide3 away = wide3_max(wide3_sub(box->low, wide3_max(point, then)), wide3_sub(wide3_min(point, then), box->high));
    away = wide3_max(away, wide3_zero());
    return wide_less(wide3_dot(away, away), range * range);
}

/* Moves as the first block does, and holds all of them until the next search. */
static FaceBounds patch_bounds(const Search *search) {
    const FaceBounds *blocks = search->query->block_bounds;
    Box box = box_empty();
    for (const FaceBounds *block = blocks; block < blocks + search->query->block_count; block++) {
        Vec3 apart = vec_scale(vec_sub(row_vec(block->move), row_vec(blocks->move)), search->steps);
        box = box_union(box, (Box){vec_add(row_vec(block->low), vec_min(apart, vec_all(0))),
                                   vec_add(row_vec(block->high), vec_max(apart, vec_all(0)))});
    }
    return (FaceBounds){row_of(box.low, 0), row_of(box.high, 0), blocks->move};
}

static void keep_balls_near_patch(const Search *search) {
    PosedSamples *samples = search->samples;
    FaceBounds bounds = patch_bounds(search);
    MovingBox box = moving_box(search, &bounds);
    samples->near.count = 0;
    columns_reserve(&samples->near, NEAR_COLUMNS, samples->batches.count);
    Columns near = samples->near;
    for (int32_t first = 0; first < samples->batches.count; first += WIDE_LANES) {
        const SampleBalls *balls = &samples->balls.items[first / BATCH];
        Wide3 centre = lanes_load(&balls->centre, first % BATCH), last = lanes_load(&balls->last, first % BATCH);
        Wide radius = wide_load(balls->radius + first % BATCH) + search->reach;
        WideMask kept = mask_and(comes_near(&box, centre, last, radius), mask_first(samples->batches.count - first));
        if (!mask_any(kept)) continue;
        const Wide cells[NEAR_COLUMNS] = {
            centre.x, centre.y, centre.z, last.x,
            last.y,   last.z,   radius,   wide_of_bits(wide_int_all(first) + wide_int_lanes())};
#pragma GCC unroll 8
        for (int column = 0; column < NEAR_COLUMNS; column++)
            wide_store(columns_float(&near, column, near.count), wide_compress(kept, cells[column]));
        near.count += mask_count(kept);
    }
    samples->near.count = near.count;
}

WIDE_INLINE Wide3 near_cells(const Columns *near, int column, int64_t line) {
    return (Wide3){wide_load(columns_float(near, column, line)), wide_load(columns_float(near, column + 1, line)),
                   wide_load(columns_float(near, column + 2, line))};
}

/* Fills in `near_block`, and returns how many. */
WIDE_INLINE int64_t list_batches_near_block(const PosedSamples *samples, const MovingBox *box) {
    const Columns near = samples->near;
    int32_t *first = samples->near_block.items, *next = first;
    for (int64_t line = 0; line < near.count; line += WIDE_LANES) {
        WideMask kept = comes_near(box, near_cells(&near, NEAR_CENTRE, line), near_cells(&near, NEAR_LAST, line),
                                   wide_load(columns_float(&near, NEAR_RADIUS, line)));
        kept = mask_and(kept, mask_first(near.count - line));
        wide_int_store(next, wide_int_compress(kept, wide_int_load(columns_int(&near, NEAR_BATCH, line))));
        next += mask_count(kept);
    }
    return next - first;
}

/* Fills in `tried`, and returns how many. */
static int64_t list_samples_near_block(const Search *search, int32_t block) {
    const PosedSamples samples = *search->samples;
    const MovingBox box = moving_box(search, &search->query->block_bounds[block]);
    const Wide reach = wide_all(search->reach);
    int32_t *next = samples.tried.items;
    for (int64_t i = 0, count = list_batches_near_block(&samples, &box); i < count; i++) {
        int32_t index = samples.near_block.items[i];
        const SampleBatch *batch = &samples.batches.items[index];
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            WideMask kept = comes_near(&box, lanes_load(&batch->point, at), lanes_load(&batch->last, at), reach);
            wide_int_store(next, wide_int_compress(kept, wide_int_all(index * BATCH + at) + wide_int_lanes()));
            next += mask_count(kept);
        }
    }
    while (next > samples.tried.items && next[-1] >= search->skin->body->samples.count) next--;
    return next - samples.tried.items;
}

/* Triangles as the search sees them. Each Wide3 of numbers holds something along their normal, u and v. */
typedef struct {
    Targets targets;
    Wide3 origin, last_origin; /* from the first corner to the skin's origin, now and at the next search */
    Wide3 needed_under; /* the height over a sample at the first corner, and half of how that grows with u and v */
    Wide least_needed, most_needed;
    Wide sinking; /* by which the corners come nearer to solids. Their own planes will see to that. */
    WideMask yields;
} SearchedFaces;

WIDE_INLINE Wide3 along_axes(const Targets *targets, Wide3 a, Wide3 more) {
    const Wide3 axes[3] = {targets->normal, targets->across_u, targets->across_v};
    return (Wide3){wide_fma(axes[0].z, a.z, wide_fma(axes[0].y, a.y, wide_fma(axes[0].x, a.x, more.x))),
                   wide_fma(axes[1].z, a.z, wide_fma(axes[1].y, a.y, wide_fma(axes[1].x, a.x, more.y))),
                   wide_fma(axes[2].z, a.z, wide_fma(axes[2].y, a.y, wide_fma(axes[2].x, a.x, more.z)))};
}

WIDE_INLINE SearchedFaces searched_faces(const Search *search, const FeatureBlock *block, int at) {
    const MovingSkin *skin = search->skin;
    const FaceCorner *all = search->query->corners;
    Wide3 corners[3], moves = wide3_zero();
    Wide needed[3], most_kept = wide_all(-INFINITY), sinking = wide_zero(), yields = wide_zero();
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        WideRows both = wide_gather_both(&all->move, &all->skin_gap, read_back(block->corner[k] + at), sizeof *all);
        WideRow move = both.first, traits = both.second;
        corners[k] = wide3_add(corner_starts(search->query, block->corner[k] + at), row_all(search->shift));
        moves = wide3_add(moves, wide3_of(move));
        Wide kept = face_gap(skin, search->cover ? traits.x : wide_all(skin->offset + search->query->thickness)) -
                    LEAST_FACE_GAP * skin->scale;
        Wide first_room = bounded_room(skin, traits.w), last_room = bounded_room(skin, move.w);
        needed[k] = kept + wide_max(first_room, last_room) + SPARE_ROOM * skin->scale;
        sinking += first_room - last_room;
        most_kept = wide_max(most_kept, kept);
        yields += traits.z;
    }
    Targets targets = targets_of(skin, corners);
    Wide3 move = wide3_sub(wide3_scale(moves, wide_all(1.0f / 3)), row_all(search->drift));
    Wide3 origin = wide3_sub(wide3_zero(), corners[0]);
    Wide least = wide_min(needed[0], wide_min(needed[1], needed[2])), most = most_kept + FACE_MARGIN * skin->scale;
    Wide unneeded = wide_max(wide_max(needed[0], wide_max(needed[1], needed[2])) - most, wide_zero());
    return (SearchedFaces){
        targets,
        along_axes(&targets, origin, wide3_zero()),
        along_axes(&targets, wide3_along(origin, move, wide_all(-search->steps)), wide3_zero()),
        {needed[0], 0.5f * (needed[1] - needed[0]), 0.5f * (needed[2] - needed[0])},
        least,
        most,
        wide_max(wide_fma(sinking, wide_all(MIN(search->steps, skin->sure_steps) / 3), -unneeded), wide_zero()),
        wide_less(wide_zero(), yields)};
}

/* Positive where the sample may touch the face. It is lifted to about where the face would rest on it, so its ray hits
 * near its foot on the face, which is far cheaper to find. */
WIDE_INLINE Wide hit_margin(const SearchedFaces *faces, const SampleBatch *batch, int lane, Wide per_leeway_room,
                            Wide deepest) {
    Wide facing = wide3_dot(faces->targets.normal, lane_all(&batch->normal, lane));
    Wide3 now = along_axes(&faces->targets, lane_all(&batch->point, lane), faces->origin);
    Wide3 then = along_axes(&faces->targets, lane_all(&batch->last, lane), faces->last_origin);
    WideInt sign = wide_bits(facing) & 0x80000000U;
    Wide depth = wide_of_bits(wide_bits(now.x) ^ sign),
         last_depth = wide_of_bits(wide_bits(then.x) ^ sign) - faces->sinking;
    Wide needed = wide_fma(faces->needed_under.z, now.z + then.z,
                           wide_fma(faces->needed_under.y, now.y + then.y, faces->needed_under.x));
    Wide lacking = wide_clamp(needed, faces->least_needed, faces->most_needed) + wide_max(depth, last_depth);
    Wide leeway = wide_max(wide_fma(lacking, -per_leeway_room, wide_all(-1)), wide_all(-MOST_LEEWAY));
    Wide3 weights = {1 - wide_min(now.y + now.z, then.y + then.z), wide_max(now.y, then.y), wide_max(now.z, then.z)};
    Wide3 inside = wide3_along(weights, faces->targets.least, leeway);
    Wide others = wide_min(wide_min(wide_abs(facing) - LEAST_FACING, deepest - wide_min(depth, last_depth)), lacking);
    return wide_min(wide_min(inside.x, inside.y), wide_min(others, inside.z));
}

/* Fills in `hits`, and returns how many. */
static int64_t cast_at_block(const Search *shared, int32_t block, int64_t tried_count) {
    const Search search = *shared;
    const SampleBatch *batches = search.samples->batches.items;
    const uint32_t *tried = (const uint32_t *)search.samples->tried.items;
    const Wide per_leeway_room = wide_all(1 / (LEEWAY_ROOM * search.skin->scale));
    const Wide deepest = wide_all((DEEPEST_UNDER + LEAST_FACE_GAP) * search.skin->scale);
    int32_t *next = search.samples->hits.items;
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        const SearchedFaces faces = searched_faces(&search, &search.query->blocks[block], at);
        WideMask used = mask_and(faces.yields, mask_from_bits((unsigned)search.query->used_lanes[block] >> at));
        if (!mask_any(used)) continue;
        for (int64_t i = 0; i < tried_count; i++) {
            Wide margin = hit_margin(&faces, &batches[tried[i] / BATCH], tried[i] % BATCH, per_leeway_room, deepest);
            WideMask met = mask_and(used, wide_less(wide_zero(), margin));
            wide_int_store(next, wide_int_compress(met, wide_int_lanes() + (tried[i] * BATCH + (uint32_t)at)));
            next += mask_count(met);
        }
    }
    return next - search.samples->hits.items;
}

static void add_pairs(const Search *search, int32_t index, int64_t count, SkinPairs *pairs) {
    const FeatureBlock *block = &search->query->blocks[index];
    ARRAY_RESIZE(*pairs, pairs->count + count);
    SkinPair *added = pairs->items + pairs->count - count;
    for (int64_t i = 0; i < count; i++) {
        uint32_t hit = (uint32_t)search->samples->hits.items[i], lane = hit % BATCH;
        SkinSample sample = search->skin->body->samples.items[hit / BATCH];
        added[i] = (SkinPair){{block->corner[0][lane], block->corner[1][lane], block->corner[2][lane]},
                              search->cover ? search->cover[sample.site] : 0,
                              sample,
                              index * BATCH + (int32_t)lane};
    }
}

void WIDE_NAME(skin_pair_faces)(const MovingSkin *skin, PosedSamples *samples, const FaceQuery *query, float steps,
                                const float *cover, SkinPairs *pairs) {
    if (!query->block_count) return;
    Search search = {skin,
                     samples,
                     query,
                     cover,
                     row_of(vec_sub(query->origin, skin->origin), 0),
                     row_of(skin->drift, 0),
                     steps,
                     FACE_CLEARANCE * (skin->offset + query->thickness) + FACE_MARGIN * skin->scale};
    keep_balls_near_patch(&search);
    ARRAY_RENEW(samples->near_block, samples->near.count + BATCH);
    ARRAY_RENEW(samples->tried, (samples->near.count + 1) * BATCH);
    for (int32_t block = 0; samples->near.count && block < query->block_count; block++) {
        int64_t tried = list_samples_near_block(&search, block);
        if (!tried) continue;
        ARRAY_RENEW(samples->hits, (tried + 1) * BATCH);
        int64_t hits = cast_at_block(&search, block, tried);
        if (hits) add_pairs(&search, block, hits, pairs);
    }
}
