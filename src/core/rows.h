/* Copying rows of one size by a list of their places. */
#pragma once

#include "core/memory.h"

/* Bits of a byte a row, by which a solver asks for ghosts and a halo notes that it brings them. */
enum { ROW_WANTED = 1, ROW_TAKEN = 2 };

/* News of one row of four 32-bit words. */
typedef struct {
    int32_t row;
    uint32_t words[4];
} RowReport;

typedef ARRAY(RowReport) RowReports;

/* to[i] = from[places[i]] */
void rows_gather(void *to, const void *from, const int32_t *places, int64_t count, size_t size);
/* to[places[i]] = from[i] */
void rows_scatter(void *to, const int32_t *places, const void *from, int64_t count, size_t size);
