/* How agents are posed for the cloth. In the shot they move as the scene says, but for cuts (body/cuts.h).
 *
 * In a pre-roll an agent eases from the bind pose into its clip on the spot where it arrives, as if on a treadmill: the
 * air streams past it, and on arrival its clothes are given its speed. */
#pragma once

#include "body/pose.h"

typedef enum {
    STAGE_SHOT,
    STAGE_BLEND,   /* as in the shot, for clothes that are steered from take to take and meet only their wearer */
    STAGE_PREROLL, /* before frame 0, or out of sight before a late entry */
    STAGE_RESCUE   /* the same in still air and with no colliders, into the pose of the arrival, which is held */
} Stage;

typedef struct {
    const Cast *cast;
    Stage stage;
    int64_t frame; /* the frame that is stepped, or for a pre-roll the one at whose end it arrives */
} Staging;

/* Seconds simulated before frame 0 for an agent, or for a free garment with NULL. Where the scene has no pre-roll, an
 * agent that starts out of the bind pose still takes a moment to dress: bending clothes into place would cross them. */
double agent_preroll(const Scene *scene, const Agent *agent);
/* The frame before the first that is simulated: 0 or below. */
int64_t preroll_first_frame(const Scene *scene);
/* The frames that a pre-roll out of sight takes. */
int64_t staging_hidden_frames(const Staging *staging);

static inline bool staging_is_seen(const Staging *staging) {
    return staging->stage == STAGE_SHOT || staging->stage == STAGE_BLEND;
}

/* Whether the cloth meets colliders and air, and a failure is a rescue. */
static inline bool staging_is_of_scene(const Staging *staging) {
    return staging->stage == STAGE_SHOT || staging->stage == STAGE_PREROLL;
}

static inline double staging_arrival(const Staging *staging) {
    return (double)staging->frame / staging->cast->scene->fps;
}

/* Whatever is active when a pre-roll arrives is so all through it. */
static inline double staging_active_time(const Staging *staging, double time) {
    return staging_is_seen(staging) ? time : staging_arrival(staging);
}

/* When a garment has been sewn and shrunk: half way through its pre-roll, or with none a moment after it starts. It is
 * worn by the agent, or free with NULL. */
double staging_fitted_time(const Staging *staging, const Agent *agent, const Garment *garment);

void staged_pose(Pose *pose, const Staging *staging, int64_t agent, double time);

/* What is taken off the wind for the agent's clothes: its speed, in a pre-roll. */
Vec3 staged_headwind(const Staging *staging, int64_t agent, double step_seconds);
