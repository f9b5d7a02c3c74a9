/* The blocks of memory that a record points to, listed so that they can be freed or moved together. */
#pragma once

#include "core/memory.h"

typedef struct {
    void *pointer_at; /* the address of the record's member */
    size_t bytes;
} Table;

enum { MOST_TABLES = 24 };

/* The list ends at the first that is zeroed. */
typedef struct {
    Table items[MOST_TABLES + 1];
} Tables;

#define TABLE(member, count) ((Table){(void *)&(member), (size_t)(count) * sizeof *(member)})
#define EACH_TABLE(table, tables) for (const Table *table = (tables).items; table->pointer_at; table++)

static inline void *table_block(const Table *table) {
    void *block;
    memcpy((void *)&block, table->pointer_at, sizeof block);
    return block;
}

static inline void table_set_block(const Table *table, void *block) {
    memcpy(table->pointer_at, (void *)&block, sizeof block);
}

static inline void tables_free(Tables tables) {
    EACH_TABLE (table, tables) free(table_block(table));
}
