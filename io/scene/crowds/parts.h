/* The steps of loading characters and crowds. For io/scene/crowds alone. */
#pragma once

#include "io/scene/loader.h"

extern const Section clip_section, cue_section, path_row_section;

enum { MOST_CUES = 1 << 24 };

/* What path_row_section fills. */
typedef struct {
    double time, heading;
    Vec3 position;
} PathRow;

/* What the agents of one crowd share while they are made. */
typedef struct {
    const Node *node;
    Crowd *crowd;
    AgentRecipe *recipe;
    Agent next; /* with the defaults and the next index */
    uint64_t seed;
    Names clips, garments;
    GHashTable *paths[2]; /* from a list of keys to its place in Scene.paths, plus one; the second for `face: path` */
    GHashTable *variants; /* from a choice of materials, as text, to its character, plus one */
} CrowdDraft;

/* The agent's own value or else its crowd's, after any draw. `own` may be NULL. */
static inline const Node *agent_value(const CrowdDraft *draft, const Node *own, const char *key, uint64_t draw) {
    const Node *node = node_get(own, key);
    return value_pick(key, node ? node : node_get(draft->node, key), draw);
}

/* Adds a character's `clips` to its rig (clips.c). */
bool load_clips(Loader *loader, const Node *list, struct Rig *rig);

/* An agent's `clip`, `play` and `loop` (play.c). */
bool load_animation(Loader *loader, const CrowdDraft *draft, const Node *own, uint64_t draw, Agent *agent);

/* An agent's `material` (materials.c). It may move Scene.characters. */
bool load_agent_materials(Loader *loader, const CrowdDraft *draft, const Node *own, uint64_t draw, Agent *agent);

/* An agent's `keys`, `speed` and `face` (paths.c). */
bool load_travel(Loader *loader, const CrowdDraft *draft, const Node *own, uint64_t draw, Vec3 crowd_position,
                 Agent *agent);
/* Appends a path to the scene for each agent of a crowd's `paths` file, in the order of their names. */
bool load_paths(Loader *loader, const Node *crowd);

/* Once the crowd's agents are made, from `first_agent` on: gives each its takes (takes.c). */
void assign_takes(Scene *scene, const CrowdDraft *draft, int64_t first_agent);
