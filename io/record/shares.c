#include "io/record/shares.h"

/* A part goes to the rank in whose even share of the vertices its middle lies. */
PartShares part_shares_create(const Ranks *ranks, const Catalogue *catalogue, const PartList *parts) {
    int64_t rank_count = ranks_count(ranks), self = ranks_self(ranks), total = 0, part = 0, vertex = 0;
    PartShares shares = {NEW(int64_t, rank_count + 1), .first_row = NEW(int64_t, rank_count + 1)};
    for (int64_t i = 0; i < parts->count; i++) total += listed_mesh(catalogue, parts, i)->points.count;
    for (int64_t rank = 0; rank < rank_count; rank++) {
        if (rank == self) ARRAY_PUSH(shares.first_vertex, vertex);
        for (int64_t border = total * (rank + 1) / rank_count; part < parts->count; part++) {
            const ShotMesh *mesh = listed_mesh(catalogue, parts, part);
            if (2 * vertex + mesh->points.count > 2 * border) break;
            vertex += mesh->points.count;
            if (rank != self) continue;
            ARRAY_PUSH(shares.meshes, (int32_t)(mesh - catalogue->meshes.items));
            ARRAY_PUSH(shares.first_vertex, vertex);
        }
        shares.first_part[rank + 1] = part;
        shares.first_row[rank + 1] = vertex;
    }
    shares.own = (Rows){shares.first_part[self], shares.meshes.count};
    return shares;
}

void part_shares_free(PartShares *shares) {
    free(shares->first_part);
    free(shares->first_row);
    ARRAY_FREE(shares->meshes);
    ARRAY_FREE(shares->first_vertex);
}
