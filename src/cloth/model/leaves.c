#include "cloth/model/leaves.h"

#include "core/buckets.h"

/* Two triangles make a quad if the halves along its other diagonal have this share of the smaller one's area. */
static const double CONVEX = 0.4;
/* Every vertex and edge goes to the leaf that lies furthest this way, if it can. In a grid, that fills all leaves. */
static const Vec3 LEANING = {0.81, 0.52, 0.27};
/* How many leaves a feature chooses from, and how many features may make way for it, one after the other. */
enum { MOST_CHOICES = 8, MOST_DISPLACED = 3 };

/* The vertex and the edges that a leaf has been given so far, or NONE. */
typedef struct {
    int32_t held[1 + EDGES_IN_LEAF];
    int32_t spare; /* a leaf with the same corners and no triangles, or 0 */
    float lean;
} Holding;

typedef struct {
    const Topology *topology;
    Leaves *leaves;
    int32_t *leaf_of_triangle;
    ARRAY(Holding) holdings; /* by leaf */
} Grouping;

static void add_leaf(Grouping *work, const int32_t corner[4], LeafShape triangles) {
    Vec3 sum = vec_all(0);
    for (int k = 0; k < 4; k++) sum = vec_add(sum, topology_point(work->topology, corner[k]));
    ARRAY_PUSH(work->leaves->all,
               (Leaf){{corner[0], corner[1], corner[2], corner[3]}, {NONE, NONE, NONE}, triangles, 0});
    ARRAY_PUSH(work->holdings, (Holding){{NONE, NONE, NONE, NONE}, 0, (float)vec_dot(sum, LEANING)});
}

/* Returns in how many of its two triangles an edge is the longest side, or -1 if they make no convex quad. */
static int8_t fitness_as_diagonal(const Topology *topology, const Edge *edge) {
    if (edge->slot[3] == NONE) return -1;
    Vec3 origin = topology_point(topology, edge->slot[0]), a = vec_sub(topology_point(topology, edge->slot[2]), origin),
         b = vec_sub(topology_point(topology, edge->slot[1]), origin),
         c = vec_sub(topology_point(topology, edge->slot[3]), origin);
    Vec3 whole = vec_cross(b, vec_sub(c, a));
    double area = vec_dot(whole, whole), half = vec_dot(vec_cross(a, b), whole),
           other = vec_dot(vec_cross(a, c), whole);
    double least = MIN(half, area - half), length = vec_dot(b, b);
    if (least <= 0 || MIN(other, area - other) < CONVEX * least) return -1;
    return (int8_t)((vec_dot(a, a) <= MIN(length, 2 * vec_dot(a, b))) +
                    (vec_dot(c, c) <= MIN(length, 2 * vec_dot(c, b))));
}

static void pair_triangles(Grouping *work) {
    const Topology *topology = work->topology;
    int32_t *leaf_of = work->leaf_of_triangle;
    int8_t *fitness = NEW(int8_t, topology->edges.count);
    for (int32_t i = 0; i < topology->edges.count; i++)
        fitness[i] = fitness_as_diagonal(topology, &topology->edges.items[i]);
    for (int wanted = 2; wanted >= 0; wanted--)
        for (int32_t i = 0; i < topology->edges.count; i++) {
            const Edge *edge = &topology->edges.items[i];
            if (fitness[i] != wanted || leaf_of[edge->triangle[0]] != NONE || leaf_of[edge->triangle[1]] != NONE)
                continue;
            leaf_of[edge->triangle[0]] = leaf_of[edge->triangle[1]] = (int32_t)work->holdings.count;
            add_leaf(work, (int32_t[]){edge->slot[0], edge->slot[2], edge->slot[1], edge->slot[3]},
                     leaf_has(LEAF_TRIANGLE) | leaf_has(LEAF_TRIANGLE + 1));
            work->holdings.items[work->holdings.count - 1].held[1] = i;
        }
    free(fitness);
}

static void add_lone_triangles(Grouping *work) {
    const int32_t *slot = work->topology->slot_of_vertex;
    for (int64_t i = 0; i < work->topology->mesh->triangles.count; i++) {
        if (work->leaf_of_triangle[i] != NONE) continue;
        const int32_t *corner = work->topology->mesh->triangles.items[i].corner;
        work->leaf_of_triangle[i] = (int32_t)work->holdings.count;
        add_leaf(work, (int32_t[]){slot[corner[0]], slot[corner[1]], slot[corner[2]], slot[corner[2]]},
                 leaf_has(LEAF_TRIANGLE));
    }
}

static int corner_count(const Leaf *leaf) { return leaf->corner[3] == leaf->corner[2] ? 3 : 4; }

static void list_leaves_at(Leaves *leaves, int32_t slots) {
    free(leaves->first_at);
    free(leaves->at);
    Buckets by_slot = buckets_create(slots);
    leaves->first_at = by_slot.first;
    ARRAY_EACH (leaf, leaves->all)
        for (int k = 0; k < corner_count(leaf); k++) buckets_count(by_slot, leaf->corner[k]);
    leaves->at = NEW(int32_t, buckets_open(by_slot));
    ARRAY_EACH (leaf, leaves->all)
        for (int k = 0; k < corner_count(leaf); k++)
            leaves->at[buckets_take(by_slot, leaf->corner[k])] = (int32_t)(leaf - leaves->all.items);
}

