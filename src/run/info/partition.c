#include "run/info/partition.h"

#include "step/cloth.h"

/* A free garment, or all that one agent wears. */
typedef struct {
    bool is_worn, follows;
    double vertices, work;
} OutfitLoad;

/* Free garments count first, then agents. One who wears nothing has no vertices. */
static OutfitLoad load_of(const Scene *scene, int64_t index) {
    OutfitLoad load = {.is_worn = index >= scene->garments.count};
    if (load.is_worn) {
        const Agent *agent = agent_list_visit(&scene->agents, index - scene->garments.count);
        const Garments *wears = &agent_character(scene, agent)->wears;
        load.follows = !agent->simulate;
        for (int64_t g = 0; g < wears->count; g++)
            if (agent_wears(agent, g)) load.vertices += (double)simulated_mesh(scene, &wears->items[g])->points.count;
    } else {
        load.vertices = (double)simulated_mesh(scene, &scene->garments.items[index])->points.count;
    }
    load.work = load.vertices * (load.follows ? IDLE_WORK : 1);
    return load;
}

static void give(ClothShare *share, OutfitLoad outfit, double part) {
    *(outfit.follows ? &share->following : &share->simulated) += outfit.vertices * part;
}

int64_t partition_cloth(const Scene *scene, int ranks, ClothShare *shares) {
    double share = 0, from = 0; /* `from` and `to` are places along the ranks */
    int64_t count = scene->garments.count + scene->agents.count, whole_agents = 0;
    for (int64_t i = 0; i < count; i++) share += load_of(scene, i).work / ranks;
    for (int64_t i = 0; i < count; i++) {
        OutfitLoad outfit = load_of(scene, i);
        if (outfit.vertices == 0) continue;
        double to = from + outfit.work / share;
        bool whole = ranks == 1 || outfit.work <= LARGEST_WHOLE_SHARE * share;
        if (whole) give(&shares[MIN((int)((from + to) / 2), ranks - 1)], outfit, 1);
        for (int rank = (int)from; !whole && rank < to && rank < ranks; rank++)
            give(&shares[rank], outfit, (MIN(to, rank + 1) - MAX(from, rank)) / (to - from));
        whole_agents += whole && outfit.is_worn;
        from = to;
    }
    return whole_agents;
}
