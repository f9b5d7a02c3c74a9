/* YAML as a tree of nodes that remember where they came from. Aliases and merge keys (`<<`) are resolved. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

enum { YAML_MOST_BYTES = 128 << 20, YAML_MOST_DEPTH = 32, YAML_MOST_VALUES = 5000000 };

typedef enum { NODE_NULL, NODE_TEXT, NODE_LIST, NODE_MAP } NodeKind;

/* An alias shares the items of its anchor, so items are never changed in place. */
typedef struct Node {
    NodeKind kind;
    int32_t line;       /* from 1; 0 where the source has no lines */
    const char *source; /* a file, or an option of the command line */
    int64_t count;      /* of items; a map has two for each entry, its key and then its value */
    union {
        const char *text;
        const struct Node *items;
    };
} Node;

/* Owns the memory of trees. Zeroed, it is empty. */
typedef struct {
    ARRAY(void *) blocks;
    char *spare;
    size_t spare_size;
} NodePool;

Node *pool_nodes(NodePool *pool, int64_t count);
char *pool_text(NodePool *pool, const char *text, size_t length);
void pool_free(NodePool *pool);

/* `source` names the text in errors and must outlive the tree. An empty text gives a null node. */
bool yaml_read(const char *text, size_t size, const char *source, bool has_lines, NodePool *pool, Node *root,
               Error *error);

/* Whether the text, written without quotes, stands for no value. */
bool yaml_means_null(const char *text);

/* The value under a key, in any letter case; NULL if there is none or `map` is no map. */
const Node *node_get(const Node *map, const char *key);

/* Fails with "file:line: " before the message. Always returns false. */
bool node_fail(const Node *node, Error *error, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Puts "file:line: key: " before the message of an error that is already set. Always returns false. */
bool node_blame(const Node *node, const char *key, Error *error);

static inline int64_t node_length(const Node *list) { return list && list->kind == NODE_LIST ? list->count : 0; }
