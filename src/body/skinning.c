#include "body/skinning.h"

static uint32_t packed(double part) { return (uint32_t)(NORMAL_ZERO + rint(NORMAL_ONE * part)); }

Row row_with_normal(Vec3 point, Vec3 normal) {
    uint32_t bits = packed(normal.x) | packed(normal.y) << NORMAL_BITS | packed(normal.z) << 2 * NORMAL_BITS;
    Row row = row_of(point, 0);
    memcpy(&row.w, &bits, sizeof bits);
    return row;
}

static double unpacked(uint32_t bits) { return ((double)(bits & ((1 << NORMAL_BITS) - 1)) - NORMAL_ZERO) / NORMAL_ONE; }

Vec3 row_normal(Row row) {
    uint32_t bits = 0;
    memcpy(&bits, &row.w, sizeof bits);
    return (Vec3){unpacked(bits), unpacked(bits >> NORMAL_BITS), unpacked(bits >> 2 * NORMAL_BITS)};
}

/* The last batch's share of a bone, added if it has none yet. */
static SkinningShare *share_of(Skinning *skinning, int64_t first_share, int32_t bone) {
    for (int64_t s = first_share; s < skinning->shares.count; s++)
        if (skinning->bones.items[s] == bone) return &skinning->shares.items[s];
    ARRAY_PUSH(skinning->bones, bone);
    ARRAY_PUSH(skinning->shares, (SkinningShare){0});
    return &skinning->shares.items[skinning->shares.count - 1];
}

Skinning skinning_create(const Rig *rig, const Vec3 *normals) {
    Skinning skinning = {0};
    for (int64_t first = 0; first < rig->points.count; first += BATCH) {
        SkinningBatch batch;
        int64_t first_share = skinning.shares.count;
        for (int lane = 0; lane < BATCH; lane++) {
            int64_t p = MIN(first + lane, rig->points.count - 1);
            for (int axis = 0; axis < 3; axis++) batch.point[axis][lane] = (float)vec_axis(rig->points.items[p], axis);
            batch.normal[lane] = row_with_normal(vec_all(0), normals[p]).w;
            EACH_INFLUENCE (influence, rig, p)
                share_of(&skinning, first_share, influence->bone)->weight[lane] = influence->weight;
        }
        ARRAY_PUSH(skinning.batches, batch);
        ARRAY_PUSH(skinning.end_shares, (int32_t)skinning.shares.count);
    }
    return skinning;
}

void skinning_free(Skinning *skinning) {
    ARRAY_FREE(skinning->batches);
    ARRAY_FREE(skinning->shares);
    ARRAY_FREE(skinning->bones);
    ARRAY_FREE(skinning->end_shares);
}
