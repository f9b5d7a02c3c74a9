/* The search for the faces that the skin's rays may hit in the next few steps, if both go on as they do. Batches of
 * samples are culled against the patch and then each block, always as whole batches, so that the instruction set
 * changes no pair. */
#include "cloth/solids/skin_rays_wide.h"

/* They will not quite go on so. That matters where a face rests on skin that its corners do not feel, such as a heel.
 * So a ray may miss by its width more for each so many metres of room that it lacks, up to so many widths. */
#define LEEWAY_ROOM 0.004f
#define MOST_LEEWAY 2.5f

enum { NEAR_CENTRE = 0, NEAR_MOTION = 3, NEAR_RADIUS = 6, NEAR_BATCH, NEAR_COLUMNS };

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
            lanes_store(&posed->batches.items[i].point, at, rays.point);
            lanes_store(&posed->batches.items[i].normal, at, rays.normal);
            lanes_store(&posed->batches.items[i].motion, at, rays.motion);
        }
    if (posed->balls.count) posed->balls.items[posed->balls.count - 1] = (SampleBalls){0};
    for (int32_t i = 0; i < posed->batches.count; i++) {
        const SampleBatch *batch = &posed->batches.items[i];
        Wide furthest = wide_zero();
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide3 now = wide3_sub(lanes_load(&batch->point, at), lane_all(&batch->point, 0));
            Wide3 then = wide3_along(now, wide3_sub(lanes_load(&batch->motion, at), lane_all(&batch->motion, 0)),
                                     wide_all(steps));
            furthest = wide_max(wide_max(wide3_dot(now, now), wide3_dot(then, then)), furthest);
        }
        SampleBalls *balls = &posed->balls.items[i / BATCH];
        copy_first(&balls->centre, i % BATCH, &batch->point);
        copy_first(&balls->motion, i % BATCH, &batch->motion);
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

/* In the frame that drifts with the agent. */
typedef struct {
    Wide3 low, high, move;
} MovingBox;

WIDE_INLINE Wide3 row_all(Row row) { return (Wide3){wide_all(row.x), wide_all(row.y), wide_all(row.z)}; }

WIDE_INLINE MovingBox moving_box(const Search *search, const FaceBounds *bounds) {
    return (MovingBox){wide3_add(row_all(bounds->low), row_all(search->shift)),
                       wide3_add(row_all(bounds->high), row_all(search->shift)),
                       wide3_sub(row_all(bounds->move), row_all(search->drift))};
}

/* Whether the box of each point's path, as seen from the moving box, comes within `range` of it. */
WIDE_INLINE WideMask comes_near(const Search *search, const MovingBox *box, Wide3 point, Wide3 motion, Wide range) {
    Wide3 then = wide3_along(point, wide3_sub(motion, box->move), wide_all(search->steps));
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
        Wide3 centre = lanes_load(&balls->centre, first % BATCH), motion = lanes_load(&balls->motion, first % BATCH);
        Wide radius = wide_load(balls->radius + first % BATCH) + search->reach;
        WideMask kept =
            mask_and(comes_near(search, &box, centre, motion, radius), mask_first(samples->batches.count - first));
        if (!mask_any(kept)) continue;
        const Wide cells[NEAR_COLUMNS] = {
            centre.x, centre.y, centre.z, motion.x,
            motion.y, motion.z, radius,   wide_of_bits(wide_int_all(first) + wide_int_lanes())};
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

/* Fills in `tried`, and returns how many. */
static int64_t list_samples_near_block(const Search *search, int32_t block) {
    const PosedSamples *samples = search->samples;
    const Columns *near = &samples->near;
    MovingBox box = moving_box(search, &search->query->block_bounds[block]);
    int32_t *next = samples->tried.items;
    for (int64_t line = 0; line < near->count; line += WIDE_LANES) {
        WideMask reach =
            comes_near(search, &box, near_cells(near, NEAR_CENTRE, line), near_cells(near, NEAR_MOTION, line),
                       wide_load(columns_float(near, NEAR_RADIUS, line)));
        EACH_BIT (lane, mask_bits(mask_and(reach, mask_first(near->count - line)))) {
            int32_t index = *columns_int(near, NEAR_BATCH, line + lane);
            const SampleBatch *batch = &samples->batches.items[index];
            for (int at = 0; at < BATCH; at += WIDE_LANES) {
                WideMask kept = comes_near(search, &box, lanes_load(&batch->point, at), lanes_load(&batch->motion, at),
                                           wide_all(search->reach));
                wide_int_store(next, wide_int_compress(kept, wide_int_all(index * BATCH + at) + wide_int_lanes()));
                next += mask_count(kept);
            }
        }
    }
    while (next > samples->tried.items && next[-1] >= search->skin->body->samples.count) next--;
    return next - samples->tried.items;
}

/* Triangles as the search sees them. Each Wide3 of numbers holds something along their normal, u and v. */
typedef struct {
    Targets targets;
    Wide3 corner, move;
    Wide3 needed_under; /* the height over the skin at the first corner, and how that grows with u and v */
    Wide least_needed, most_needed;
    WideMask yields;
} SearchedFaces;

WIDE_INLINE Wide3 along_axes(const Targets *targets, Wide3 a) {
    return (Wide3){wide3_dot(targets->normal, a), wide3_dot(targets->across_u, a), wide3_dot(targets->across_v, a)};
}

WIDE_INLINE SearchedFaces searched_faces(const Search *search, const FeatureBlock *block, int at) {
    const MovingSkin *skin = search->skin;
    Wide3 corners[3], moves = wide3_zero();
    Wide needed[3], most_kept = wide_zero(), yields = wide_zero();
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        WideRow move = CORNER_ROWS(search->query, move, block->corner[k] + at);
        WideRow traits = CORNER_ROWS(search->query, skin_gap, block->corner[k] + at);
        corners[k] = wide3_add(corner_starts(search->query, block->corner[k] + at), row_all(search->shift));
        moves = wide3_add(moves, wide3_of(move));
        Wide kept = face_gap(skin, search->cover ? traits.x : wide_all(skin->offset + search->query->thickness));
        needed[k] = kept + bounded_room(skin, wide_max(move.w, traits.w)) + SPARE_ROOM * skin->scale;
        most_kept = wide_max(most_kept, kept);
        yields += traits.z;
    }
    Targets targets = targets_of(skin, corners);
    return (SearchedFaces){
        targets,
        along_axes(&targets, corners[0]),
        along_axes(&targets, wide3_sub(wide3_scale(moves, wide_all(1.0f / 3)), row_all(search->drift))),
        {needed[0], needed[1] - needed[0], needed[2] - needed[0]},
        wide_min(needed[0], wide_min(needed[1], needed[2])),
        most_kept + FACE_MARGIN * skin->scale,
        wide_less(wide_zero(), yields)};
}

