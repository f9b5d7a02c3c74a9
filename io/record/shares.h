/* Whole garments or bodies dealt out to the ranks in turn, with about as many vertices for each. */
#pragma once

#include "io/record/catalogue.h"

typedef struct {
    int64_t *first_part; /* of each rank, and last the total */
    int64_t *first_row;  /* likewise */
    Rows own;            /* this rank's parts */
    Indices meshes;      /* of those */
    Ids first_vertex;    /* of those, and last their end */
} PartShares;

PartShares part_shares_create(const Ranks *ranks, const Catalogue *catalogue, const PartList *parts);
void part_shares_free(PartShares *shares);

/* Of one of this rank's parts, counting from its first, among this rank's rows. */
static inline Rows own_part_rows(const PartShares *shares, int64_t part) {
    const int64_t *first = shares->first_vertex.items;
    return (Rows){first[part] - first[0], first[part + 1] - first[part]};
}
