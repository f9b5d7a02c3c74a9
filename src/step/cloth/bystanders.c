#include "step/cloth/bystanders.h"

#include "core/row_order.h"

void bystanders_prepare(const World *world, Nearby *nearby, Span time) {
    nearby_prepare(nearby, time.from, time.to);
    int64_t count = world->scene->agents.count;
    if (!count || !nearby_wants_cells(nearby)) return;
    Rows share = rows_share(count, ranks_self(world->ranks), ranks_count(world->ranks));
    NearbyCell *own = NEW(NearbyCell, share.count);
    for (int64_t i = 0; i < share.count; i++) own[i] = nearby_cell_of(nearby, (int32_t)(share.first + i));
    NearbyCell *all = ranks_gather_all(world->ranks, own, share.count, sizeof *own, &count);
    nearby_take_cells(nearby, all);
    free(all);
    free(own);
}