/* The leaves that could hold a vertex or an edge. The first lies furthest along LEANING. */
typedef struct {
    int32_t leaf[MOST_CHOICES];
    int count;
} Choices;

static Choices choices_of(const Grouping *work, FeatureKind kind, int32_t feature) {
    Choices choices = {.count = 0};
    if (kind == FEATURE_VERTEX) {
        const int32_t *first = work->leaves->first_at + feature;
        for (; choices.count < MIN(first[1] - first[0], MOST_CHOICES); choices.count++)
            choices.leaf[choices.count] = work->leaves->at[first[0] + choices.count];
    } else {
        const int32_t *triangle = work->topology->edges.items[feature].triangle;
        for (; choices.count < 2 && triangle[choices.count] != NONE; choices.count++)
            choices.leaf[choices.count] = work->leaf_of_triangle[triangle[choices.count]];
    }
    for (int i = 1; i < choices.count; i++) {
        int32_t leaf = choices.leaf[i];
        if (work->holdings.items[leaf].lean <= work->holdings.items[choices.leaf[0]].lean) continue;
        choices.leaf[i] = choices.leaf[0];
        choices.leaf[0] = leaf;
    }
    return choices;
}

/* The places for a kind in Holding.held run from this to the next. Only a lone triangle's first edge is free to move:
 * a quad's is its diagonal, and a spare leaf has none. */
static int first_place(const Grouping *work, int32_t leaf, FeatureKind kind) {
    return kind == FEATURE_VERTEX ? 0 : work->leaves->all.items[leaf].shape == leaf_has(LEAF_TRIANGLE) ? 1 : 2;
}
static int end_place(FeatureKind kind) { return kind == FEATURE_VERTEX ? 1 : 1 + EDGES_IN_LEAF; }

static bool give(const Grouping *work, int32_t leaf, FeatureKind kind, int32_t feature) {
    int32_t *held = work->holdings.items[leaf].held;
    for (int k = first_place(work, leaf, kind); k < end_place(kind); k++) {
        if (held[k] != NONE) continue;
        held[k] = feature;
        return true;
    }
    return false;
}

/* Finds room for a feature, if need be by moving up to `depth` others. Failure changes nothing. */
static bool make_room(const Grouping *work, FeatureKind kind, int32_t feature, int depth) {
    Choices choices = choices_of(work, kind, feature);
    for (int i = 0; i < choices.count; i++)
        if (give(work, choices.leaf[i], kind, feature)) return true;
    for (int i = 0; i < choices.count && depth; i++)
        for (int k = first_place(work, choices.leaf[i], kind); k < end_place(kind); k++) {
            int32_t *held = &work->holdings.items[choices.leaf[i]].held[k], displaced = *held;
            *held = feature;
            if (make_room(work, kind, displaced, depth - 1)) return true;
            *held = displaced;
        }
    return false;
}

static void give_to_spare(Grouping *work, FeatureKind kind, int32_t feature) {
    Choices choices = choices_of(work, kind, feature);
    for (int i = 0; i < choices.count; i++) {
        int32_t spare = work->holdings.items[choices.leaf[i]].spare;
        if (spare && give(work, spare, kind, feature)) return;
    }
    const Leaf full = work->leaves->all.items[choices.leaf[0]];
    int32_t spare = work->holdings.items[choices.leaf[0]].spare = (int32_t)work->holdings.count;
    add_leaf(work, full.corner, 0);
    give(work, spare, kind, feature);
}

static void share_out(Grouping *work, FeatureKind kind, int32_t count) {
    Indices left = {0};
    for (int32_t feature = 0; feature < count; feature++) {
        int32_t leaf = choices_of(work, kind, feature).leaf[0];
        bool is_diagonal = kind == FEATURE_EDGE && work->holdings.items[leaf].held[1] == feature;
        if (!is_diagonal && !give(work, leaf, kind, feature)) ARRAY_PUSH(left, feature);
    }
    ARRAY_EACH (feature, left)
        if (!make_room(work, kind, *feature, MOST_DISPLACED)) give_to_spare(work, kind, *feature);
    ARRAY_FREE(left);
}

static bool joins(const Edge *edge, int32_t a, int32_t b) {
    return edge->slot[0] == MIN(a, b) && edge->slot[1] == MAX(a, b);
}

static int corner_of(const Leaf *leaf, int32_t slot) {
    int k = 0;
    while (leaf->corner[k] != slot) k++;
    return k;
}

