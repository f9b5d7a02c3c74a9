/* Crowds from grids, lists and spreadsheets, and `--only`. */
#include "core/hash.h"
#include "support/scenes.h"
#include "support/scratch.h"
#include "support/suite.h"

#define ASSERT_AT(point, ...) CU_ASSERT(vec_distance(point, (Vec3){__VA_ARGS__}) < 1e-12)

static const char *crowd_text(const char *settings, const char *crowd) {
    scratch_sheet("sheet.obj", 2, 1);
    return scratch_text("frames: 1\n%s\ncharacters: [{name: a, body: sheet.obj, wears: [{name: shirt, mesh: sheet.obj},"
                        " {name: long coat, mesh: sheet.obj}, {name: hat, mesh: sheet.obj}]}]\n"
                        "crowds: [{name: street, character: a, %s}]",
                        settings, crowd);
}

static Vec3 place_of(const Scene *scene, int agent, double time) {
    return agent_placement(scene, scene_agent(scene, agent), time).position;
}

static void grid_is_centred_and_upright(void) {
    static const char grid[] = "position: [10, 0, 0], speed: 2, grid: {count: [3, 2], spacing: [1, 4]}";
    Scene *scene = scene_of(crowd_text("", grid), NULL), *z_up = scene_of(crowd_text("up: z", grid), NULL);
    CU_ASSERT_EQUAL(scene->agents.count, 6);
    ASSERT_AT(place_of(scene, 0, 0), 9, 0, -2);
    ASSERT_AT(place_of(scene, 5, 1), 11, 0, 4);
    ASSERT_AT(place_of(z_up, 5, 1), 11, -4, 0);
    scene_free(scene);
    scene_free(z_up);
}

static void paths_and_speeds(void) {
    Scene *scene =
        scene_of(crowd_text("", "heading: 90, keys: [{time: 0, position: [0, 0, 0]}, {time: 2, position: [0, 0, 8]}],"
                                " agents: [{position: [1, 0, 0]}, {speed: 3},"
                                " {position: [5, 5, 5], keys: [{time: 0, position: [0, 1, 0]}]}]"),
                 NULL);
    ASSERT_AT(place_of(scene, 0, 1), 1, 0, 4);
    ASSERT_AT(agent_placement(scene, scene_agent(scene, 0), 1).rotation, 0, 90, 0);
    ASSERT_AT(place_of(scene, 1, 1), 3, 0, 0);
    ASSERT_AT(place_of(scene, 2, 1), 0, 1, 0);
    scene_free(scene);
}

static void draws_depend_on_seed_and_index_alone(void) {
    static const char form[] = "phase: {between: [1, 3]}, rate: {between: [1, 3]}, wears: {one_of: [[hat], []]},"
                               " grid: {count: [%d, 1], spacing: [1, 1]}";
    Scene *many = scene_of(crowd_text("", scratch_text(form, 1000)), NULL);
    Scene *few = scene_of(crowd_text("", scratch_text(form, 5)), NULL);
    Scene *reseeded = scene_of(crowd_text("seed: 1", scratch_text(form, 5)), NULL);
    double phases = 0, products = 0, hats = 0;
    EACH_AGENT (agent, many->agents) {
        CU_ASSERT(agent->phase >= 1 && agent->phase < 3);
        phases += agent->phase, products += (agent->phase - 2) * (agent->rate - 2), hats += agent->wears == 4;
    }
    CU_ASSERT(fabs(phases / 1000 - 2) < 0.06 && fabs(products / 1000) < 0.04 && fabs(hats - 500) < 60);
    CU_ASSERT(scene_agent(few, 4)->phase == scene_agent(many, 4)->phase);
    CU_ASSERT(scene_agent(few, 4)->phase != scene_agent(reseeded, 4)->phase);
    scene_free(many);
    scene_free(few);
    scene_free(reseeded);
}

static void a_drawn_crowd_takes_a_few_bytes_an_agent(void) {
    Scene *scene =
        scene_of(crowd_text("", "phase: {between: [1, 3]}, scale: {between: [0.9, 1.1]}, position: [0.3, 0, 7], "
                                "wears: {one_of: [[hat], []]}, grid: {count: [37, 40], spacing: [0.7, 1.3]}"),
                 NULL);
    CU_ASSERT(scene->agents.differences.count < 4 * scene->agents.count);
    scene_free(scene);
}

static bool are_listed(const AgentList *list, const Agent *agents, int64_t count) {
    bool same = list->count == count;
    EACH_AGENT (agent, *list) {
        const Agent *given = &agents[agent->number];
        same &= agent->crowd == given->crowd && agent->index == given->index && agent->phase == given->phase &&
                vec_distance(agent->position, given->position) == 0 && agent->wears == given->wears &&
                agent->path == given->path && agent->take == given->take;
    }
    return same;
}

