/* Evening out a cut by small moves: work flows from overloaded ranks to their neighbours, and what they cannot take
 * goes to the idlest rank. */
#include "partition/cut.h"

#include "core/sort.h"
#include "core/vec.h"

enum { NEIGHBOUR_PASSES = 24, OPEN_PASSES = 8 };
static const double TOLERATED_LOAD = 1.015, STRAY_PRICE = 2, MOST_STRAY_SHARE = 0.06;

typedef struct {
    const Graph *graph;
    int32_t rank_count, *rank, idlest;
    double *load, limit;
    double *pull; /* one vertex's traffic with each rank; zero between uses */
} Loads;

static double *work_by_rank(const Graph *graph, int32_t rank_count, const int32_t *rank) {
    double *load = NEW(double, rank_count);
    for (int32_t v = 0; v < graph->count; v++) load[rank[v]] += graph->work[v];
    return load;
}

static void find_idlest(Loads *loads) {
    for (int32_t r = 0; r < loads->rank_count; r++)
        if (loads->load[r] < loads->load[loads->idlest]) loads->idlest = r;
}

/* A move must leave its target with less than its source had, so moves never go round in circles. */
static bool relieves(const Loads *loads, int32_t v, int32_t to) {
    double work = loads->graph->work[v];
    return work > 0 && loads->load[to] + work * 1.001 < loads->load[loads->rank[v]];
}

typedef struct {
    int32_t to; /* -1 for none */
    double added_traffic;
} Move;

static Move best_move(Loads *loads, int32_t v, bool anywhere) {
    const Graph *graph = loads->graph;
    for (int32_t e = graph->first[v]; e < graph->first[v + 1]; e++)
        loads->pull[loads->rank[graph->neighbours[e]]] += graph->traffic[e];
    bool unlinked = graph->first[v] == graph->first[v + 1];
    Move move = {(anywhere || unlinked) && relieves(loads, v, loads->idlest) ? loads->idlest : -1, 0};
    for (int32_t e = graph->first[v]; e < graph->first[v + 1]; e++) {
        int32_t to = loads->rank[graph->neighbours[e]];
        bool has_room = !anywhere || loads->load[to] + graph->work[v] <= loads->limit;
        if (has_room && relieves(loads, v, to) && (move.to < 0 || loads->pull[to] > loads->pull[move.to])) move.to = to;
    }
    if (move.to >= 0) move.added_traffic = loads->pull[loads->rank[v]] - loads->pull[move.to];
    for (int32_t e = graph->first[v]; e < graph->first[v + 1]; e++) loads->pull[loads->rank[graph->neighbours[e]]] = 0;
    return move;
}

/* A linked vertex that goes just anywhere brings its new rank ghosts and neighbours that cost more than it. */
static bool overloaded(const Loads *loads, int32_t v, bool anywhere) {
    bool strays = anywhere && loads->graph->first[v] < loads->graph->first[v + 1];
    double price = strays ? MIN(STRAY_PRICE * loads->graph->work[v], MOST_STRAY_SHARE * loads->limit) : 0;
    return loads->load[loads->rank[v]] > loads->limit + price;
}

/* False if nothing could move. */
static bool relieve_once(Loads *loads, bool anywhere, Keyed *queue) {
    const Graph *graph = loads->graph;
    int64_t count = 0;
    for (int32_t v = 0; v < graph->count; v++) {
        Move move = overloaded(loads, v, anywhere) ? best_move(loads, v, anywhere) : (Move){-1, 0};
        if (move.to >= 0) queue[count++] = (Keyed){sort_key_of(move.added_traffic / graph->work[v]), v};
    }
    sort_keyed(queue, count);
    for (int64_t i = 0; i < count; i++) {
        int32_t v = (int32_t)queue[i].value,
                to = overloaded(loads, v, anywhere) ? best_move(loads, v, anywhere).to : -1;
        if (to < 0) continue;
        loads->load[loads->rank[v]] -= graph->work[v];
        loads->load[to] += graph->work[v];
        loads->rank[v] = to;
        if (to == loads->idlest) find_idlest(loads);
    }
    return count > 0;
}

void cut_even_out(const Graph *graph, int32_t rank_count, int32_t *rank) {
    Loads loads = {graph, rank_count, rank, .load = work_by_rank(graph, rank_count, rank),
                   .pull = NEW(double, rank_count)};
    for (int32_t r = 0; r < rank_count; r++) loads.limit += loads.load[r] * TOLERATED_LOAD / rank_count;
    find_idlest(&loads);
    Keyed *queue = NEW(Keyed, graph->count);
    for (int pass = 0; pass < NEIGHBOUR_PASSES && relieve_once(&loads, false, queue); pass++) continue;
    for (int pass = 0; pass < OPEN_PASSES && relieve_once(&loads, true, queue); pass++) continue;
    free(queue);
    free(loads.load);
    free(loads.pull);
}

CutCost cut_cost(const Graph *graph, int32_t rank_count, const int32_t *rank) {
    CutCost cost = {0};
    double *load = work_by_rank(graph, rank_count, rank);
    for (int32_t r = 0; r < rank_count; r++)
        if (load[r] > cost.most_work) cost.most_work = load[r];
    free(load);
    for (int32_t v = 0; v < graph->count; v++)
        for (int32_t e = graph->first[v]; e < graph->first[v + 1]; e++)
            if (rank[graph->neighbours[e]] != rank[v]) cost.traffic += graph->traffic[e] / 2;
    return cost;
}
