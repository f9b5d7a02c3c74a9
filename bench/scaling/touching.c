#include "touching.h"

#include "step/cloth/balance.h"
#include "step/cloth/probe.h"

#include <stdio.h>

void print_touching(Cloth *cloth, int64_t frame) {
    Ranks *ranks = cloth->world->ranks;
    Staging staging = cloth_staging(cloth, frame);
    plan_predict_bounds(cloth, cloth->simulated, 0);
    PlanRequest request = {cloth_meeting(cloth, &staging), .level = ANY_LEVEL};
    GarmentPairs pairs = probe_garments(cloth, request, PROBE_AT_START, NULL);
    gather_garment_pairs(ranks, &pairs);
    if (ranks_self(ranks) != 0) return;
    Nodes outfits = {0};
    NodeLinks links = {0};
    EACH_OUTFIT (outfit, cloth->instances) ARRAY_PUSH(outfits, (Node){outfit.items->id, .weight = 1});
    ARRAY_EACH (pair, pairs)
        ARRAY_PUSH(links, (NodeLink){cloth_instance(cloth, pair->garment)->outfit,
                                     cloth_instance(cloth, pair->other)->outfit});
    Ranks *alone = ranks_open(NULL);
    Components chains = components_find(alone, outfits, links);
    double touching = 0, longest = 0;
    ARRAY_EACH (chain, chains.all) {
        touching += chain->weight > 1 ? chain->weight : 0;
        longest = MAX(longest, chain->weight);
    }
    printf("  %.0f of %ld agents touch another, in chains of up to %.0f; %ld pairs pass through each other\n", touching,
           outfits.count, longest, cloth->overlaps.count);
    components_free(&chains);
    ranks_close(alone);
    ARRAY_FREE(outfits);
    ARRAY_FREE(links);
    ARRAY_FREE(pairs);
}
