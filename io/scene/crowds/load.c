/* Crowds and their agents. */
#include "body/rig.h"
#include "core/hash.h"
#include "io/motion/file.h"
#include "io/scene/crowds/parts.h"
#include "io/text.h"

/* A cell of a spreadsheet may list several garments with only blanks between. */
static bool add_garments(Loader *loader, const CrowdDraft *draft, const Node *node, uint64_t *wears) {
    int32_t garment = names_find(&draft->garments, node->text);
    if (garment != NONE) *wears |= UINT64_C(1) << garment;
    if (garment != NONE || text_same(node->text, "none")) return true;
    char words[LONGEST_NAME + 1], *rest = words;
    g_strlcpy(words, node->text, sizeof words);
    for (Node word = *node; (word.text = text_next_word(&rest)); *wears |= UINT64_C(1) << garment)
        if (!load_reference(loader, &word, "wears", "garment", &draft->garments, &garment)) return false;
    return true;
}

static bool find_garments(Loader *loader, const CrowdDraft *draft, const Node *node, uint64_t *wears) {
    int64_t count = draft->garments.list.count;
    *wears = node || !count ? 0 : UINT64_MAX >> (MOST_WORN - count);
    NodeList list = value_list(node);
    for (int64_t g = 0; g < list.count; g++)
        if (!add_garments(loader, draft, &list.items[g], wears)) return false;
    return true;
}

/* `node` may be NULL. */
static int32_t add_cuts(Loader *loader, Crowd *crowd, const Node *node, int32_t otherwise) {
    if (!node) return otherwise;
    CutTimes *times = APPEND(crowd->cut_lists, (CutTimes){0});
    NodeList list = value_list(node);
    for (int64_t c = 0; c < list.count; c++)
        ARRAY_PUSH(*times,
                   value_get(section_find(&agent_section, "cuts"), &list.items[c], loader->scene->unit, 0).numbers[0]);
    return (int32_t)crowd->cut_lists.count - 1;
}

static bool too_many(Loader *loader, const Node *node, const char *key) {
    return node_fail(node, loader->error, "%s: a scene can have %d agents at most", key, MOST_AGENTS);
}

/* `own` is NULL for an agent with no keys of its own. */
static bool make_agent(Loader *loader, CrowdDraft *draft, const Node *own, Agent *agent) {
    if (loader->scene->agents.count == MOST_AGENTS) return too_many(loader, own, "agents");
    *agent = draft->next;
    uint64_t draw = hash_with(draft->seed, (uint64_t)draft->next.index++);
    section_fill(&agent_section, draft->node, loader->scene->unit, draw, agent);
    Vec3 crowd_position = agent->position;
    section_fill(&agent_section, own, loader->scene->unit, draw, agent);
    agent->position = vec_add(agent->position, agent_rows_place(&draft->recipe->rows, agent->index));
    agent->cuts = add_cuts(loader, draft->crowd, node_get(own, "cuts"), agent->cuts);
    return load_animation(loader, draft, own, draw, agent) && load_agent_materials(loader, draft, own, draw, agent) &&
           find_garments(loader, draft, agent_value(draft, own, "wears", draw), &agent->wears) &&
           load_travel(loader, draft, own, draw, crowd_position, agent);
}

static bool add_agent(Loader *loader, const Node *own, void *draft) {
    Agent agent = {0};
    if (!make_agent(loader, draft, own, &agent)) return false;
    agent_list_add(&loader->scene->agents, agent);
    return true;
}

static bool add_grid(Loader *loader, CrowdDraft *draft, const Node *node) {
    AgentGrid grid = {0};
    load_plain(loader, &agent_grid_section, node, &grid);
    if ((double)loader->scene->agents.count + grid.count.x * grid.count.z > MOST_AGENTS)
        return too_many(loader, node_get(node, "count"), "count");
    AgentRows rows = draft->recipe->rows = (AgentRows){(int32_t)grid.count.x, (int32_t)grid.count.z, grid.spacing.x,
                                                       grid.spacing.z, scene_upright(loader->scene)};
    for (int32_t i = 0; i < rows.columns * rows.rows; i++)
        if (!add_agent(loader, NULL, draft)) return false;
    return true;
}

/* The crowd's keys that its file takes the place of would do nothing. */
static bool refuse_keys(Loader *loader, const Node *crowd, const char *file_key, const char *const *keys) {
    for (; *keys; keys++)
        if (node_get(crowd, *keys))
            return node_fail(node_get(crowd, *keys), loader->error, "%s: a crowd with `%s` takes that from its file",
                             *keys, file_key);
    return true;
}

static bool add_path_agents(Loader *loader, CrowdDraft *draft) {
    Scene *scene = loader->scene;
    int64_t first = scene->paths.count;
    if (!refuse_keys(loader, draft->node, "paths", WORDS("speed", "keys")) || !load_paths(loader, draft->node))
        return false;
    for (int64_t path = first; path < scene->paths.count; path++) {
        Agent agent = {0};
        if (!make_agent(loader, draft, NULL, &agent)) return false;
        agent.path = (int32_t)path;
        agent_list_add(&scene->agents, agent);
    }
    return true;
}

