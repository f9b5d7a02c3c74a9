#include "cloth/skin_state.h"

/* Worn cloth looks for skin that it does not follow yet about this often. */
enum { SEARCHES_A_SECOND = 70, MOST_STEPS_BETWEEN_SEARCHES = 8 };
/* The columns of PosedSites, and the spare ones of skin_search. */
enum { SITE_COLUMNS = 8, SPARE_COLUMNS = 5 };

Skin *skin_create(const Cast *cast) {
    Skin *skin = NEW(Skin, 1);
    skin->cast = cast;
    skin->agent = NONE;
    return skin;
}

static void free_scratch(Skin *skin) {
    free(skin->probes.point);
    free(skin->probed);
}

void skin_destroy(Skin *skin) {
    if (!skin) return;
    pose_free(&skin->pose);
    ARRAY_FREE(skin->rows[0]);
    ARRAY_FREE(skin->rows[1]);
    ARRAY_FREE(skin->site_numbers);
    free_scratch(skin);
    free(skin);
}

/* Makes the last end the start, and poses a new end. */
static void advance(Skin *skin, int64_t agent, double time) {
    int spare = skin->moving.end == skin->rows[0].items;
    skin->origin = skin->pose.place.origin;
    pose_set(&skin->pose, skin->cast, agent, time);
    ARRAY_RESIZE(skin->rows[spare], skinning_rows(skin->pose.body->point_count));
    pose_skin(&skin->pose, skin->rows[spare].items);
    skin->moving = (MovingSkin){skin->pose.body, skin->moving.end, skin->rows[spare].items,
                                vec_sub(skin->pose.place.origin, skin->origin)};
    skin->agent = agent;
    skin->to = time;
}

void skin_move(Skin *skin, int64_t agent, double from, double to, int step) {
    if (skin->agent != agent || skin->to != from) advance(skin, agent, from);
    advance(skin, agent, to);
    const Affine *place = &skin->pose.place;
    const Character *character = skin->pose.body->character;
    skin->scale = (float)fmax(vec_length(place->x), fmax(vec_length(place->y), vec_length(place->z)));
    skin->offset = (float)character->offset;
    skin->friction = (float)character->friction;
    skin->steps_between_searches = (int)clamp(1 / (SEARCHES_A_SECOND * (to - from)), 1, MOST_STEPS_BETWEEN_SEARCHES);
    skin->searches = step % skin->steps_between_searches == 0;
    skin->sites_posed = false;
    skin->from = from;
}

const Pose *skin_pose(const Skin *skin) { return &skin->pose; }

Box skin_bounds(const Skin *skin) {
    return box_grown(cast_bounds(skin->cast, skin->agent, skin->from, skin->to), skin->offset);
}

static void make_room(Skin *skin, int32_t count) {
    if (count <= skin->room) return;
    free_scratch(skin);
    int64_t room = skin->room = (int32_t)skinning_rows(2 * (int64_t)count);
    Row *rows = NEW_ALIGNED(Row, 5 * room);
    int32_t *indices = NEW_ALIGNED(int32_t, 3 * room);
    skin->probes = (Probes){0, rows, indices + room, rows + room, rows + 2 * room};
    skin->points = rows + 3 * room;
    skin->known = rows + 4 * room;
    skin->probed = indices;
    skin->found = indices + 2 * room;
}

void skin_take_run(Skin *skin, const TouchRun *run, int steps) {
    make_room(skin, run->count);
    const Row shift = row_of(vec_sub(run->origin, skin->origin), skin->offset + SKIN_MARGIN);
    const Row drift = row_of(skin->moving.drift, 0);
    for (int32_t v = 0; v < run->count; v++) {
        Row from = run->from[v], move = row_sub(run->move[v], drift);
        from.w += (float)steps * sqrtf(row_dot(move, move));
        skin->points[v] = (Row){from.x + shift.x, from.y + shift.y, from.z + shift.z, from.w + shift.w};
    }
}

void skin_search_run(Skin *skin, int32_t count) {
    const Body *body = skin->moving.body;
    int64_t room = skinning_rows(body->sites.count) + BATCH;
    ARRAY_RESIZE(skin->site_numbers, (SITE_COLUMNS + SPARE_COLUMNS) * room);
    float *numbers = skin->site_numbers.items;
    if (!skin->sites_posed) {
        CLEAR(numbers, skin->site_numbers.count);
        skin->sites = (PosedSites){
            0, numbers, numbers + room, numbers + 2 * room, numbers + 3 * room, (Row *)(numbers + 4 * room)};
        SIMD_PICK(skin->cast->simd, skin_pose_sites)
        (&skin->moving, skin->scale, (float)skin->steps_between_searches, &skin->sites);
        skin->sites_posed = true;
    }
    Search search = {count, skin->points, skin->known, skin->found};
    SIMD_PICK(skin->cast->simd, skin_search)(body, &skin->sites, &search, numbers + SITE_COLUMNS * room);
}
