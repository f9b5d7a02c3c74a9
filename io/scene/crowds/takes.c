/* A crowd's `takes`: which are simulated, and who plays which. It is settled before `--only` leaves any agent out. */
#include "core/hash.h"
#include "core/sort.h"
#include "io/scene/crowds/facing.h"
#include "io/scene/crowds/parts.h"

/* A take is simulated at a rate within these, whatever rate it is played at. */
static const double SLOWEST_RATE = 0.25, FASTEST_RATE = 4;

/* One clip of one agent. */
typedef struct {
    const Agent *agent;
    int32_t clip, *take;
    double rate, speed;
} Role;

typedef ARRAY(Role) Roles;

/* Over the ground and without its jumps, while it plays a clip. */
static double travel_speed(const Scene *scene, const Agent *agent, Span times) {
    if (agent->path == NONE) return agent->speed;
    const Keys *keys = &scene->paths.items[agent->path].motion.keys;
    double length = 0, seconds = 0;
    for (const Key *key = keys->items + 1; key < keys->items + keys->count; key++) {
        double within = MIN(key->time, times.to) - MAX(key[-1].time, times.from);
        double speed = vec_distance(key->placement.position, key[-1].placement.position) / (key->time - key[-1].time);
        if (within > 0 && speed < JUMP_SPEED) length += speed * within, seconds += within;
    }
    return seconds > 0 ? length / seconds : 0;
}

static void add_roles(const Scene *scene, Crowd *crowd, Agent *agent, Roles *roles) {
    if (!agent->cue_count)
        ARRAY_PUSH(*roles,
                   (Role){agent, agent->clip, &agent->take, agent->rate, travel_speed(scene, agent, span_always())});
    for (int32_t c = 0; c < agent->cue_count; c++) {
        Cue *cue = &crowd->cues.items[agent->first_cue + c];
        Span times = {c ? cue->at : -INFINITY, c + 1 < agent->cue_count ? cue[1].at : INFINITY};
        ARRAY_PUSH(*roles, (Role){agent, cue->clip, &cue->take, cue->rate, travel_speed(scene, agent, times)});
    }
}

/* Equal for the same clip in the same outfit. */
static uint64_t kind_of(const Role *role) {
    const int64_t parts[] = {role->agent->character, role->clip, role->agent->loop, (int64_t)role->agent->wears};
    return hash_bytes(0, parts, sizeof parts);
}

/* It walks straight ahead from where the first of its players starts, at their mean speed, rate and size. */
static void add_performer(Scene *scene, const Role *roles, const Keyed *players, int64_t count, double offset) {
    const Role *first = &roles[players->value];
    Agent agent = *first->agent;
    agent.position = agent_placement(scene, first->agent, 0).position;
    agent.speed = agent.rate = agent.scale = agent.inertia = 0;
    for (const Keyed *player = players; player < players + count; player++) {
        const Role *role = &roles[player->value];
        agent.speed += role->speed / (double)count;
        agent.rate += fabs(role->rate) / (double)count;
        agent.scale += role->agent->scale / (double)count;
        agent.inertia += role->agent->inertia / (double)count;
        *role->take = (int32_t)scene->performers.count;
    }
    agent.rate = clamp(agent.rate, SLOWEST_RATE, FASTEST_RATE);
    agent.inertia = MIN(agent.inertia, 1);
    agent.clip = first->clip;
    agent.path = agent.cuts = agent.take = NONE;
    agent.cue_count = 0;
    agent.active = span_always();
    agent.simulate = true;
    ARRAY_PUSH(scene->performers, (Performer){agent, offset});
}

/* By kind; within it by speed, so that each take suits its players; and at equal speeds at random. */
static Keyed *order_roles(const Roles *roles, uint64_t seed) {
    Keyed *order = NEW(Keyed, roles->count);
    for (int64_t r = 0; r < roles->count; r++) order[r] = (Keyed){hash_with(hash_text(seed, "takes"), (uint64_t)r), r};
    sort_keyed(order, roles->count);
    for (int64_t r = 0; r < roles->count; r++) order[r].key = sort_key_of(roles->items[order[r].value].speed);
    sort_keyed(order, roles->count);
    for (int64_t r = 0; r < roles->count; r++) order[r].key = kind_of(&roles->items[order[r].value]);
    sort_keyed(order, roles->count);
    return order;
}

void assign_takes(Scene *scene, const CrowdDraft *draft, int64_t first_agent) {
    Crowd *crowd = draft->crowd;
    Roles roles = {0};
    int64_t count = scene->agents.count - first_agent;
    Agent *agents = agent_list_take(&scene->agents, first_agent);
    for (Agent *agent = agents; agent < agents + count; agent++)
        if (agent->simulate && agent->wears) add_roles(scene, crowd, agent, &roles);
    Keyed *order = order_roles(&roles, draft->seed);
    for (int64_t first = 0, end = 0; first < roles.count; first = end) {
        while (end < roles.count && order[end].key == order[first].key) end++;
        int64_t players = end - first, takes = MIN(crowd->takes, players);
        for (int64_t t = 0; t < takes; t++)
            add_performer(scene, roles.items, order + first + players * t / takes,
                          players * (t + 1) / takes - players * t / takes, (double)t / (double)takes);
    }
    for (Agent *agent = agents; agent < agents + count; agent++) {
        if (agent->simulate && agent->wears && agent->cue_count) agent->take = crowd->cues.items[agent->first_cue].take;
        agent->simulate = false;
        agent_list_add(&scene->agents, *agent);
    }
    free(agents);
    free(order);
    ARRAY_FREE(roles);
}
