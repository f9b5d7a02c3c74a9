/* Where one crew at a time is stepped through a slice: its island, its halos, and scratch that all crews reuse. */
#pragma once

#include "cloth/collider_touch.h"
#include "cloth/guard.h"
#include "cloth/pairing.h"
#include "cloth/pins.h"
#include "partition/circle.h"
#include "step/cloth/plan.h"

enum { KEPT_SKINS = 24 };

typedef struct {
    Skin *skin;
    int64_t agent;
    double posed_to;
    int64_t last_used;
} KeptSkin;

/* One step, `index` from 0 in its frame. */
typedef struct {
    double from, to;
    float seconds;
    int index;
} Step;

/* A garment on its way through the material passes. */
typedef struct {
    MaterialRun run;
    SoftPins soft_pins;
    int passes_per_bend;
} Job;

struct Workshop {
    const World *world;
    Island island;
    Guard guard;
    bool shared;      /* the crew has neighbours on other ranks */
    bool marks_about; /* some vertex of the crew, on any rank, may have a mark */
    Halo all_ghosts, stretch_ghosts, bend_ghosts, contact_ghosts;
    Circle circle;
    int32_t *extra_share; /* by rank: of the pairs between it and this one, how many more than half this one takes */
    double pair_seconds;  /* on the timers at the start of the step */
    Indices row_of_slot;  /* see island_add_patch; zero between garments, so that most of it is never in memory */
    ARRAY(FixedRow) step_start;

    ARRAY(Job) jobs; /* as many as were ever needed at once */
    int64_t job_count;
    ARRAY(Spans) spans;
    ARRAY(PinTarget) pin_targets;
    Pose pin_pose;

    Walls *walls;
    Nearby *nearby;
    Indices near_agents;
    KeptSkin skins[KEPT_SKINS];
    int64_t skin_uses;
    ARRAY(SkinMemory) skin_memory; /* see patch_memory */
    ARRAY(Row) touch_rows;
};

Workshop *workshop_create(const World *world);
void workshop_free_halos(Workshop *shop);
void workshop_destroy(Workshop *shop);

/* Each patch's run is followed by a spare batch. */
static inline SkinMemory *patch_memory(const Workshop *shop, const IslandPatch *patch) {
    return shop->skin_memory.items + patch->first_row + BATCH * (patch - shop->island.patches.items);
}

/* The air's velocity at each held vertex, patch after patch, or one for all. */
typedef struct {
    Vec3 uniform;
    Vec3 *velocities;
    int64_t *first_of_held;
} Winds;

/* Lays out a crew as the island. Only the shared crew has ghosts. */
void workshop_assemble(Cloth *cloth, const Crew *crew, Claims ghosts);
/* Collective, after the shared crew has been laid out. If that is `wanted` on any rank, makes its halos and returns
 * true; all calls below are then collective in its circle. */
bool workshop_connect(Cloth *cloth, bool wanted);
/* Takes the crew's state. `suspect` has all of it checked for tangles. */
void workshop_load(Cloth *cloth, const Crew *crew, const Winds *winds, bool suspect);
/* Leaves the outcome in the held patches' `next`. */
void workshop_unload(Cloth *cloth, const Crew *crew, float step_seconds);

/* exchange.c: these do nothing in a crew that is not shared. */

/* Copies owned rows to their ghosts; in one call, or in two with other work between them. */
void workshop_exchange(Workshop *shop, Halo *halo, void *rows);
void workshop_send(Workshop *shop, Halo *halo, const void *rows);
void workshop_receive(Workshop *shop, Halo *halo, void *rows);
/* The same for the rows whose w is not zero, or with NULL for none; see halo_report_begin. */
RowReports workshop_report(Workshop *shop, HaloWay way, void *rows);
/* Reports the sums of the ghosts in contacts, and adds other ranks' to the island's. Returns whether any came. */
void workshop_send_sums(Workshop *shop);
bool workshop_receive_sums(Workshop *shop);
/* After a search: gives contact_ghosts the ghosts that contacts read, in place of those it had if `afresh`. */
void workshop_follow_contacts(Workshop *shop, bool afresh);
/* Before and after a step. The neighbour that spends less time on pairs takes more of theirs in the next. */
void workshop_take_shares(Cloth *cloth);
void workshop_shift_shares(Workshop *shop);
/* The bits that are set on any rank whose cloth may touch this one's, directly or through others. */
uint8_t workshop_anywhere(Workshop *shop, uint8_t bits);

/* The agent's skin through the step. It lasts until KEPT_SKINS others have been asked for. */
Skin *workshop_skin(Workshop *shop, int64_t agent, Step step);
/* After material_begin: gives the garment's vertices their planes from bodies and colliders. */
void workshop_touch(Workshop *shop, const IslandGarment *garment, MaterialRun *material, Step step);

/* Finds each garment's forces and planes, and leaves the expected motion in the move rows. */
void workshop_begin_step(Workshop *shop, Step step);
/* The parts of a material pass. */
void workshop_bend(Workshop *shop, int pass);
void workshop_predict(Workshop *shop);
void workshop_stretch(Workshop *shop, int pass);
void workshop_settle(Workshop *shop, int pass, bool predicts);

/* collide.c: marks and nudges cloth that is crossed. Such garments go into `tangles`, unless it is NULL. */
void workshop_untangle(Workshop *shop, Step step, Tangles *tangles);
/* Finds the pairs along the motion that is expected in the rest of the step. */
void workshop_search_ahead(Workshop *shop, Pairing what, float seconds_left);
/* The contacts' part in a material pass. */
void workshop_support(Workshop *shop);
/* One collision run: impacts, separation and the guard. It moves the start rows to its end. */
void workshop_collide(Workshop *shop, float seconds, MoveTotals *totals);

/* One step of the crew. */
void workshop_step(Cloth *cloth, Step step, MoveTotals *totals, Tangles *tangles);
