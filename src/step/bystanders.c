#include "step/bystanders.h"

#include "body/filing.h"

void bystanders_prepare(const World *world, Span time) {
    int64_t count = world->scene->agents.count;
    Span window = filing_window(world->scene, time);
    if (!count || !filing_wants_cells(world->cast, window)) return;
    Rows share = rows_share(count, ranks_self(world->ranks), ranks_count(world->ranks));
    FilingCell *own = NEW(FilingCell, share.count);
    filing_find_cells(world->cast, window, share, own);
    FilingCell *all = ranks_gather_all(world->ranks, own, share.count, sizeof *own, &count);
    filing_take_cells(world->cast, window, all);
    free(all);
    free(own);
}
