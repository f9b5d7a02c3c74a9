/* Mapping atoms to ranks. Rank 0 gathers the graph of atoms, which is hundreds of times smaller than the scene. */
#include "partition/graph.h"

#include "core/sort.h"
#include "partition/cut.h"

#include <math.h>

/* Adjusting the present map moves far less than cutting afresh, so it may be this much worse and still be chosen. */
static const double TOLERATED_WORK = 1.02, TOLERATED_TRAFFIC = 1.3;
/* Beyond this a fresh cut keeps all ranks waiting for longer than it saves, unless the present map is poor. */
enum { MANY_ATOMS = 2048 };
static const double SMALL_ADJUSTMENT = 0.1;

static int32_t find_atom(const Keyed *by_id, int64_t count, int64_t id) {
    int64_t at = sort_find(by_id, count, (uint64_t)id);
    return at < count && by_id[at].key == (uint64_t)id ? (int32_t)by_id[at].value : -1;
}

/* Each link in both directions, sorted by its two ends; the value is the link's index. */
static Keyed *sorted_edges(const Atom *atoms, int64_t atom_count, const AtomLink *links, int64_t link_count,
                           int64_t *count) {
    Keyed *by_id = NEW(Keyed, atom_count), *edges = NEW(Keyed, 2 * link_count);
    for (int64_t i = 0; i < atom_count; i++) by_id[i] = (Keyed){(uint64_t)atoms[i].id, i};
    sort_keyed(by_id, atom_count);
    *count = 0;
    for (int64_t i = 0; i < link_count; i++) {
        int32_t a = find_atom(by_id, atom_count, links[i].a), b = find_atom(by_id, atom_count, links[i].b);
        if (a < 0 || b < 0 || a == b || !(links[i].traffic > 0)) continue;
        edges[(*count)++] = (Keyed){(uint64_t)a << 32 | (uint64_t)b, i};
        edges[(*count)++] = (Keyed){(uint64_t)b << 32 | (uint64_t)a, i};
    }
    free(by_id);
    sort_keyed(edges, *count);
    return edges;
}

static Graph graph_of_atoms(const Atom *atoms, int64_t atom_count, const AtomLink *links, int64_t link_count) {
    int64_t count;
    Keyed *edges = sorted_edges(atoms, atom_count, links, link_count, &count);
    Graph graph = {(int32_t)atom_count, NEW(int32_t, atom_count + 1), NEW(int32_t, count), NEW(double, atom_count),
                   NEW(double, count)};
    for (int64_t i = 0, last = -1; i < count; i++) {
        if (i == 0 || edges[i].key != edges[i - 1].key) {
            graph.neighbours[++last] = (int32_t)edges[i].key;
            graph.first[(edges[i].key >> 32) + 1]++;
        }
        graph.traffic[last] += links[edges[i].value].traffic;
    }
    for (int64_t v = 0; v < atom_count; v++) {
        graph.first[v + 1] += graph.first[v];
        graph.work[v] = atoms[v].work > 0 ? atoms[v].work : 0;
    }
    free(edges);
    return graph;
}

/* Adjusted only a little, now even, and with no more of its traffic cut than if the atoms filled space and each rank
 * had a cube of them. */
static bool is_sound(const Graph *graph, int32_t rank_count, const int32_t *before, const int32_t *rank) {
    double work = 0, moved = 0, traffic = 0;
    for (int32_t v = 0; v < graph->count; v++) {
        work += graph->work[v];
        moved += rank[v] == before[v] ? 0 : graph->work[v];
    }
    for (int32_t e = 0; e < graph->first[graph->count]; e++) traffic += graph->traffic[e] / 2;
    CutCost cost = cut_cost(graph, rank_count, rank);
    return moved <= work * SMALL_ADJUSTMENT && cost.most_work * rank_count <= work * TOLERATED_WORK * TOLERATED_WORK &&
           cost.traffic * cbrt((double)graph->count / rank_count) <= traffic;
}