static void any_agents_are_unpacked_as_they_were_added(void) {
    enum { COUNT = 150 };
    Agent agents[COUNT], next = {0};
    AgentList list = {0};
    uint64_t seed = 5;
    for (int i = 0; i < COUNT; i++) {
        next.crowd += hash_draw(&seed, 0, 1) < 0.05;
        next.index += 1 + (hash_draw(&seed, 0, 1) < 0.2);
        next.position.y = next.phase = hash_draw(&seed, 0, 1) < 0.5 ? hash_draw(&seed, -9, 9) : next.phase;
        next.wears = seed >> i % 64;
        next.take = next.path = (int32_t)hash_draw(&seed, -2, 3);
        agent_list_add(&list, agents[i] = next);
    }
    CU_ASSERT(are_listed(&list, agents, COUNT));
    for (int first = 0; first <= COUNT; first += 2) {
        Agent *taken = agent_list_take(&list, first);
        CU_ASSERT(are_listed(&list, agents, first));
        for (int i = first; i < COUNT; i++) agent_list_add(&list, taken[i - first]);
        CU_ASSERT(are_listed(&list, agents, COUNT));
        free(taken);
    }
    agent_list_free(&list);
}

static void spreadsheets_agree(void) {
    static const char *const sheets[] = {
        "x,y,z,scale,wears,simulate,active\n1.5,0,-3,1.125,\"shirt, hat\",false,0 2\n",
        "\xef\xbb\xbfScale;X;Y;Z;Wears;Simulate;Active\r\n1,125;1,5;0;-3;shirt hat;FALSE;[0, 2]\r\n;;;;;;\r\n",
        "sep=;\nShot 12, take 2\n\nid\tx (cm)\ty\tz\tscale\twears\tsimulate\tactive\tremarks\r"
        "7\t 150 \t0\t\xe2\x88\x92"
        "3\t1.125\tHat|Shirt\tno\t0;2\tme",
        "\"x\", \"y\", \"z\",scale,wears,simulate,active,heading,\n\n\"1,5\",0,-3,\"1,125\",\"[shirt, "
        "hat]\",0,\"0,2\"\n",
    };
    for (int s = 0; s < COUNT_OF(sheets); s++) {
        scratch_write("agents.csv", sheets[s]);
        Scene *scene = scene_of(crowd_text("", "heading: 45, agents: agents.csv"), NULL);
        const Agent *agent = scene_agent(scene, 0);
        ASSERT_AT(agent->position, 1.5, 0, -3);
        CU_ASSERT(scene->agents.count == 1 && agent->scale == 1.125 && agent->heading == 45);
        CU_ASSERT(agent->wears == 5 && !agent->simulate && agent->active.to == 2);
        scene_free(scene);
    }
}

static void doubtful_spreadsheets_are_refused(void) {
    static const char *const sheets[][2] = {
        {"a,b\n1,2\n", "no header row"},
        {"x,y,z\n", "no rows"},
        {"x,y,z,X\n1,2,3,4\n", "given twice"},
        {"x,y,z,headng\n1,2,3,4\n", "agents.csv:1: unknown column `headng` in an agent; did you mean `heading`?"},
        {"x,y,z\n1,2,3\n1,5,2,3\n", "agents.csv:3: this row has 4 cells"},
        {"x,y,z,velocity\n1,2,3,4\n", "unknown column `velocity`"},
        {"x,y,z\n1,2,3\n#DIV/0!,2,3\n", "agents.csv:3: x: needs a length"},
        {"x,y,z\n1,,3\n", "agents.csv:2: y: needs a length"},
        {"x,y,z\n\"1,234\",0,0\n", "decimals or thousands"},
        {"x;y;z\n1.234;0,5;0\n", "decimals or thousands"},
        {"x,y,z,scale\n1,2,3,-1\n", "agents.csv:2: scale: -1 is out of range"},
        {"\n0;1;2\n1.5;2.5;3.5\n", "agents.csv:2: `0, 1, 2` could be a header"},
        {"name,x,y,z\na,1,2,3\nb,4,5,6\nc,7,8,9\nSumme,12,15,18\n", "agents.csv:5: this row is the sum"},
        {"x,y,z\n\"1,2,3\n", "never closed"},
    };
    for (int s = 0; s < COUNT_OF(sheets); s++) {
        scratch_write("agents.csv", sheets[s][0]);
        CU_ASSERT(scene_refused(crowd_text("", "agents: agents.csv"), NULL, sheets[s][1]));
    }
}

