/* Shuffling the rows that ranks hold into slabs: consecutive rows on each rank, which follow in rank order. */
#pragma once

#include "core/row_order.h"
#include "partition/ranks.h"

/* So many consecutive rows go to, or come from, one rank. */
typedef struct {
    int rank;
    int64_t count;
} Transfer;

typedef ARRAY(Transfer) Transfers;

typedef struct {
    int64_t given, total; /* this rank's rows, and all */
    Rows slab;
    int32_t *sorted_rows; /* the given rows in the order of the whole; NULL where they are in it already */
    int32_t *places;      /* in the slab, of the rows as they arrive; NULL where no row changes rank */
    Transfers sent, received;
    const int64_t *borders; /* the RowOrder's */
} Order;

/* Collective. */
Order order_create(Ranks *ranks, RowOrder rows);
void order_free(Order *order);

static inline int64_t order_sorted_row(const Order *order, int64_t i) {
    return order->sorted_rows ? order->sorted_rows[i] : i;
}

/* Collective. This rank's slab, in a new block, from its rows as it holds them. */
void *order_slab(Ranks *ranks, const Order *order, const void *rows, size_t size);
/* Collective. The same from rows that order_sorted_row has arranged. It frees `sorted` or returns it. */
void *order_exchange(Ranks *ranks, const Order *order, void *sorted, size_t size);

/* For each row of the slab, the rank that gave it, in a new block. */
int32_t *order_senders(const Ranks *ranks, const Order *order);

/* Collective. Moves the borders between slabs, so that rank r gets the rows from firsts[r] up to firsts[r + 1]. It
 * frees `rows`, which are those of the order's slab, or returns them. */
void *slabs_move(Ranks *ranks, const Order *order, const int64_t *firsts, void *rows, size_t size);
