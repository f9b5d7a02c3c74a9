/* The characters of a scene, ready to be posed. But for the filings, it is constant and the same on every rank.
 * Agents are named by their index in Scene.agents, and are pure functions of time (body/pose.h). */
#pragma once

#include "body/body.h"

typedef struct Binding Binding;
typedef struct Envelopes Envelopes;
typedef struct Filings Filings;
typedef struct Locomotion Locomotion;

/* When an agent is on stage, and for whom. */
typedef struct {
    Span active;
    Groups groups;
    bool moves;
} Presence;

typedef struct Cast {
    const Scene *scene;
    Simd simd;
    Body **bodies;           /* one for each character; NULL where no agent plays it. A variant's is a shallow copy. */
    Binding ***bindings;     /* [character][garment in `wears`], where there is a body */
    Envelopes **envelopes;   /* likewise, one for each character */
    Locomotion **locomotion; /* likewise */
    Affine **anchors;        /* [crowd][cue]: see playback_prepare */
    struct Take *takes;      /* by performer, once they are simulated; see body/take.h */
    ARRAY(Presence) presences; /* of all agents, with few that repeat */
    Filings *filings;          /* of this rank; see body/filing.h */
} Cast;

static inline const Agent *cast_agent(const Cast *cast, int64_t agent) { return scene_agent(cast->scene, agent); }

static inline const Crowd *cast_crowd(const Cast *cast, int64_t agent) {
    return &cast->scene->crowds.items[cast_agent(cast, agent)->crowd];
}

static inline const Body *cast_body(const Cast *cast, int64_t agent) {
    return cast->bodies[cast_agent(cast, agent)->character];
}

static inline const Locomotion *cast_locomotion(const Cast *cast, int64_t agent) {
    return cast->locomotion[cast_crowd(cast, agent)->character];
}

/* Whether its pose may be another than the bind pose. */
static inline bool agent_is_animated(const Scene *scene, const Agent *agent) {
    return agent->clip != NONE || agent->cue_count || scene->crowds.items[agent->crowd].motion ||
           agent_character(scene, agent)->cache != NONE;
}

/* For one of the garments in the `wears` of the agent's character. */
static inline const Binding *cast_binding(const Cast *cast, int64_t agent, const Garment *garment) {
    int64_t slot = garment - cast_body(cast, agent)->character->wears.items;
    return cast->bindings[cast_crowd(cast, agent)->character][slot];
}
