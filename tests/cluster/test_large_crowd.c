/* What a frame costs a rank must follow its own share of a crowd, and not the whole. It is counted, and not timed. */
#include "run/run.h"
#include "step/cloth/solver.h"
#include "support/launch.h"
#include "support/mannequin.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <glib.h>

enum { RANKS = 4 };

/* Of the pages of agents: those that are unpacked, or have instances made. */
static double share_of_pages_held(const Simulation *simulation) {
    const AgentList *agents = &simulation->world.scene->agents;
    int64_t held = 0;
    for (int64_t i = 0; i < agents->pages.count; i++)
        held += agents->pages.items[i].unpacked || simulation->cloth->instances.pages.items[i].made;
    return (double)held / (double)agents->pages.count;
}

/* Each of the crowd wears one triangle, on a body of another. A few are simulated, and one comes late. */
static const char *write_crowd(int rows) {
    scratch_write("scrap.obj", "v 0 1 0.1\nv 0.05 1 0.1\nv 0 1.05 0.1\nf 1 2 3\n");
    scratch_write("body.obj", "v 0 0.5 0\nv 0.5 0.5 0\nv 0 1.5 0\nf 1 2 3\n");
    return scratch_write(
        "crowd.yaml",
        scratch_text(
            "frames: 6\noutput: {format: compact}\npreroll: 0.01\nfps: 6\n"
            "characters: [{name: c, body: body.obj, wears: [{name: scrap, mesh: scrap.obj}]}]\n"
            "crowds: [{name: back, character: c, simulate: false, grid: {count: [100, %d], spacing: [1, 1]}},\n"
            "  {name: front, character: c, agents: [{position: [0, 0, 0.5]}, {position: [0.03, 0, 0.51]},\n"
            "    {position: [3, 0, 0.5], active: [0.6, 9]}]}]\n"
            "particles: [{name: dust, emitters: [{pulse: 20, box: [[0, 1, -0.3], [0.4, 1.2, 0.3]]}]}]",
            rows));
}

typedef struct {
    Simulation *simulation;
    double share_held;
    int64_t bytes_gathered;
} Cost;

/* The bytes are those of three frames, which are half a second. */
static bool count_cost(const void *context, RunProgress progress) {
    Cost *cost = (Cost *)context;
    int64_t gathered = ranks_bytes_gathered(cost->simulation->world.ranks);
    if (progress.frame == 2) cost->bytes_gathered -= gathered;
    if (progress.frame == 5) cost->bytes_gathered += gathered;
    cost->share_held = MAX(cost->share_held, share_of_pages_held(cost->simulation));
    return true;
}

static Cost cost_with(Ranks *ranks, int rows) {
    Error error;
    Session session = {.world.ranks = ranks};
    CU_ASSERT_FATAL(session_open(&session, write_crowd(rows), NULL, &(SceneOptions){0}, &error));
    char folder[256], *summary = NULL;
    g_strlcpy(folder, scratch_path("shot"), sizeof folder);
    ranks_broadcast(ranks, folder, sizeof folder);
    Cost cost = {0};
    CU_ASSERT(run_shot(&session, &(RunRequest){folder, RUN_REPLACE, count_cost, &cost, true}, &cost.simulation,
                       &summary, &error));
    g_free(summary);
    simulation_destroy(cost.simulation);
    session_close(&session);
    return cost;
}

static void a_frame_costs_a_rank_its_own_share(void) {
    if (relaunched(RANKS, __func__)) return;
    Ranks *ranks = launched_ranks();
    Cost small = cost_with(ranks, 20), large = cost_with(ranks, 80);
    double bytes_an_agent_a_frame = (double)(large.bytes_gathered - small.bytes_gathered) / (100 * (80 - 20)) / 3;
    CU_ASSERT(bytes_an_agent_a_frame < 6);
    CU_ASSERT(large.share_held < 2.0 / RANKS);
}

/* Joggers brush chains of walkers, so levels rise; with so many for each rank, groups are traded and rehearsed. */
static void traded_groups_keep_their_bits(void) {
    const char *yaml = scratch_text("frames: 4\npreroll: 0.08\noutput: {samples: 2}\nair: {turbulence: 1}\n%s"
                                    "crowds: [{name: walkers, character: dressed, wears: [skirt], clip: walk, speed: "
                                    "1.1, phase: {between: [0, 1]},\n"
                                    "    grid: {count: [2, 5], spacing: [0.58, 3]}},\n"
                                    "  {name: joggers, character: dressed, wears: [skirt], clip: jog, speed: 2.6,\n"
                                    "    agents: [{position: [0.76, 0, -0.5]}, {position: [0.76, 0, 2.45]}]}]",
                                    mannequin_characters());
    CU_ASSERT(same_frames(run_scene(1, yaml), run_scene(2, yaml)));
}

/* Pairs from two crowds, and so from two ranks, stand out of each other's reach until one lunges. */
static void a_lunge_across_ranks_is_not_missed(void) {
    scratch_write("scrap.obj", "v 0 1 0.02\nv 0.05 1 0.02\nv 0.05 1.05 0.02\nv 0 1.05 0.02\nf 1 2 3 4\n");
    scratch_write("wide.obj", "v -0.1 0.9 0.02\nv 0.2 0.9 0.02\nv 0.2 1.2 0.02\nv -0.1 1.2 0.02\nf 1 2 3 4\n");
    scratch_write("peg.obj", "v 0 0 0\nv 0.01 0 0\nv 0 0.01 0\nf 1 2 3\n");
    const char *yaml = scratch_text(
        "frames: 3\npreroll: 0\ncharacters: [{name: c, body: %s, wears: [{name: scrap, mesh: %s, pins: [{vertices: "
        "[2, 3]}]}]},\n  {name: d, body: %s, wears: [{name: wide, mesh: %s, pins: [{vertices: [2, 3]}]}]}]\n"
        "crowds: [{name: fast, character: c, cuts: [], grid: {count: [6, 1], spacing: [3, 1]},\n"
        "    keys: [{time: 0.0417, position: [0, 0, -0.6]}, {time: 0.125, position: [0, 0, 0.8]}]},\n"
        "  {name: still, character: d, grid: {count: [6, 1], spacing: [3, 1]}}]",
        scratch_path("peg.obj"), scratch_path("scrap.obj"), scratch_path("peg.obj"), scratch_path("wide.obj"));
    CU_ASSERT(same_frames(run_scene(1, yaml), run_scene(2, yaml)));
}

SUITE(TEST(a_frame_costs_a_rank_its_own_share), TEST(traded_groups_keep_their_bits),
      TEST(a_lunge_across_ranks_is_not_missed))
