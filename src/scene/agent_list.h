/* The agents of a scene, in about a byte each. Most of an agent follows from its crowd's recipe and the agent before
 * it, and only the bytes that differ from that guess are kept. Agents are unpacked a page at a time, when asked for.
 *
 * A pointer to an agent lasts until agent_list_forget, or until a walk leaves its page. */
#pragma once

#include "scene/crowd.h"

enum { AGENTS_A_PAGE = 32 };

/* Numbers of an Agent that each draws for itself, between two ends. */
typedef struct {
    const char *key;
    size_t offset;
    int count;
    double low[3], high[3];
} AgentDraw;

/* Rows of agents, centred on the origin. With no columns, all stand there. */
typedef struct {
    int32_t columns, rows;
    double across, apart;
    Affine upright;
} AgentRows;

Vec3 agent_rows_place(const AgentRows *rows, int32_t index);

/* How the agents of a crowd differ. A wrong recipe costs bytes, and changes no agent. */
typedef struct {
    uint64_t seed;
    Vec3 position;
    AgentRows rows;
    ARRAY(AgentDraw) draws;
    bool has_first;
    Agent first;
} AgentRecipe;

typedef struct {
    int64_t first_byte;
    Agent *unpacked; /* or NULL */
} AgentPage;

/* A zeroed one is empty. */
typedef struct {
    int64_t count;
    ARRAY(AgentRecipe) recipes; /* by crowd */
    ARRAY(AgentPage) pages;
    Bytes differences;
    Agent last;
} AgentList;

/* To be filled in before the crowd's first agent is added. */
AgentRecipe *agent_list_recipe(AgentList *list, int32_t crowd);
/* Gives the agent its `number`. */
void agent_list_add(AgentList *list, Agent agent);
/* Removes the agents from `first` on and returns them in a new block, so that they can be changed and added again. */
Agent *agent_list_take(AgentList *list, int64_t first);
void agent_list_free(AgentList *list);

void agent_list_unpack(const AgentList *list, int64_t page);

static inline const Agent *agent_list_get(const AgentList *list, int64_t number) {
    const AgentPage *page = &list->pages.items[number / AGENTS_A_PAGE];
    if (!page->unpacked) agent_list_unpack(list, number / AGENTS_A_PAGE);
    return &page->unpacked[number % AGENTS_A_PAGE];
}

/* The same for a walk in ascending order, which frees the pages behind it. NULL after the last agent. */
const Agent *agent_list_visit(const AgentList *list, int64_t number);
/* A walk too: how many agents from this one on are of its crowd. */
int64_t agent_list_run(const AgentList *list, int64_t first);
/* Frees all that is unpacked. */
void agent_list_forget(const AgentList *list);

#define EACH_AGENT(agent, list)                                                                                        \
    for (const Agent *agent = agent_list_visit(&(list), 0); agent; agent = agent_list_visit(&(list), agent->number + 1))