static void note_edge(Leaf *leaf, const Topology *topology, int32_t index) {
    const Edge *edge = &topology->edges.items[index];
    int which = 0, side = 0;
    if (leaf->edge[0] != NONE || !joins(edge, leaf->corner[0], leaf->corner[2]) || !leaf_is_face(leaf->shape)) {
        while (side < 3 && !joins(edge, leaf->corner[side], leaf->corner[side + 1])) side++;
        which = leaf->edge[1] == NONE ? 1 : 2;
    }
    leaf->edge[which] = index;
    leaf->shape |= leaf_has(LEAF_EDGE + which) | (LeafShape)side << 2 * (LEAF_EDGE + which);
}

static void note_holdings(Leaf *leaf, const Topology *topology, const int32_t *held) {
    if (held[0] != NONE) leaf->shape |= leaf_has(LEAF_VERTEX) | (LeafShape)corner_of(leaf, held[0]);
    for (int k = 1; k <= EDGES_IN_LEAF; k++)
        if (held[k] != NONE) note_edge(leaf, topology, held[k]);
}

Leaves leaves_create(const Topology *topology) {
    Leaves leaves = {0};
    int64_t triangles = topology->mesh->triangles.count;
    Grouping work = {topology, &leaves, NEW(int32_t, triangles), {0}};
    for (int64_t i = 0; i < triangles; i++) work.leaf_of_triangle[i] = NONE;
    ARRAY_RESERVE(leaves.all, triangles * 6 / 10);
    ARRAY_RESERVE(work.holdings, triangles * 6 / 10);
    pair_triangles(&work);
    add_lone_triangles(&work);
    list_leaves_at(&leaves, topology->slot_count);
    share_out(&work, FEATURE_EDGE, topology->edges.count);
    share_out(&work, FEATURE_VERTEX, topology->slot_count);
    list_leaves_at(&leaves, topology->slot_count);
    for (int64_t i = 0; i < leaves.all.count; i++)
        note_holdings(&leaves.all.items[i], topology, work.holdings.items[i].held);
    free(work.leaf_of_triangle);
    ARRAY_FREE(work.holdings);
    return leaves;
}

void leaves_free(Leaves *leaves) {
    ARRAY_FREE(leaves->all);
    free(leaves->first_at);
    free(leaves->at);
}

/* A leaf as seen from one corner: the two next to that, and the one opposite, which a triangle lacks. */
typedef struct {
    int32_t spoke[2], far;
} Sector;

/* Returns their number, or 0 if there are too many or one has no area by its numbering. */
static int find_sectors(const Leaves *leaves, int32_t slot, Sector *sectors) {
    int count = 0;
    for (int32_t i = leaves->first_at[slot]; i < leaves->first_at[slot + 1]; i++) {
        const Leaf *leaf = &leaves->all.items[leaves->at[i]];
        if (!leaf_is_face(leaf->shape)) break;
        const int32_t *corner = leaf->corner;
        if (count == MOST_SECTORS || corner[0] == corner[1] || corner[0] == corner[2] || corner[1] == corner[2])
            return 0;
        int k = corner_of(leaf, slot), sides = corner_count(leaf);
        sectors[count++] = (Sector){{corner[(k + 1) % sides], corner[(k + sides - 1) % sides]},
                                    sides == 4 ? corner[(k + 2) % 4] : NONE};
    }
    return count;
}

/* One that only one sector has, if there is any. */
static int32_t first_spoke(const Sector *sectors, int count) {
    int32_t all = 0;
    for (int i = 0; i < count; i++) all ^= sectors[i].spoke[0] ^ sectors[i].spoke[1];
    for (int i = 0; all && i < 2 * count; i++) {
        int32_t spoke = sectors[i / 2].spoke[i % 2], uses = 0;
        for (int j = 0; j < 2 * count; j++) uses += sectors[j / 2].spoke[j % 2] == spoke;
        if (uses == 1) return spoke;
    }
    return sectors->spoke[0];
}

/* Returns how many sectors it wrote, or 0 if they make no single fan. */
static int walk_round(Sector *sectors, int count, int32_t slot, int32_t *link) {
    int32_t spoke = first_spoke(sectors, count);
    for (int done = 0; done < count; done++) {
        int i = done;
        while (i < count && sectors[i].spoke[0] != spoke && sectors[i].spoke[1] != spoke) i++;
        if (i == count || (done && spoke == link[0])) return 0;
        link[2 * done] = spoke;
        spoke = sectors[i].spoke[sectors[i].spoke[0] == spoke];
        link[2 * done + 1] = sectors[i].far == NONE ? spoke : sectors[i].far;
        sectors[i] = sectors[done];
    }
    if (spoke == link[0]) return count;
    if (count == MOST_SECTORS) return 0;
    link[2 * count] = spoke;
    link[2 * count + 1] = slot;
    return count + 1;
}

int leaves_find_link(const Leaves *leaves, int32_t slot, int32_t link[2 * MOST_SECTORS]) {
    Sector sectors[MOST_SECTORS];
    int count = find_sectors(leaves, slot, sectors);
    if (count) count = walk_round(sectors, count, slot, link);
    for (int i = 2 * count; i < 2 * MOST_SECTORS; i++) link[i] = count ? link[0] : slot;
    return count;
}
