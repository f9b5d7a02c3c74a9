/* Characters, crowds and their agents. A character's own space is its bind pose, in metres, standing upright in the
 * scene's axes; the garments that it wears are placed in that space. */
#pragma once

#include "scene/garment.h"

struct BakedMotion;
struct Rig;

enum { MOST_WORN = 64 };

typedef struct {
    char *name;
    struct Rig *rig; /* a skinned body, or NULL */
    int32_t mesh;    /* in Scene.meshes for a body with no rig, else NONE */
    int32_t cache;   /* in Scene.caches, or NONE */
    double friction;
    double offset;
    Garments wears; /* at most MOST_WORN */
    /* An agent with materials of its own plays a variant of its crowd's character. That owns `wears` and their
     * `materials`, and borrows all else. */
    bool is_variant;
} Character;

/* One clip of an agent's `play`. */
typedef struct {
    double at, blend;
    double phase, rate; /* with the agent's own worked in */
    int32_t take;       /* in Scene.performers, where the agent plays takes */
    int32_t clip;       /* in the character's rig, or NONE for the bind pose */
} Cue;

typedef enum { LOOP_IF_CLOSED, LOOP_ALWAYS, LOOP_NEVER } Looping;

typedef ARRAY(double) CutTimes;

typedef struct {
    char *name;
    int32_t character;
    Groups groups;
    ARRAY(CutTimes) cut_lists;
    int32_t takes; /* for each clip and outfit, or 0 */
    ARRAY(Cue) cues;
    struct BakedMotion *motion; /* or NULL */
} Crowd;

/* With defaults and draws resolved. Use agent_placement rather than the fields of its motion. */
typedef struct {
    int32_t crowd;
    int32_t character; /* its crowd's, or a variant of that */
    int32_t index;     /* in its crowd, as in its name; `--only` does not change it */
    int32_t number;    /* in Scene.agents */
    Vec3 position;     /* at time 0; with a path, what is added to the path's position */
    double heading;    /* degrees about up */
    double speed;      /* along the heading; 0 with a path */
    double scale;
    int32_t path; /* in Scene.paths, or NONE */
    int32_t clip; /* in the character's rig, or NONE for the bind pose */
    double phase, rate;
    int32_t first_cue, cue_count; /* in its crowd's cues, in order of time; they stand in for `clip` */
    Looping loop;
    double inertia;
    int32_t cuts;    /* in its crowd's cut_lists, or NONE where cuts are guessed */
    uint64_t wears;  /* one bit for each of the character's garments */
    uint64_t stored; /* in a retake: those of them that play as stored */
    bool is_retaken; /* `--only` names it, or something that it wears */
    Span active;
    bool simulate;
    int32_t take; /* in Scene.performers, or NONE. With one, `simulate` is off. */
} Agent;

/* An agent that is simulated out of sight, so that others can play its cloth as a take. */
typedef struct {
    Agent agent;   /* its `phase` is yet to be chosen */
    double offset; /* the share of the clip at which the take starts */
} Performer;

/* Keys that agents follow. Where no key gives one of the three, each agent keeps its own. */
typedef struct {
    Motion motion;
    bool moves, turns, scales;
} Path;

static inline bool agent_wears(const Agent *agent, int64_t garment) { return agent->wears >> garment & 1; }

/* Seconds into its clip or cache, before looping. */
static inline double agent_clip_time(const Agent *agent, double time) { return agent->phase + agent->rate * time; }
