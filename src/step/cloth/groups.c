#include "step/cloth/groups.h"

#include "core/hash.h"
#include "partition/trade.h"
#include "step/cloth/balance.h"
#include "step/cloth/retry.h"

#include <stddef.h>

/* The most of a rank's work that a small group may be. It is less with few ranks, which leave few ways to pack them. */
static const double LARGEST_GROUP = 0.8;

static const double LIGHT_PIECE = 0.1;
enum { MANY_OUTFITS = 12 };
/* The share of its worst case that a group of several levels takes without a retry. */
static const double WITHOUT_RETRY = 0.45;

/* A node's peak says that its outfit may be split over ranks. */
static Components find_groups(Cloth *cloth, Meeting meeting, Nodes outfits) {
    NodeLinks links = plan_link_outfits(cloth, (PlanRequest){meeting, .level = ANY_LEVEL});
    ARRAY_EACH (outfit, outfits) outfit->peak = outfit->on_border;
    Components groups = components_find(cloth->world->ranks, outfits, links);
    ARRAY_FREE(links);
    return groups;
}

/* A group of several levels may be stepped again at the highest. Returns a lot for each group, with the weight of that
 * worst case if it is such a one and lies on this rank alone, and otherwise none. */
static Lot *weigh_risks(const Cloth *cloth, const Components *groups, const int32_t *group_of_owned, const Lot *lots) {
    unsigned *levels = NEW(unsigned, groups->all.count);
    Lot *risks = NEW(Lot, groups->all.count);
    ARRAY_EACH (patch, cloth->owned)
        levels[group_of_owned[patch - cloth->owned.items]] |= 1U << cloth->wanted_level[patch->instance->outfit];
    ARRAY_EACH (patch, cloth->owned) {
        int32_t group = group_of_owned[patch - cloth->owned.items];
        if (__builtin_popcount(levels[group]) == 1 || group < groups->border_count || lots[group].weight == 0) continue;
        risks[group] = (Lot){risks[group].weight + retry_most_work(cloth, patch, levels[group]), lots[group].rank};
    }
    free(levels);
    return risks;
}

/* The risks are dealt out first and by themselves, so that no rank has many retries. */
static Traded trade_groups(const Cloth *cloth, const Components *groups, Lot *lots, Lot *risks, double fixed) {
    Ranks *ranks = cloth->world->ranks;
    if (cloth->has_mixed_groups) {
        fixed += WITHOUT_RETRY * trade_lots(ranks, risks, groups->all.count, groups->border_count, 0).own;
        for (int64_t i = 0; i < groups->all.count; i++)
            if (risks[i].weight > 0) lots[i].weight = 0;
    }
    Traded traded = trade_lots(ranks, lots, groups->all.count, groups->border_count, fixed);
    for (int64_t i = 0; cloth->has_mixed_groups && i < groups->all.count; i++)
        if (risks[i].weight > 0) lots[i] = risks[i];
    return traded;
}

static int32_t *groups_of_owned(const Cloth *cloth, Nodes outfits, const Components *groups) {
    int32_t *group = NEW(int32_t, cloth->owned.count);
    for (int64_t i = 0, node = 0; i < cloth->owned.count; i++) {
        node += outfits.items[node].id != cloth->owned.items[i].instance->outfit;
        group[i] = groups->of_node[node];
    }
    return group;
}

/* Of this rank's outfits, in any group. */
static int64_t most_members(const Components *groups, int64_t outfit_count) {
    int64_t *sizes = NEW(int64_t, groups->all.count), most = 0;
    for (int64_t i = 0; i < outfit_count; i++) sizes[groups->of_node[i]]++;
    for (int64_t i = 0; i < groups->all.count; i++) most = MAX(most, sizes[i]);
    free(sizes);
    return most;
}

