/* `--only`: drops the garments, agents and particles that were not asked for. What stays keeps its name, index, layer
 * and draws, so it is simulated as in the whole scene. */
#include "core/hash.h"
#include "io/scene/loader.h"

typedef struct {
    bool *garments, *systems, *agents;
    uint64_t *wears; /* for each agent */
} Selection;

/* What follows `step/` at the start of a name: "" if the name is just the step, NULL if it starts otherwise. */
static const char *after(const char *name, const char *step) {
    size_t length = strlen(step);
    if (strncmp(name, step, length) != 0) return NULL;
    return !name[length] ? "" : name[length] == '/' && name[length + 1] ? name + length + 1 : NULL;
}

static uint64_t worn_named(const Scene *scene, const Agent *agent, const char *name) {
    const Garments *wears = &agent_character(scene, agent)->wears;
    for (int64_t g = 0; g < wears->count; g++)
        if (strcmp(wears->items[g].name, name) == 0) return agent->wears & UINT64_C(1) << g;
    return 0;
}

/* Takes `crowd`, `crowd/index`, `crowd/index/garment`, and a worn garment's bare name for all who wear it. */
static bool names_agent(const Scene *scene, const Agent *agent, const char *name, uint64_t *wears) {
    const char *rest = after(name, scene->crowds.items[agent->crowd].name);
    if (rest && *rest) {
        char index[16];
        snprintf(index, sizeof index, "%d", agent->index);
        rest = after(rest, index);
    }
    *wears = rest && !*rest ? agent->wears : worn_named(scene, agent, rest ? rest : name);
    return *wears || (rest && !*rest);
}

static bool select_named(const Scene *scene, const char *name, Selection *selection) {
    bool found = false;
    for (int64_t g = 0; g < scene->garments.count; g++)
        if (strcmp(scene->garments.items[g].name, name) == 0) found = selection->garments[g] = true;
    for (int64_t s = 0; s < scene->particles.count; s++)
        if (strcmp(scene->particles.items[s].name, name) == 0) found = selection->systems[s] = true;
    EACH_AGENT (agent, scene->agents) {
        uint64_t wears = 0;
        if (names_agent(scene, agent, name, &wears)) found = selection->agents[agent->number] = true;
        selection->wears[agent->number] |= wears;
    }
    return found;
}

static bool no_such_name(const Scene *scene, const char *name, Error *error) {
    Names known = {0};
    Agent last = {.index = NONE};
    ARRAY_EACH (garment, scene->garments) names_add(&known, garment->name);
    ARRAY_EACH (crowd, scene->crowds) names_add(&known, crowd->name);
    ARRAY_EACH (system, scene->particles) names_add(&known, system->name);
    EACH_AGENT (agent, scene->agents)
        if (after(name, scene->crowds.items[agent->crowd].name)) last = *agent;
    if (last.index != NONE)
        error_set(error, STATUS_BAD_INPUT,
                  "--only %.300s: no such agent, or it wears no such garment; `%s` has agents 0 to %d", name,
                  scene->crowds.items[last.crowd].name, last.index);
    else
        error_set(error, STATUS_BAD_INPUT,
                  "--only %.300s: no agent, crowd, garment or particle system has this name; %s", name,
                  names_hint(&known, name).text);
    names_free(&known);
    return false;
}

static void keep_cloth(Scene *scene, const Selection *selection, uint64_t *hash) {
    int64_t kept = 0;
    for (int64_t g = 0; g < scene->garments.count; g++) {
        *hash = hash_with(*hash, selection->garments[g]);
        if (selection->garments[g])
            scene->garments.items[kept++] = scene->garments.items[g];
        else
            garment_free(&scene->garments.items[g]);
    }
    scene->garments.count = kept;
    int64_t count = scene->agents.count;
    Agent *agents = agent_list_take(&scene->agents, 0);
    for (int64_t a = 0; a < count; a++) {
        *hash = hash_with(hash_with(*hash, selection->agents[a]), selection->wears[a]);
        agents[a].wears = selection->wears[a];
        if (selection->agents[a]) agent_list_add(&scene->agents, agents[a]);
    }
    free(agents);
}

/* In a retake the rest stays, to play as stored; but for clothes that were never simulated, which touch nothing. */
static void store_cloth(Loader *loader, const Selection *selection, uint64_t *hash) {
    Scene *scene = loader->scene;
    loader->stored_garments = NEW(bool, scene->garments.count);
    for (int64_t g = 0; g < scene->garments.count; g++) {
        *hash = hash_with(*hash, selection->garments[g]);
        loader->stored_garments[g] = !selection->garments[g];
    }
    int64_t count = scene->agents.count;
    Agent *agents = agent_list_take(&scene->agents, 0);
    for (int64_t a = 0; a < count; a++) {
        Agent *agent = &agents[a];
        *hash = hash_with(hash_with(*hash, selection->agents[a]), selection->wears[a]);
        agent->is_retaken = selection->agents[a];
        if (!agent->simulate) agent->wears = selection->wears[a];
        if (!agent->wears) agent->take = NONE;
        agent->stored = agent->wears & ~selection->wears[a];
        agent_list_add(&scene->agents, *agent);
    }
    free(agents);
}

/* A system's place is its number in the output, so systems stay, without emitters, as long as one is wanted. */
static void keep_particles(Scene *scene, const Selection *selection, uint64_t *hash) {
    bool any = false;
    for (int64_t s = 0; s < scene->particles.count; s++) {
        *hash = hash_with(*hash, selection->systems[s]);
        any |= selection->systems[s];
        if (!selection->systems[s]) system_free_emitters(&scene->particles.items[s]);
    }
    if (any) return;
    ARRAY_EACH (system, scene->particles) system_free(system);
    ARRAY_FREE(scene->particles);
}

bool load_only(Loader *loader, const SceneOptions *options) {
    if (!options->only_count)
        return !options->against ||
               error_set(loader->error, STATUS_BAD_INPUT, "--against needs --only, to say what is simulated again");
    Scene *scene = loader->scene;
    Selection selection = {NEW(bool, scene->garments.count), NEW(bool, scene->particles.count),
                           NEW(bool, scene->agents.count), NEW(uint64_t, scene->agents.count)};
    bool fine = true;
    for (int o = 0; fine && o < options->only_count; o++)
        fine =
            select_named(scene, options->only[o], &selection) || no_such_name(scene, options->only[o], loader->error);
    if (options->against)
        store_cloth(loader, &selection, &loader->checker.hash);
    else
        keep_cloth(scene, &selection, &loader->checker.hash);
    keep_particles(scene, &selection, &loader->checker.hash);
    free(selection.garments);
    free(selection.systems);
    free(selection.agents);
    free(selection.wears);
    return fine;
}