static bool add_baked_agents(Loader *loader, CrowdDraft *draft) {
    const Node *file = node_get(draft->node, "motion");
    const Rig *rig = loader->scene->characters.items[draft->crowd->character].rig;
    if (!rig) return node_fail(file, loader->error, "motion: baked joints need a skinned GLB, glTF or FBX body");
    if (!refuse_keys(loader, draft->node, "motion", WORDS("clip", "play", "loop"))) return false;
    if (node_get(draft->node, "takes"))
        return node_fail(node_get(draft->node, "takes"), loader->error,
                         "takes: agents with baked joints share no clips, so they can share no takes");
    Affine upright = scene_upright(loader->scene);
    BakedMotion *motion = draft->crowd->motion =
        motion_open(load_path(loader, file), draft->crowd->name, rig, &upright, loader->error);
    if (!motion) return node_blame(file, "motion", loader->error);
    if (loader->scene->agents.count + motion->agent_count > MOST_AGENTS) return too_many(loader, file, "motion");
    baked_prepare(motion);
    loader->checker.hash = hash_with(loader->checker.hash, motion_layout_hash(motion));
    for (int64_t agent = 0; agent < motion->agent_count; agent++)
        if (!add_agent(loader, NULL, draft)) return false;
    return true;
}

static bool add_agents(Loader *loader, CrowdDraft *draft) {
    if (node_get(draft->node, "paths")) return add_path_agents(loader, draft);
    if (node_get(draft->node, "motion")) return add_baked_agents(loader, draft);
    const Node *agents = node_get(draft->node, "agents");
    if (!agents) return add_grid(loader, draft, node_get(draft->node, "grid"));
    if (agents->kind == NODE_TEXT) return load_table(loader, agents, "agents", &agent_section, add_agent, draft);
    EACH_ITEM (node, agents)
        if (!add_agent(loader, node, draft)) return false;
    return true;
}

static void write_recipe(const CrowdDraft *draft, double unit) {
    AgentRecipe *recipe = draft->recipe;
    Agent usual = draft->next;
    section_fill(&agent_section, draft->node, unit, 0, &usual);
    recipe->seed = draft->seed;
    recipe->position = usual.position;
    for (const Field *field = agent_section.fields; field < agent_section.fields + agent_section.count; field++) {
        const Node *ends = node_get(node_get(draft->node, field->name), "between");
        if (!ends || field->size < sizeof(double)) continue;
        Value low = value_get(field, &ends->items[0], unit, 0), high = value_get(field, &ends->items[1], unit, 0);
        AgentDraw draw = {field->name, field->offset, .count = low.count};
        COPY(draw.low, low.numbers, draw.count);
        COPY(draw.high, high.numbers, draw.count);
        ARRAY_PUSH(recipe->draws, draw);
    }
}

static bool load_agents(Loader *loader, const Node *node, Crowd *crowd) {
    const Scene *scene = loader->scene;
    const Character *character = &scene->characters.items[crowd->character];
    CrowdDraft draft = {.node = node,
                        .crowd = crowd,
                        .next.take = NONE,
                        .next.character = crowd->character,
                        .next.crowd = (int32_t)(crowd - scene->crowds.items),
                        .seed = hash_text((uint64_t)scene->seed, crowd->name),
                        .paths = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)},
                        .variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    section_fill_defaults(&agent_section, &draft.next);
    draft.next.cuts = add_cuts(loader, crowd, node_get(node, "cuts"), NONE);
    draft.recipe = agent_list_recipe(&loader->scene->agents, draft.next.crowd);
    write_recipe(&draft, scene->unit);
    ARRAY_EACH (garment, character->wears) names_add(&draft.garments, garment->name);
    if (character->rig)
        ARRAY_EACH (clip, character->rig->clips) names_add(&draft.clips, clip->name);
    int64_t first = scene->agents.count;
    bool done = add_agents(loader, &draft);
    const Node *takes = node_get(node, "takes");
    if (takes) crowd->takes = (int32_t)value_get(section_find(&crowd_section, "takes"), takes, 1, 0).numbers[0];
    if (done && crowd->takes) assign_takes(loader->scene, &draft, first);
    names_free(&draft.garments);
    names_free(&draft.clips);
    g_hash_table_destroy(draft.paths[0]);
    g_hash_table_destroy(draft.paths[1]);
    g_hash_table_destroy(draft.variants);
    return done;
}

bool load_crowds(Loader *loader) {
    const Node *list = node_get(loader->root, "crowds");
    Names taken = {0};
    bool fine = true;
    for (int64_t c = 0; fine && c < node_length(list); c++) {
        const Node *node = &list->items[c];
        Crowd *crowd = APPEND(loader->scene->crowds, (Crowd){0});
        fine = load_name(loader, node, &taken, &crowd->name) && load_groups(loader, node, &crowd->groups) &&
               load_reference(loader, node_get(node, "character"), "character", "character", &loader->characters,
                              &crowd->character) &&
               load_agents(loader, node, crowd);
    }
    names_free(&taken);
    return fine;
}
