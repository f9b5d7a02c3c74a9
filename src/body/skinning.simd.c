#include "body/normals_wide.h"

/* Batches between the one that is skinned and the one that is asked for. */
enum { AHEAD = 6 };

typedef struct {
    Wide3 x, y, z, origin;
} Blend;

WIDE_INLINE Wide3 add_column(Wide3 sum, const float *column, Wide weight) {
    return wide3_along(sum, (Wide3){wide_all(column[0]), wide_all(column[1]), wide_all(column[2])}, weight);
}

WIDE_INLINE Blend blend_bones(const Skinning *skinning, int32_t first, int32_t end, const BoneMatrix *bones, int lane) {
    const Wide3 zero = {wide_zero(), wide_zero(), wide_zero()};
    Blend blend = {zero, zero, zero, zero};
    for (int32_t share = first; share < end; share++) {
        const BoneMatrix *bone = &bones[skinning->bones.items[share]];
        Wide weight = wide_load(skinning->shares.items[share].weight + lane);
        blend.x = add_column(blend.x, bone->column[0], weight);
        blend.y = add_column(blend.y, bone->column[1], weight);
        blend.z = add_column(blend.z, bone->column[2], weight);
        blend.origin = add_column(blend.origin, bone->column[3], weight);
    }
    return blend;
}

WIDE_INLINE Wide3 blended(const Blend *blend, Wide3 vector) {
    return wide3_along(wide3_along(wide3_scale(blend->x, vector.x), blend->y, vector.y), blend->z, vector.z);
}

void WIDE_NAME(skinning_apply)(const Skinning *shared, const BoneMatrix *bones, Row *rows) {
    const Skinning skinning = *shared;
    int32_t first = 0;
    for (int64_t i = 0; i < skinning.batches.count; first = skinning.end_shares.items[i++]) {
        const SkinningBatch *batch = &skinning.batches.items[i];
        if (i + AHEAD < skinning.batches.count) {
            wide_fetch((const char *)(batch + AHEAD), sizeof *batch);
            wide_fetch((const char *)(rows + (i + AHEAD) * BATCH), BATCH * sizeof *rows);
        }
        for (int lane = 0; lane < BATCH; lane += WIDE_LANES) {
            Blend blend = blend_bones(&skinning, first, skinning.end_shares.items[i], bones, lane);
            Wide3 point = {wide_load(batch->point[0] + lane), wide_load(batch->point[1] + lane),
                           wide_load(batch->point[2] + lane)};
            Wide3 normal = blended(&blend, unpacked_normal(wide_load(batch->normal + lane)));
            wide_store_rows(rows + i * BATCH + lane,
                            wide3_row(wide3_add(blended(&blend, point), blend.origin), packed_normal(normal)));
        }
    }
}
