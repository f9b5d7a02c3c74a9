#include "scene/agent_list.h"

#include "core/hash.h"

/* An agent is stored as runs: an offset, a length and so many bytes. In place of an offset, END closes it, and
 * RESTART gives the Identity of one that does not follow on from the one before. */
enum { END = UINT8_MAX, RESTART = END - 1, RUN_HEADER = 2 };

_Static_assert(sizeof(Agent) < RESTART, "an offset fits a byte");

typedef struct {
    int32_t crowd, index;
} Identity;

Vec3 agent_rows_place(const AgentRows *rows, int32_t index) {
    if (!rows->columns) return vec_all(0);
    int32_t column = index % rows->columns, row = index / rows->columns;
    return affine_direction(&rows->upright, (Vec3){(column - (rows->columns - 1) / 2.0) * rows->across, 0,
                                                   (row - (rows->rows - 1) / 2.0) * rows->apart});
}

AgentRecipe *agent_list_recipe(AgentList *list, int32_t crowd) {
    while (list->recipes.count <= crowd) ARRAY_PUSH(list->recipes, (AgentRecipe){0});
    return &list->recipes.items[crowd];
}

static void follow_recipe(const AgentRecipe *recipe, Agent *agent) {
    uint64_t hash = hash_with(recipe->seed, (uint64_t)agent->index);
    if (recipe->rows.columns) agent->position = recipe->position;
    ARRAY_EACH (draw, recipe->draws)
        hash_between(hash, draw->key, draw->low, draw->high, draw->count, (double *)((char *)agent + draw->offset));
    agent->position = vec_add(agent->position, agent_rows_place(&recipe->rows, agent->index));
}

static Agent guess_first(const AgentList *list, Identity identity, int64_t number) {
    const AgentRecipe *recipe = &list->recipes.items[identity.crowd];
    Agent agent = recipe->first;
    agent.index = identity.index;
    agent.number = (int32_t)number;
    follow_recipe(recipe, &agent);
    return agent;
}

static Agent guess_next(const AgentList *list, Agent agent) {
    const AgentRecipe *recipe = &list->recipes.items[agent.crowd];
    agent.index++;
    agent.number++;
    agent.first_cue += agent.cue_count;
    agent.path += agent.path != recipe->first.path && agent.path != NONE;
    follow_recipe(recipe, &agent);
    return agent;
}

static void write_differences(Bytes *into, const unsigned char *guess, const unsigned char *bytes) {
    for (size_t first = 0; first < sizeof(Agent); first++) {
        if (guess[first] == bytes[first]) continue;
        size_t last = first;
        for (size_t at = first; at < sizeof(Agent) && at <= last + RUN_HEADER; at++)
            if (guess[at] != bytes[at]) last = at;
        bytes_append(into, (unsigned char[]){(unsigned char)first, (unsigned char)(last + 1 - first)}, RUN_HEADER);
        bytes_append(into, bytes + first, last + 1 - first);
        first = last;
    }
    ARRAY_PUSH(*into, END);
}

static void forget_page(const AgentList *list, int64_t page) {
    free(list->pages.items[page].unpacked);
    list->pages.items[page].unpacked = NULL;
}

void agent_list_add(AgentList *list, Agent agent) {
    agent.number = (int32_t)list->count++;
    AgentRecipe *recipe = agent_list_recipe(list, agent.crowd);
    if (!recipe->has_first) recipe->first = agent;
    recipe->has_first = true;
    bool opens_page = agent.number % AGENTS_A_PAGE == 0;
    if (opens_page) ARRAY_PUSH(list->pages, (AgentPage){.first_byte = list->differences.count});
    forget_page(list, list->pages.count - 1);
    bool restarts = opens_page || agent.crowd != list->last.crowd || agent.index != list->last.index + 1;
    Identity identity = {agent.crowd, agent.index};
    if (restarts) {
        ARRAY_PUSH(list->differences, RESTART);
        bytes_append(&list->differences, &identity, sizeof identity);
    }
    Agent guess = restarts ? guess_first(list, identity, agent.number) : guess_next(list, list->last);
    write_differences(&list->differences, (const unsigned char *)&guess, (const unsigned char *)&agent);
    list->last = agent;
}

/* `agent` comes in as the one before. Returns the start of the next. */
static const unsigned char *read_agent(const AgentList *list, const unsigned char *next, int64_t number, Agent *agent) {
    if (*next == RESTART) {
        Identity identity;
        memcpy(&identity, next + 1, sizeof identity);
        *agent = guess_first(list, identity, number);
        next += 1 + sizeof identity;
    } else {
        *agent = guess_next(list, *agent);
    }
    for (; *next != END; next += RUN_HEADER + next[1]) memcpy((char *)agent + next[0], next + RUN_HEADER, next[1]);
    return next + 1;
}

void agent_list_unpack(const AgentList *list, int64_t page) {
    int64_t first = page * AGENTS_A_PAGE, count = MIN(list->count - first, AGENTS_A_PAGE);
    Agent *agents = list->pages.items[page].unpacked = memory_resize(NULL, count, sizeof *agents), agent = {0};
    const unsigned char *next = list->differences.items + list->pages.items[page].first_byte;
    for (int64_t i = 0; i < count; agents[i++] = agent) next = read_agent(list, next, first + i, &agent);
}

const Agent *agent_list_visit(const AgentList *list, int64_t number) {
    if (number >= list->count) return NULL;
    if (number && number % AGENTS_A_PAGE == 0) forget_page(list, number / AGENTS_A_PAGE - 1);
    return agent_list_get(list, number);
}

int64_t agent_list_run(const AgentList *list, int64_t first) {
    int64_t crowd = agent_list_get(list, first)->crowd, end = first + 1;
    while (end < list->count && agent_list_visit(list, end)->crowd == crowd) end++;
    return end - first;
}

void agent_list_forget(const AgentList *list) {
    for (int64_t page = 0; page < list->pages.count; page++)
        if (list->pages.items[page].unpacked) forget_page(list, page);
}

Agent *agent_list_take(AgentList *list, int64_t first) {
    int64_t page = first / AGENTS_A_PAGE, start = page * AGENTS_A_PAGE, count = list->count - start;
    Agent *agents = NEW(Agent, count);
    for (int64_t i = 0; i < count; i++) agents[i] = *agent_list_visit(list, start + i);
    agent_list_forget(list);
    if (count) list->differences.count = list->pages.items[page].first_byte;
    list->pages.count = page;
    list->count = start;
    for (int64_t i = 0; i < first - start; i++) agent_list_add(list, agents[i]);
    COPY(agents, agents + first - start, count - (first - start));
    return agents;
}

void agent_list_free(AgentList *list) {
    agent_list_forget(list);
    ARRAY_EACH (recipe, list->recipes) ARRAY_FREE(recipe->draws);
    ARRAY_FREE(list->recipes);
    ARRAY_FREE(list->pages);
    ARRAY_FREE(list->differences);
    list->count = 0;
}