/* The height of the faces over a sample, and the u and v of its hit, from the way between them along the axes. */
WIDE_INLINE Wide3 hit_of(Wide3 way, Wide3 ray, Wide per_facing) {
    Wide height = way.x * per_facing;
    return (Wide3){height, wide_fma(ray.y, height, -way.y), wide_fma(ray.z, height, -way.z)};
}

WIDE_INLINE Wide room_to_spare(const SearchedFaces *faces, Wide3 hit) {
    Wide needed = wide_fma(faces->needed_under.z, hit.z, wide_fma(faces->needed_under.y, hit.y, faces->needed_under.x));
    return hit.x - wide_clamp(needed, faces->least_needed, faces->most_needed);
}

WIDE_INLINE WideMask may_hit(const Search *search, const SearchedFaces *faces, const SampleBatch *batch, int lane) {
    Wide3 ray = along_axes(&faces->targets, lane_all(&batch->normal, lane));
    Wide3 way = wide3_sub(faces->corner, along_axes(&faces->targets, lane_all(&batch->point, lane)));
    Wide3 opening = wide3_sub(faces->move, along_axes(&faces->targets, lane_all(&batch->motion, lane)));
    Wide per_facing = 1 / ray.x;
    Wide3 now = hit_of(way, ray, per_facing);
    Wide3 then = hit_of(wide3_along(way, opening, wide_all(search->steps)), ray, per_facing),
          most = wide3_max(now, then);
    Wide spare = wide_min(room_to_spare(faces, now), room_to_spare(faces, then));
    Wide leeway = wide_min(wide_fma(spare, wide_all(-1 / (LEEWAY_ROOM * search->skin->scale)), wide_all(1)),
                           wide_all(MOST_LEEWAY));
    Wide3 weights = {1 - wide_min(now.y + now.z, then.y + then.z), most.y, most.z};
    WideMask met =
        mask_and(is_inside(wide3_scale(faces->targets.least, leeway), weights), wide_less(spare, wide_zero()));
    met = mask_and(met, wide_less(wide_all(LEAST_FACING), wide_abs(ray.x)));
    return mask_and(met, wide_less(wide_all(-DEEPEST_UNDER * search->skin->scale), most.x));
}

/* Fills in `hits`, and returns how many. */
static int64_t cast_at_block(const Search *shared, int32_t block, int64_t tried_count) {
    const Search search = *shared;
    const SampleBatch *batches = search.samples->batches.items;
    const int32_t *tried = search.samples->tried.items;
    int32_t *next = search.samples->hits.items;
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        const SearchedFaces faces = searched_faces(&search, &search.query->blocks[block], at);
        WideMask used = mask_and(faces.yields, mask_from_bits((unsigned)search.query->used_lanes[block] >> at));
        if (!mask_any(used)) continue;
        for (int64_t i = 0; i < tried_count; i++) {
            uint32_t sample = (uint32_t)tried[i];
            WideMask met = mask_and(used, may_hit(&search, &faces, &batches[sample / BATCH], sample % BATCH));
            wide_int_store(next, wide_int_compress(met, wide_int_all(tried[i] * BATCH + at) + wide_int_lanes()));
            next += mask_count(met);
        }
    }
    return next - search.samples->hits.items;
}

static void add_pairs(const Search *search, const FeatureBlock *block, int64_t count, SkinPairs *pairs) {
    ARRAY_RESIZE(*pairs, pairs->count + count);
    SkinPair *added = pairs->items + pairs->count - count;
    for (int64_t i = 0; i < count; i++) {
        uint32_t hit = (uint32_t)search->samples->hits.items[i], lane = hit % BATCH;
        SkinSample sample = search->skin->body->samples.items[hit / BATCH];
        added[i] = (SkinPair){{block->corner[0][lane], block->corner[1][lane], block->corner[2][lane]},
                              search->cover ? search->cover[sample.site] : 0,
                              sample};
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
    ARRAY_RENEW(samples->tried, (samples->near.count + 1) * BATCH);
    for (int32_t block = 0; samples->near.count && block < query->block_count; block++) {
        int64_t tried = list_samples_near_block(&search, block);
        if (!tried) continue;
        ARRAY_RENEW(samples->hits, (tried + 1) * BATCH);
        int64_t hits = cast_at_block(&search, block, tried);
        if (hits) add_pairs(&search, &query->blocks[block], hits, pairs);
    }
}
