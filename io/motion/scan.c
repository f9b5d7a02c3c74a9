#include "io/motion/scan.h"

#include "body/posture.h"
#include "core/hash.h"
#include "core/row_order.h"
#include "io/motion/file.h"

enum { SAMPLES_A_READ = 64 };

/* Of a box's diagonal: limbs swing in arcs between samples. */
static const double ARC_ALLOWANCE = 0.05;

typedef float StoredBox[2][3];

typedef struct {
    BakedMotion *motion;
    Body *body;
    Pose pose;
    Local *locals;
    Box *boxes; /* of one agent */
} Scanner;

/* The shot's times at which the agent is on stage must all have been baked. Half a sample is put down to rounding. */
static bool check_length(const Scene *scene, const Agent *agent, const BakedMotion *motion, Error *error) {
    Span shown = {MAX(agent->active.from, 0), MIN(agent->active.to, scene->frames / scene->fps)};
    double ends[] = {agent_clip_time(agent, shown.from), agent_clip_time(agent, shown.to)}, slack = 0.5 / motion->fps;
    double from = MIN(ends[0], ends[1]), to = MAX(ends[0], ends[1]);
    double last = motion->start + (double)(motion->sample_count - 1) / motion->fps;
    if (shown.from > shown.to || (from >= motion->start - slack && to <= last + slack)) return true;
    error_set(error, STATUS_BAD_INPUT,
              "it is too short: it runs from %g to %g s, and the shot needs %g to %g s; bake more, or change `frames`, "
              "`phase` or `active`",
              motion->start, last, from, to);
    return motion_blame(motion, agent->index, error);
}

static void bound_sample(Scanner *scanner, int64_t sample, const Local *locals) {
    const BakedMotion *motion = scanner->motion;
    pose_sample(&scanner->pose, scanner->body, NONE, 0);
    for (int64_t j = 0; j < motion->joints.count; j++) scanner->pose.locals.items[motion->joints.items[j]] = locals[j];
    pose_place_bones(&scanner->pose);
    Box box = pose_own_box(&scanner->pose);
    box = box_grown(box, ARC_ALLOWANCE * vec_length(box_size(box)));
    for (int64_t b = MAX(sample - 1, 0) / motion->samples_a_box; b <= sample / motion->samples_a_box; b++)
        scanner->boxes[b] = box_union(scanner->boxes[b], box);
}

static bool scan_agent(Scanner *scanner, int64_t agent, StoredBox *boxes, uint64_t *hash, Error *error) {
    const BakedMotion *motion = scanner->motion;
    *hash = (uint64_t)agent;
    for (int64_t b = 0; b < motion->boxes_an_agent; b++) scanner->boxes[b] = box_empty();
    for (int64_t first = 0; first < motion->sample_count; first += SAMPLES_A_READ) {
        int64_t count = MIN(SAMPLES_A_READ, motion->sample_count - first);
        if (!motion->read(motion->file, agent, first, count, scanner->locals, error)) return false;
        *hash = hash_bytes(*hash, scanner->locals, (size_t)(count * motion->joints.count) * sizeof(Local));
        for (int64_t s = 0; s < count; s++)
            bound_sample(scanner, first + s, scanner->locals + s * motion->joints.count);
    }
    for (int64_t b = 0; b < motion->boxes_an_agent; b++) {
        floats_set(boxes[b][0], scanner->boxes[b].low);
        floats_set(boxes[b][1], scanner->boxes[b].high);
    }
    return true;
}

/* This rank's share. The agents' hashes are added up, so that the shares do not matter. */
static bool scan_share(const Scene *scene, const Crowd *crowd, Rows agents, StoredBox *boxes, uint64_t *sum,
                       Error *error) {
    if (!agents.count) return true;
    BakedMotion *motion = crowd->motion;
    Scanner scanner = {motion, body_create(scene, &scene->characters.items[crowd->character]),
                       .locals = NEW(Local, SAMPLES_A_READ * motion->joints.count),
                       .boxes = NEW(Box, motion->boxes_an_agent)};
    bool ok = true;
    for (int64_t a = 0; ok && a < agents.count; a++) {
        const Agent *agent = agent_list_visit(&scene->agents, agents.first + a);
        uint64_t hash = 0;
        ok = check_length(scene, agent, motion, error) &&
             scan_agent(&scanner, agent->index, boxes + a * motion->boxes_an_agent, &hash, error);
        *sum += hash;
    }
    pose_free(&scanner.pose);
    body_destroy(scanner.body);
    free(scanner.locals);
    free(scanner.boxes);
    return ok;
}

static bool scan_crowd(Scene *scene, const Crowd *crowd, Rows agents, Ranks *ranks, Error *error) {
    BakedMotion *motion = crowd->motion;
    Rows own = rows_share(agents.count, ranks_self(ranks), ranks_count(ranks));
    own.first += agents.first;
    int64_t each = motion->boxes_an_agent, total = 0;
    StoredBox *boxes = NEW(StoredBox, own.count * each);
    uint64_t sum = 0;
    bool ok = ranks_agree(ranks, scan_share(scene, crowd, own, boxes, &sum, error), error);
    if (ok) {
        StoredBox *all = ranks_gather_all(ranks, boxes, own.count, (size_t)each * sizeof *boxes, &total);
        for (int64_t a = 0; a < agents.count; a++) {
            int64_t index = agent_list_visit(&scene->agents, agents.first + a)->index;
            COPY(motion->boxes + index * each, all + a * each, each);
        }
        uint64_t *sums = ranks_gather_each(ranks, &sum, sizeof sum);
        for (int rank = 1; rank < ranks_count(ranks); rank++) sums[0] += sums[rank];
        scene->fingerprint = hash_with(scene->fingerprint, sums[0]);
        free(all);
        free(sums);
    }
    free(boxes);
    return ok;
}

bool motion_scan(Scene *scene, Ranks *ranks, Error *error) {
    for (Rows agents = {0}; (agents.first += agents.count) < scene->agents.count;) {
        agents.count = agent_list_run(&scene->agents, agents.first);
        const Crowd *crowd = &scene->crowds.items[scene_agent(scene, agents.first)->crowd];
        if (crowd->motion && !scan_crowd(scene, crowd, agents, ranks, error)) return false;
    }
    return true;
}
