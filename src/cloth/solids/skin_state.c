#include "cloth/solids/skin_state.h"

/* Cloth looks for skin that it does not follow yet at least this often. */
enum { SEARCHES_A_SECOND = 38, MOST_STEPS_BETWEEN_SEARCHES = 5 };
/* Faces of coarse cloth look for it this often, since they are all that keeps it off a limb. */
enum { COARSE_SEARCHES_A_SECOND = 120 };
/* Metres: shorter edges sag less than the least gap of a face, over a limb of 4 cm radius. */
static const double FINE_EDGE = 0.025;
/* The numbers in a row. */
enum { ROW_NUMBERS = 4 };

Skin *skin_create(const Cast *cast) {
    Skin *skin = NEW(Skin, 1);
    skin->cast = cast;
    skin_stage(skin, (Staging){cast, STAGE_SHOT, 1});
    return skin;
}

void skin_stage(Skin *skin, Staging staging) {
    skin->staging = staging;
    skin->agent = NONE;
}

static void free_scratch(Skin *skin) {
    free(skin->probes.point);
    free(skin->probed);
    free(skin->points.point[0]);
}

void skin_destroy(Skin *skin) {
    if (!skin) return;
    pose_free(&skin->pose);
    ARRAY_FREE(skin->rows[0]);
    ARRAY_FREE(skin->rows[1]);
    ARRAY_FREE(skin->site_numbers);
    ARRAY_FREE(skin->samples.batches);
    ARRAY_FREE(skin->samples.balls);
    columns_free(&skin->samples.near);
    ARRAY_FREE(skin->samples.near_block);
    ARRAY_FREE(skin->samples.tried);
    ARRAY_FREE(skin->samples.hits);
    free_scratch(skin);
    free(skin);
}

/* Makes the last end the start, and poses a new end. */
static void advance(Skin *skin, int64_t agent, double time) {
    MovingSkin *moving = &skin->moving;
    int spare = moving->end == skin->rows[0].items;
    moving->origin = skin->pose.place.origin;
    moving->start = moving->end;
    staged_pose(&skin->pose, &skin->staging, agent, time);
    ARRAY_RENEW(skin->rows[spare], skinning_rows(skin->pose.body->point_count));
    pose_skin(&skin->pose, skin->rows[spare].items);
    moving->end = skin->rows[spare].items;
    moving->drift = vec_sub(skin->pose.place.origin, moving->origin);
    skin->agent = agent;
    skin->to = time;
}

/* The frame is cut into periods that are about alike. */
static SearchPeriod period_within(double most_steps, int step, int count, double fps) {
    int longest = (int)clamp(fps * count / SEARCHES_A_SECOND, 1, most_steps);
    int searches = (count + longest - 1) / longest, period = (count + searches - 1) / searches;
    return (SearchPeriod){step % period == 0, MIN(period - step % period, count - step)};
}

SearchPeriod skin_pair_period(const Body *wearer, double mean_edge, int step, int count, double fps) {
    double most_steps = fmax(rint(fps * count / COARSE_SEARCHES_A_SECOND), 1);
    if (wearer && mean_edge < FINE_EDGE * wearer->size_class)
        most_steps = fmax(most_steps, MOST_STEPS_BETWEEN_SEARCHES);
    return period_within(most_steps, step, count, fps);
}

void skin_move(Skin *skin, int64_t agent, double from, double to, int step) {
    if (skin->agent != agent || skin->to != from) advance(skin, agent, from);
    advance(skin, agent, to);
    const Affine *place = &skin->pose.place;
    int count = (int)fmax(rint(1 / (skin->cast->scene->fps * (to - from))), 1);
    SearchPeriod period = period_within(MOST_STEPS_BETWEEN_SEARCHES, step % count, count, skin->cast->scene->fps);
    MovingSkin *moving = &skin->moving;
    moving->body = skin->pose.body;
    double scale = fmax(vec_length(place->x), fmax(vec_length(place->y), vec_length(place->z)));
    moving->agent_scale = (float)scale;
    moving->scale = (float)scale * moving->body->size_class;
    moving->offset = (float)(moving->body->character->offset * scale);
    moving->friction = (float)moving->body->character->friction;
    moving->steps_between_searches = (float)period.steps;
    moving->searches = period.searches;
    moving->sure_steps = (float)fmax(skin->cast->scene->fps * count / COARSE_SEARCHES_A_SECOND, 1);
    skin->sites_posed = false;
    skin->sample_steps = 0;
}

const Pose *skin_pose(const Skin *skin) { return &skin->pose; }

void skin_begin_query(Skin *skin, int32_t count) {
    skin->probes.count = 0;
    if (count <= skin->room) return;
    free_scratch(skin);
    skin->room = count;
    int64_t room = skinning_rows(2 * (int64_t)count); /* a vertex may have two probes */
    Row *rows = NEW_ALIGNED(Row, 3 * room);
    skin->probed = NEW_ALIGNED(int32_t, 3 * room);
    skin->probes = (Probes){0, rows, skin->probed + room, rows + room, rows + 2 * room, skin->probed + 2 * room};
    int64_t lines = skinning_rows(count) + BATCH;
    float *cells = NEW_ALIGNED(float, SEARCH_COLUMNS *lines);
    skin->points = (SearchPoints){{cells, cells + lines, cells + 2 * lines},
                                  cells + 3 * lines,
                                  {cells + 4 * lines, cells + 5 * lines, cells + 6 * lines, cells + 7 * lines},
                                  cells + 8 * lines,
                                  (int32_t *)cells + 9 * lines,
                                  (int32_t *)cells + 10 * lines};
}

static void pose_sites(Skin *skin) {
    int64_t room = skinning_rows(skin->moving.body->sites.count) + BATCH;
    ARRAY_RENEW(skin->site_numbers, (2 * BALL_COLUMNS + ROW_NUMBERS) * room);
    float *numbers = skin->site_numbers.items;
    skin->sites = (PosedSites){balls_in(numbers, room), (Row *)(numbers + 2 * room * BALL_COLUMNS),
                               balls_in(numbers + BALL_COLUMNS * room, room)};
    SIMD_PICK(skin->cast->simd, skin_pose_sites)(&skin->moving, &skin->sites);
    skin->sites_posed = true;
}

void skin_search_points(Skin *skin, int32_t first, int32_t end) {
    if (!skin->sites_posed) pose_sites(skin);
    SIMD_PICK(skin->cast->simd, skin_search)(skin->moving.body, &skin->sites, &skin->points, first, end);
}

static void pose_samples(Skin *skin, int steps) {
    PosedSamples *samples = &skin->samples;
    ARRAY_RENEW(samples->batches, skinning_rows(skin->moving.body->samples.count) / BATCH);
    ARRAY_RENEW(samples->balls, skinning_rows(samples->batches.count) / BATCH);
    SIMD_PICK(skin->cast->simd, skin_pose_samples)(&skin->moving, samples, (float)steps);
    skin->sample_steps = steps;
}

void skin_find_pairs(Skin *skin, const Binding *binding, const FaceQuery *query, int steps, SkinPairs *pairs) {
    if (skin->sample_steps != steps) pose_samples(skin, steps);
    SIMD_PICK(skin->cast->simd, skin_pair_faces)
    (&skin->moving, &skin->samples, query, (float)steps, binding ? binding_covers(binding) : NULL, pairs);
}

void skin_meet_pairs(Skin *skin, ClothKind kind, const FaceQuery *query, const SkinPair *pairs, int64_t count) {
    SIMD_PICK(skin->cast->simd, skin_make_contacts)(&skin->moving, query, kind, pairs, count);
}
