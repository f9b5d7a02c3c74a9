#include "step/cast.h"

#include "body/pose.h"

/* This rank's even share of the agents, and the rows before it. */
typedef struct {
    int64_t first, count;
    int64_t first_point, first_triangle;
    int64_t point_count, triangle_count;
} Share;

static bool stores_bodies(const World *world) { return world->scene->output.bodies && world->scene->agents.count; }

static Share share_of(const World *world) {
    int64_t agents = world->scene->agents.count, ranks = ranks_count(world->ranks), self = ranks_self(world->ranks);
    Share share = {.first = agents * self / ranks};
    share.count = agents * (self + 1) / ranks - share.first;
    for (int64_t agent = 0; agent < share.first + share.count; agent++) {
        const Body *body = cast_body(world->cast, agent);
        *(agent < share.first ? &share.first_point : &share.point_count) += body->point_count;
        *(agent < share.first ? &share.first_triangle : &share.triangle_count) += body->triangle_count;
    }
    return share;
}

static void write_triangles(const Cast *cast, Share share, Store *store) {
    int64_t *corners = NEW(int64_t, 3 * share.triangle_count), *next = corners, first_point = share.first_point;
    for (int64_t agent = share.first; agent < share.first + share.count; agent++) {
        const Body *body = cast_body(cast, agent);
        for (int32_t t = 0; t < body->triangle_count; t++)
            for (int c = 0; c < 3; c++) *next++ = first_point + body->triangles[t].corner[c];
        first_point += body->point_count;
    }
    store_write(store, store_order_by_rank(store, share.triangle_count), "bodies/triangles", STORE_INT64, 3, corners);
    free(corners);
}

static void write_table(const Cast *cast, Share share, Store *store) {
    static const char *const headings[] = {"bodies/first", "bodies/count", "bodies/first_triangle",
                                           "bodies/triangle_count", "bodies/groups"};
    int64_t *columns = NEW(int64_t, COUNT_OF(headings) * share.count);
    char **names = NEW(char *, share.count);
    for (int64_t row = 0; row < share.count; row++) {
        const Body *body = cast_body(cast, share.first + row);
        const int64_t values[] = {share.first_point, body->point_count, share.first_triangle, body->triangle_count,
                                  (int64_t)cast_crowd(cast, share.first + row)->groups};
        for (int64_t c = 0; c < COUNT_OF(values); c++) columns[c * share.count + row] = values[c];
        names[row] = agent_name(cast->scene, cast_agent(cast, share.first + row));
        share.first_point += body->point_count;
        share.first_triangle += body->triangle_count;
    }
    const StoreOrder *order = store_order_by_rank(store, share.count);
    for (int64_t c = 0; c < COUNT_OF(headings); c++)
        store_write(store, order, headings[c], STORE_INT64, 1, columns + c * share.count);
    store_write_texts(store, order, "bodies/name", (const char *const *)names);
    for (int64_t row = 0; row < share.count; row++) free(names[row]);
    free(names);
    free(columns);
}

void cast_write_constants(const World *world, Store *store) {
    if (!stores_bodies(world)) return;
    Share share = share_of(world);
    write_triangles(world->cast, share, store);
    write_table(world->cast, share, store);
}

/* Only in scenes where some agent comes or goes. */
static void write_active(const Scene *scene, Share share, Store *store, double time) {
    bool all_stay = true;
    ARRAY_EACH (agent, scene->agents) all_stay = all_stay && isinf(agent->active.from) && isinf(agent->active.to);
    if (all_stay) return;
    uint8_t *active = NEW(uint8_t, share.count);
    for (int64_t row = 0; row < share.count; row++)
        active[row] = span_holds(scene->agents.items[share.first + row].active, time);
    store_write(store, store_order_by_rank(store, share.count), "bodies/active", STORE_UINT8, 1, active);
    free(active);
}

void cast_write_frame(const World *world, Store *store, double time) {
    if (!stores_bodies(world)) return;
    Share share = share_of(world);
    Vec3 *points = NEW(Vec3, share.point_count), *next = points;
    Pose pose = {0};
    for (int64_t agent = share.first; agent < share.first + share.count; agent++) {
        pose_set(&pose, world->cast, agent, time);
        pose_points(&pose, next);
        next += pose.body->point_count;
    }
    store_write(store, store_order_by_rank(store, share.point_count), "bodies/position", STORE_LENGTH, 3, points);
    write_active(world->scene, share, store, time);
    pose_free(&pose);
    free(points);
}
