/* How many passes a frame needs. */
#include "step/grains/inside.h"

/* The mean overlap of calm contacts, as a share of their distance, that asks for more passes once it has lasted. */
static const double MOST_OVERLAP = 0.008;
enum { STRAINED_FRAMES = 8, MOST_PASS_GROWTH = 5 };

static void add_overlaps(const Company *company, const PairList *list, Overlaps *sums) {
    float slow = (float)(family_speed(company->family) / 4);
    for (int64_t i = 0; i < list->count; i++) {
        const PairBatch *batch = &list->batches.items[i / BATCH];
        int32_t holder = row_at_offset(batch->a[i % BATCH]), other = row_at_offset(batch->b[i % BATCH]);
        if (batch->grip.eased[i % BATCH] != 0 || holder >= company->owned) continue;
        BeadMotion u = company->motions[holder], v = company->motions[other];
        if (fabsf(u.x - v.x) + fabsf(u.y - v.y) + fabsf(u.z - v.z) > slow) continue;
        const BeadPlace *a = &company->places[holder], *b = &company->places[other];
        Vec3 apart = {(int32_t)(a->x - b->x), (int32_t)(a->y - b->y), (int32_t)(a->z - b->z)};
        sums->count++;
        sums->millionths += (int64_t)(1e6 * (1 - vec_length(apart) / (a->radius + b->radius)));
    }
}

Overlaps overlaps_of(const Company *company, const Contacts *contacts) {
    Overlaps sums = {0};
    add_overlaps(company, &contacts->inner, &sums);
    add_overlaps(company, &contacts->border, &sums);
    return sums;
}

/* Grips hold changes of velocity in one pass, and an overlap as a speed. */
static void set_passes(Swarm *swarm, int32_t passes, Slice slice) {
    float shorter = (float)slice_steps(slice, swarm->effort.passes) / (float)slice_steps(slice, passes);
    ARRAY_EACH (grip, swarm->set.grips.rows)
        *grip = (Row){grip->x * shorter, grip->y * shorter, grip->z * shorter, grip->w / shorter};
    swarm->effort.passes = passes;
}

void swarm_adapt(Swarm *swarm, Slice slice, Overlaps overlaps) {
    double overlap = overlaps.count ? 1e-6 * (double)overlaps.millionths / (double)overlaps.count : 0;
    Effort *effort = &swarm->effort;
    effort->strained_frames = overlap > MOST_OVERLAP ? effort->strained_frames + 1 : 0;
    if (effort->strained_frames < STRAINED_FRAMES) return;
    double wanted = ceil(effort->passes * MIN(sqrt(overlap / MOST_OVERLAP) + 0.01, 1.08));
    set_passes(swarm, (int32_t)MIN(wanted, MOST_PASS_GROWTH * swarm->family->passes), slice);
}