static void weigh_against_fresh_cut(const Graph *graph, const Location *locations, int32_t rank_count,
                                    const int32_t *before, double tolerated_traffic, int32_t *rank) {
    int32_t *fresh = NEW(int32_t, graph->count);
    cut_afresh(graph, locations, rank_count, before, fresh);
    cut_even_out(graph, rank_count, fresh);
    CutCost afresh = cut_cost(graph, rank_count, fresh), adjusted = cut_cost(graph, rank_count, rank);
    if (adjusted.most_work > afresh.most_work * TOLERATED_WORK ||
        (adjusted.traffic > afresh.traffic * tolerated_traffic &&
         afresh.most_work < adjusted.most_work * TOLERATED_WORK * TOLERATED_WORK))
        COPY(rank, fresh, graph->count);
    free(fresh);
}

static void remap(const Graph *graph, const Location *locations, int32_t rank_count, MapOrigin origin, int32_t *rank) {
    int32_t *before = memory_duplicate(rank, graph->count, sizeof *rank);
    cut_even_out(graph, rank_count, rank);
    if (origin == MAP_DEALT || graph->count <= MANY_ATOMS || !is_sound(graph, rank_count, before, rank))
        weigh_against_fresh_cut(graph, locations, rank_count, before, origin == MAP_DEALT ? 1 : TOLERATED_TRAFFIC,
                                rank);
    free(before);
}

void graph_map_alone(const Atom *atoms, int64_t atom_count, const AtomLink *links, int64_t link_count,
                     int32_t rank_count, MapOrigin origin, int32_t *rank_of_atom) {
    Graph graph = graph_of_atoms(atoms, atom_count, links, link_count);
    remap(&graph, NULL, rank_count, origin, rank_of_atom);
    graph_free(&graph);
}

/* On rank 0: every rank's items, end to end, and where each rank's are. */
typedef struct {
    void *items;
    int total, *counts, *firsts;
} Gathered;

static Gathered gather(Ranks *ranks, const void *items, int64_t count, size_t size) {
    int own = (int)count, room = ranks->self == 0 ? ranks->count : 0;
    Gathered all = {.counts = NEW(int, room), .firsts = NEW(int, room)};
    MPI_Gather(&own, 1, MPI_INT, all.counts, 1, MPI_INT, 0, ranks->communicator);
    for (int rank = 0; rank < room; rank++) {
        all.firsts[rank] = all.total;
        all.total += all.counts[rank];
    }
    all.items = memory_resize(NULL, all.total, size);
    ranks->bytes_gathered += all.total * (int64_t)size;
    MPI_Datatype item;
    MPI_Type_contiguous((int)size, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Gatherv(items, own, item, all.items, all.counts, all.firsts, item, 0, ranks->communicator);
    MPI_Type_free(&item);
    return all;
}

static void gathered_free(Gathered *all) {
    free(all->items);
    free(all->counts);
    free(all->firsts);
}

void graph_map(Ranks *ranks, const Atom *atoms, int64_t atom_count, const AtomLink *links, int64_t link_count,
               MapOrigin origin, int32_t *rank_of_atom) {
    CLEAR(rank_of_atom, atom_count);
    if (ranks->count == 1) return;
    Gathered all = gather(ranks, atoms, atom_count, sizeof *atoms);
    Gathered all_links = gather(ranks, links, link_count, sizeof *links);
    int32_t *rank = NEW(int32_t, all.total);
    if (ranks->self == 0) {
        for (int r = 0; r < ranks->count; r++)
            for (int i = 0; i < all.counts[r]; i++) rank[all.firsts[r] + i] = r;
        Graph graph = graph_of_atoms(all.items, all.total, all_links.items, all_links.total);
        remap(&graph, ranks->locations, ranks->count, origin, rank);
        graph_free(&graph);
    }
    MPI_Scatterv(rank, all.counts, all.firsts, MPI_INT32_T, rank_of_atom, (int)atom_count, MPI_INT32_T, 0,
                 ranks->communicator);
    free(rank);
    gathered_free(&all);
    gathered_free(&all_links);
}
