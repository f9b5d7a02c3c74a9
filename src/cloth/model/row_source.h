/* How the parts of a local partition find the rows of their vertices. */
#pragma once

#include "cloth/model/model.h"

/* `row_for` adds a ghost for a slot that has no row. */
typedef struct {
    int32_t (*row_for)(void *context, int32_t slot);
    void *context;
    int32_t spare_row;
} RowSource;

static inline int32_t offset_of_slot(RowSource rows, int32_t slot) {
    return offset_of_row(rows.row_for(rows.context, slot));
}
