/* Each rank joins its own nodes into pieces. All then get the links and the pieces that reach a border, and join those.
 */
#include "partition/components.h"

#include "core/sets.h"
#include "core/sort.h"
#include "core/vec.h"

/* A link at a border. A piece is told of by a link from its root to itself, which alone has a `home`. */
typedef struct {
    NodeLink link;
    Component piece;
} BorderLink;

typedef ARRAY(BorderLink) BorderLinks;

static const Component NO_PIECE = {.peak = INT32_MIN, .home = -1};

static int compare_ids(const void *id, const void *node) {
    int64_t a = *(const int64_t *)id, b = ((const Node *)node)->id;
    return (a > b) - (a < b);
}

static int32_t find_node(Nodes nodes, int64_t id) {
    const Node *node = nodes.count ? bsearch(&id, nodes.items, (size_t)nodes.count, sizeof(Node), compare_ids) : NULL;
    return node ? (int32_t)(node - nodes.items) : -1;
}

static void add_to(Component *component, double weight, int32_t peak) {
    component->weight += weight;
    component->peak = MAX(component->peak, peak);
}

/* This rank's nodes, joined by the links between them. */
typedef struct {
    int32_t *root;
    Component *pieces; /* by root */
    bool *at_border;   /* by root */
    BorderLinks border;
} Pieces;

static void tie_to_border(Pieces *pieces, Nodes nodes, int32_t node) {
    if (node < 0) return;
    int32_t root = set_root(pieces->root, node);
    int64_t id = nodes.items[root].id;
    if (!pieces->at_border[root]) ARRAY_PUSH(pieces->border, (BorderLink){{id, id}, pieces->pieces[root]});
    pieces->at_border[root] = true;
    if (node != root) ARRAY_PUSH(pieces->border, (BorderLink){{nodes.items[node].id, id}, NO_PIECE});
}

static Pieces find_pieces(int self, Nodes nodes, NodeLinks links) {
    Pieces pieces = {sets_create(nodes.count), NEW(Component, nodes.count), .at_border = NEW(bool, nodes.count)};
    bool *on_border = NEW(bool, nodes.count);
    ARRAY_EACH (link, links) {
        int32_t a = find_node(nodes, link->a), b = find_node(nodes, link->b);
        if (MIN(a, b) >= 0) {
            sets_join(pieces.root, a, b);
            continue;
        }
        ARRAY_PUSH(pieces.border, (BorderLink){*link, NO_PIECE});
        if (MAX(a, b) >= 0) on_border[MAX(a, b)] = true;
    }
    for (int32_t i = 0; i < nodes.count; i++) {
        pieces.pieces[i] = (Component){0, INT32_MIN, self};
        add_to(&pieces.pieces[set_root(pieces.root, i)], nodes.items[i].weight, nodes.items[i].peak);
    }
    for (int32_t i = 0; i < nodes.count; i++)
        if (on_border[i] || nodes.items[i].on_border) tie_to_border(&pieces, nodes, i);
    free(on_border);
    return pieces;
}

/* Adds the components that the links make. Returns the ids at their ends, sorted, each with its component. */
static Keyed *join_border(const BorderLink *links, int64_t count, Components *components) {
    Keyed *ends = NEW(Keyed, 2 * count);
    for (int64_t i = 0; i < count; i++) {
        ends[2 * i] = (Keyed){(uint64_t)links[i].link.a, i};
        ends[2 * i + 1] = (Keyed){(uint64_t)links[i].link.b, i};
    }
    sort_keyed(ends, 2 * count);
    int32_t *root = sets_create(count), *number = NEW(int32_t, count);
    for (int64_t i = 1; i < 2 * count; i++)
        if (ends[i].key == ends[i - 1].key) sets_join(root, (int32_t)ends[i].value, (int32_t)ends[i - 1].value);
    double *heaviest = NEW(double, count);
    for (int32_t i = 0; i < count; i++) {
        if (set_root(root, i) == i) ARRAY_PUSH(components->all, NO_PIECE);
        number[i] = root[i] == i ? (int32_t)components->all.count - 1 : number[set_root(root, i)];
        Component piece = links[i].piece, *whole = &components->all.items[number[i]];
        add_to(whole, piece.weight, piece.peak);
        if (piece.home < 0 || (whole->home >= 0 && piece.weight <= heaviest[number[i]])) continue;
        heaviest[number[i]] = piece.weight;
        whole->home = piece.home;
    }
    for (int64_t i = 0; i < 2 * count; i++) ends[i].value = number[ends[i].value];
    free(heaviest);
    free(number);
    free(root);
    return ends;
}

Components components_find(Ranks *ranks, Nodes nodes, NodeLinks links) {
    Pieces pieces = find_pieces(ranks_self(ranks), nodes, links);
    int64_t count;
    BorderLink *border = ranks_gather_all(ranks, pieces.border.items, pieces.border.count, sizeof *border, &count);
    Components components = {.of_node = NEW(int32_t, nodes.count)};
    Keyed *ends = join_border(border, count, &components);
    components.border_count = components.all.count;
    for (int32_t i = 0; i < nodes.count; i++) {
        int32_t root = set_root(pieces.root, i);
        if (root != i) {
            components.of_node[i] = components.of_node[root];
        } else if (pieces.at_border[i]) {
            components.of_node[i] = (int32_t)ends[sort_find(ends, 2 * count, (uint64_t)nodes.items[i].id)].value;
        } else {
            components.of_node[i] = (int32_t)components.all.count;
            ARRAY_PUSH(components.all, pieces.pieces[i]);
        }
    }
    void *blocks[] = {ends, border, pieces.root, pieces.pieces, pieces.at_border, pieces.border.items};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
    return components;
}

void components_free(Components *components) {
    ARRAY_FREE(components->all);
    free(components->of_node);
}