static void what_a_spreadsheet_holds_besides_agents_is_named(void) {
    static const struct {
        const char *text, *warning;
        int agents;
    } sheets[] = {
        {"x,y,z,yaw\n0,0,0,90\n", "agents.csv:1: the column `yaw` is not used", 1},
        {"#id,x,y,z\na,1,2,3\nb,4,5,6\nTOTAL:,5,7,9\n", "agents.csv:4: the row marked `TOTAL:` is left out", 2},
        {"x,y,z,#remarks\n0,0,0,\"two\nlines\"\nSum,0,0\n", "agents.csv:4: the row marked `Sum`", 1},
        {"0 0 0\n1  0  0\n0 0 1\n1 0 1\n", NULL, 4},
        {"x,y,z\n0,1,2\n0,0,0\n", NULL, 2},
    };
    for (int s = 0; s < COUNT_OF(sheets); s++) {
        scratch_write("agents.csv", sheets[s].text);
        Scene *scene = scene_of(crowd_text("", "agents: agents.csv"), NULL);
        CU_ASSERT_EQUAL(scene->agents.count, sheets[s].agents);
        CU_ASSERT(sheets[s].warning ? scene_warns(scene, sheets[s].warning) : !scene->warnings.count);
        scene_free(scene);
    }
}

static void two_garments_may_not_share_a_name_in_the_output(void) {
    static const char form[] = "garments: [{name: street/%d/hat, mesh: sheet.obj}]";
    CU_ASSERT(scene_refused(crowd_text(scratch_text(form, 1), "agents: [{}, {}]"), NULL, "both be `street/1/hat`"));
    scene_free(scene_of(crowd_text(scratch_text(form, 2), "agents: [{}, {}]"), NULL));
}

static void a_setting_that_another_overrides_is_named(void) {
    static const char *const cases[][3] = {
        {"self_collision: {edge_edge: false}", "{}", "edge_edge: it stays on"},
        {"colliders: [{name: c, plane: {}, position: [0, 1, 0], keys: [{time: 0, position: [0, 2, 0]}]}]", "{}",
         "position: it is not used"},
        {"", "{heading: 30, keys: [{time: 0, rotation: [0, 90, 0]}]}", "heading: it is not used"},
        {"", "{position: [1, 0, 0], keys: [{time: 0, position: [2, 0, 0]}]}", "position: it is not used"},
    };
    for (int c = 0; c < COUNT_OF(cases); c++) {
        Scene *scene = scene_of(crowd_text(cases[c][0], scratch_text("agents: [%s]", cases[c][1])), NULL);
        CU_ASSERT(scene_warns(scene, cases[c][2]));
        scene_free(scene);
    }
}

/* The names of all garments that are left, joined by commas. */
static const char *kept_by(const char *first, const char *second) {
    const char *text = crowd_text("garments: [{name: flag, mesh: sheet.obj}]\nparticles: [{name: hail}]",
                                  "wears: [shirt, hat], grid: {count: [2, 1], spacing: [1, 1]}");
    Scene *scene =
        scene_of(text, &(SceneOptions){.only = (const char *[]){first, second}, .only_count = second ? 2 : 1});
    const char *names = scene->particles.count ? "hail," : "";
    for (GarmentUse use = {0}; scene_next_garment(scene, &use);) {
        char *name = garment_name(scene, use.agent, use.garment);
        CU_ASSERT_EQUAL(use.first_vertex, 4 * use.index);
        names = scratch_text("%s%s,", names, name);
        free(name);
    }
    scene_free(scene);
    return names;
}

static void only_keeps_what_it_names(void) {
    CU_ASSERT_STRING_EQUAL(kept_by("street/1", NULL), "street/1/shirt,street/1/hat,");
    CU_ASSERT_STRING_EQUAL(kept_by("street/1/hat", "flag"), "flag,street/1/hat,");
    CU_ASSERT_STRING_EQUAL(kept_by("hat", "hail"), "hail,street/0/hat,street/1/hat,");
    CU_ASSERT_STRING_EQUAL(kept_by("street", NULL), "street/0/shirt,street/0/hat,street/1/shirt,street/1/hat,");
    const char *text = crowd_text("", "agents: [{}, {}]");
    CU_ASSERT(
        scene_refused(text, &(SceneOptions){.only = (const char *[]){"street/10"}, .only_count = 1}, "agents 0 to 1"));
    CU_ASSERT(
        scene_refused(text, &(SceneOptions){.only = (const char *[]){"stret"}, .only_count = 1}, "mean `street`"));
}

SUITE(TEST(grid_is_centred_and_upright), TEST(paths_and_speeds), TEST(draws_depend_on_seed_and_index_alone),
      TEST(a_drawn_crowd_takes_a_few_bytes_an_agent), TEST(any_agents_are_unpacked_as_they_were_added),
      TEST(spreadsheets_agree), TEST(doubtful_spreadsheets_are_refused),
      TEST(what_a_spreadsheet_holds_besides_agents_is_named), TEST(two_garments_may_not_share_a_name_in_the_output),
      TEST(a_setting_that_another_overrides_is_named), TEST(only_keeps_what_it_names))