GroupMap groups_map(Cloth *cloth, Meeting meeting, double mean_work) {
    Ranks *ranks = cloth->world->ranks;
    Nodes outfits = owned_outfits(cloth);
    Components groups = find_groups(cloth, meeting, outfits);
    double largest = LARGEST_GROUP * (1 - 1.0 / ranks_count(ranks)) * mean_work, fixed = 0;
    Lot *lots = NEW(Lot, groups.all.count);
    ARRAY_EACH (group, groups.all)
        if (!group->peak && group->weight <= largest)
            lots[group - groups.all.items] = (Lot){group->weight, group->home};
    for (int64_t i = 0; i < outfits.count; i++)
        fixed += lots[groups.of_node[i]].weight > 0 ? 0 : outfits.items[i].weight;
    int32_t *group_of_owned = groups_of_owned(cloth, outfits, &groups);
    Lot *risks = weigh_risks(cloth, &groups, group_of_owned, lots);
    Traded traded = trade_groups(cloth, &groups, lots, risks, fixed);
    GroupMap map = {NEW(int32_t, cloth->owned.count), .workload = {traded.most, traded.mean}};
    enum { LARGE, MANY, MIXED, MOVES, FACTS };
    int64_t any[FACTS] = {fixed > 0, most_members(&groups, outfits.count) >= MANY_OUTFITS};
    for (int64_t i = 0; i < cloth->owned.count; i++) {
        Lot lot = lots[group_of_owned[i]];
        map.rank_of_owned[i] = lot.weight > 0 ? lot.rank : ranks_self(ranks);
        any[MIXED] |= risks[group_of_owned[i]].weight > 0;
        any[MOVES] |= map.rank_of_owned[i] != ranks_self(ranks);
    }
    ranks_reduce_integers(ranks, REDUCE_MAX, any, FACTS);
    map.any_large = any[LARGE];
    map.sparse = !any[LARGE] && !any[MANY];
    map.any_mixed = any[MIXED];
    map.any_moves = any[MOVES];
    free(group_of_owned);
    free(risks);
    free(lots);
    components_free(&groups);
    ARRAY_FREE(outfits);
    return map;
}

/* The outfit with the least hash that a piece has or overlaps; by a hash, as many pieces come to a rank as leave it. */
static int64_t *choose_leaders(const Cloth *cloth, Nodes outfits, NodeLinks links, const Components *pieces) {
    int64_t *leader = NEW(int64_t, pieces->all.count);
    for (int64_t i = 0; i < outfits.count; i++) leader[pieces->of_node[i]] = outfits.items[i].id;
    ARRAY_EACH (link, links) {
        int64_t node = count_below(outfits.items, outfits.count, sizeof(Node), offsetof(Node, id), link->a);
        int64_t *best = &leader[pieces->of_node[node]], ends[] = {link->a, link->b};
        for (int i = 0; i < 2; i++)
            if (outfit_stays_whole(cloth, ends[i]) && hash_with(0, (uint64_t)ends[i]) < hash_with(0, (uint64_t)*best))
                *best = ends[i];
    }
    return leader;
}

void groups_draw_together(Cloth *cloth, Meeting meeting, double mean_work) {
    Nodes outfits = owned_outfits(cloth);
    NodeLinks links = plan_link_outfits(cloth, (PlanRequest){meeting, .level = ANY_LEVEL});
    ARRAY_EACH (outfit, outfits) outfit->peak = outfit->on_border;
    Ranks *alone = ranks_open(NULL);
    Components pieces = components_find(alone, outfits, links);
    int64_t *leader = choose_leaders(cloth, outfits, links, &pieces);
    int32_t *ranks = groups_of_owned(cloth, outfits, &pieces);
    for (int64_t i = 0; i < cloth->owned.count; i++) {
        Component piece = pieces.all.items[ranks[i]];
        bool light = !piece.peak && piece.weight < LIGHT_PIECE * mean_work;
        ranks[i] = light ? cloth->owner[cloth_instance(cloth, leader[ranks[i]])->first_patch]
                         : ranks_self(cloth->world->ranks);
    }
    cloth_migrate(cloth, ranks);
    ranks_close(alone);
    components_free(&pieces);
    void *blocks[] = {outfits.items, links.items, leader, ranks};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}
