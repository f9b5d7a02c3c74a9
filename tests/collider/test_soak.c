/* Throws particles around random closed meshes that are sharp, thin, spinning and deforming, and checks after every
 * step that none has changed side. The check poses the mesh and finds the winding number by itself.
 *
 * THRONG_SOAK_STEPS sets the number of particle steps, and THRONG_SOAK_SEED the first scene. */
#include "collider/walls.h"
#include "core/hash.h"
#include "support/suite.h"

#include <stdio.h>

enum { FPS = 24, FRAMES = 8, PARTICLES = 64, MOST_POINTS = 18 };

typedef struct {
    uint64_t random;
    Scene scene;
    Mesh *mesh;
    SceneCollider *collider;
    Vec3 posed[MOST_POINTS];
} Trial;

static double draw(Trial *trial, double low, double high) { return hash_draw(&trial->random, low, high); }
static bool chance(Trial *trial, double share) { return draw(trial, 0, 1) < share; }
static double draw_size(Trial *trial, double low, double high) { return low * pow(high / low, draw(trial, 0, 1)); }

static Vec3 draw_vector(Trial *trial, double reach) {
    double x = draw(trial, -reach, reach), y = draw(trial, -reach, reach);
    return (Vec3){x, y, draw(trial, -reach, reach)};
}

/* Two poles and a ring. Every point keeps to its own ray from the centre, so the mesh never passes through itself. */
static void add_spindle(Trial *trial, Vec3 *rays) {
    int32_t around = (int32_t)draw(trial, 3, chance(trial, 0.2) ? MOST_POINTS - 1 : 7);
    Vec3 thin = {1, chance(trial, 0.5) ? draw_size(trial, 0.003, 1) : 1, chance(trial, 0.2) ? 0.03 : 1};
    for (int32_t i = 0; i < around + 2; i++) {
        double angle = 2 * M_PI * i / around;
        rays[i] = vec_mul(i < around ? (Vec3){sin(angle), 0, cos(angle)} : (Vec3){0, i == around ? 1 : -1, 0}, thin);
        ARRAY_PUSH(trial->mesh->points, vec_scale(rays[i], draw(trial, 0.05, 0.6)));
    }
    for (int32_t i = 0; i < around; i++) {
        mesh_add_polygon(trial->mesh, (int32_t[]){i, (i + 1) % around, around}, 3, 0);
        mesh_add_polygon(trial->mesh, (int32_t[]){(i + 1) % around, i, around + 1}, 3, 0);
    }
}

static void add_cache(Trial *trial, const Vec3 *rays) {
    int64_t count = trial->mesh->points.count;
    PointCache cache = {count, .coordinates = NEW(float, 3 * count * (FRAMES + 1)), .unit = 1};
    for (int frame = 0; frame <= FRAMES; frame += 2) {
        for (int64_t i = 0; i < count; i++) {
            Vec3 point = vec_scale(rays[i], draw(trial, 0.05, 0.6));
            for (int axis = 0; axis < 3; axis++)
                cache.coordinates[3 * (cache.times.count * count + i) + axis] = (float)vec_axis(point, axis);
        }
        ARRAY_PUSH(cache.times, (double)frame / FPS);
    }
    ARRAY_PUSH(trial->scene.caches, cache);
    trial->collider->cache = 0;
}

static void add_keys(Trial *trial) {
    Vec3 home = chance(trial, 0.1) ? draw_vector(trial, 10000) : vec_all(0);
    Placement first = {home, draw_vector(trial, 180), vec_all(1)}, last = first;
    if (chance(trial, 0.6)) last.rotation = vec_add(first.rotation, draw_vector(trial, draw_size(trial, 10, 1000)));
    if (chance(trial, 0.4)) last.position = vec_add(home, draw_vector(trial, draw_size(trial, 0.1, 10)));
    if (chance(trial, 0.2)) last.scale = vec_add(vec_all(1), draw_vector(trial, 0.6));
    ARRAY_PUSH(trial->collider->motion.keys, (Key){0, first});
    ARRAY_PUSH(trial->collider->motion.keys, (Key){(double)FRAMES / FPS, last});
}

static void make_trial(Trial *trial, uint64_t seed) {
    *trial = (Trial){hash_with(seed, 0), .scene = {.fps = FPS, .gravity = {0, -9.81, 0}}};
    ARRAY_PUSH(trial->scene.meshes, (Mesh){0});
    ARRAY_PUSH(trial->scene.colliders, (SceneCollider){.shape = SHAPE_MESH,
                                                       .cache = NONE,
                                                       .artwork = NONE,
                                                       .active = span_always(),
                                                       .groups = 1,
                                                       .bounce_threshold = UNSET,
                                                       .outside = OUTSIDE_LEAVE,
                                                       .open.at = INFINITY});
    trial->mesh = trial->scene.meshes.items;
    trial->collider = trial->scene.colliders.items;
    trial->collider->faces = chance(trial, 0.5) ? FACES_INNER : FACES_OUTER;
    trial->collider->friction = draw(trial, 0, 1);
    trial->collider->bounce = chance(trial, 0.3) ? draw(trial, 0, 1) : 0;
    trial->collider->offset = chance(trial, 0.3) ? draw_size(trial, 1e-4, 0.02) : 0;
    Vec3 rays[MOST_POINTS];
    add_spindle(trial, rays);
    if (chance(trial, 0.4)) add_cache(trial, rays);
    add_keys(trial);
}

static void free_trial(Trial *trial) {
    ARRAY_EACH (cache, trial->scene.caches) cache_free(cache);
    mesh_free(trial->mesh);
    ARRAY_FREE(trial->collider->motion.keys);
    ARRAY_FREE(trial->scene.caches);
    ARRAY_FREE(trial->scene.meshes);
    ARRAY_FREE(trial->scene.colliders);
}

/* Returns the mesh's centre. */
static Vec3 pose_mesh(Trial *trial, double time) {
    Affine pose = motion_affine(&trial->collider->motion, time);
    COPY(trial->posed, trial->mesh->points.items, trial->mesh->points.count);
    if (trial->scene.caches.count) cache_pose(trial->scene.caches.items, time, trial->posed);
    for (int64_t i = 0; i < trial->mesh->points.count; i++) trial->posed[i] = affine_point(&pose, trial->posed[i]);
    return pose.origin;
}

/* The faces above the point, in z, each counted by the way it is wound. */
static int winding_number(const Trial *trial, Vec3 point) {
    int winding = 0;
    ARRAY_EACH (face, trial->mesh->triangles) {
        Vec3 a = vec_sub(trial->posed[face->corner[0]], point), b = vec_sub(trial->posed[face->corner[1]], point);
        Vec3 c = vec_sub(trial->posed[face->corner[2]], point);
        double u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
        int turn = ((u > 0) & (v > 0) & (w > 0)) - ((u < 0) & (v < 0) & (w < 0));
        if (turn * (u * a.z + v * b.z + w * c.z) > 0) winding += turn;
    }
    return winding;
}

typedef struct {
    Vec3 position, velocity;
} Particle;

typedef struct {
    int64_t steps, meetings, leaks;
} Tally;

static int wanted_winding(const Trial *trial) { return trial->collider->faces == FACES_INNER; }

/* Near a random place on the surface, or exactly on it. */
static Particle bear(Trial *trial, Walls *walls, Vec3 centre) {
    for (;;) {
        Triangle face = trial->mesh->triangles.items[(int)draw(trial, 0, (double)trial->mesh->triangles.count)];
        Vec3 on_edge = vec_lerp(trial->posed[face.corner[0]], trial->posed[face.corner[1]], draw(trial, 0, 1));
        Vec3 on_face = vec_lerp(on_edge, trial->posed[face.corner[2]], MAX(draw(trial, -0.2, 1), 0));
        Vec3 place = vec_lerp(centre, on_face, chance(trial, 0.3) ? 1 : draw(trial, 0.1, 2));
        if (walls_admit(walls, 1, &place, 0)) return (Particle){place, draw_vector(trial, 1)};
    }
}

/* Particles flying off are drawn back, some are shot at the mesh, and half are swept as packed beads are. */
static bool step_particle(Trial *trial, Walls *walls, Particle *particle, Vec3 centre, double seconds, bool is_bead) {
    Vec3 inward = vec_sub(centre, particle->position), pull = trial->scene.gravity;
    if (chance(trial, 0.01))
        particle->velocity = vec_scale(vec_add(inward, draw_vector(trial, 0.3)), draw_size(trial, 1, 5000));
    else if (vec_dot(inward, inward) > 1)
        particle->velocity = vec_scale(vec_add(inward, draw_vector(trial, 0.2)), 0.8 / seconds);
    if (!wanted_winding(trial)) pull = vec_scale(inward, 200);
    if (!is_bead) return walls_advance_point(walls, 1, &particle->position, &particle->velocity, pull);
    particle->velocity = vec_along(particle->velocity, pull, seconds);
    Vec3 wanted = vec_along(particle->position, particle->velocity, seconds);
    return walls_sweep(walls, 1, &particle->position, wanted, &particle->velocity);
}

static Vec3 as_stored(Vec3 point) {
    double grain = WALL_SKIN / 10;
    return (Vec3){rint(point.x / grain) * grain, rint(point.y / grain) * grain, rint(point.z / grain) * grain};
}

static void run_trial(uint64_t seed, Tally *tally) {
    Trial trial;
    make_trial(&trial, seed);
    Colliders *colliders = colliders_create(&trial.scene);
    Walls *walls = walls_create(colliders, NULL);
    Particle particles[PARTICLES];
    Vec3 centre = pose_mesh(&trial, 0);
    for (int i = 0; i < PARTICLES; i++) particles[i] = bear(&trial, walls, centre);
    int a_second = FPS * (int)draw_size(&trial, 1, 64), count = PARTICLES;
    for (int step = 0; step < a_second * FRAMES / FPS; step++) {
        walls_set(walls, (double)step / a_second, (double)(step + 1) / a_second);
        centre = pose_mesh(&trial, (double)(step + 1) / a_second);
        for (int i = 0; i < count; i++) {
            tally->meetings += step_particle(&trial, walls, &particles[i], centre, 1.0 / a_second, i % 2);
            tally->steps++;
            particles[i].position = as_stored(particles[i].position);
            if (winding_number(&trial, particles[i].position) == wanted_winding(&trial)) continue;
            printf("scene %lu, step %d: particle %d changed side\n", (unsigned long)seed, step, i);
            tally->leaks++;
            particles[i--] = particles[--count];
        }
    }
    walls_destroy(walls);
    colliders_destroy(colliders);
    free_trial(&trial);
}

static void no_particle_changes_side(void) {
    Tally tally = {0};
    uint64_t first = (uint64_t)suite_setting("THRONG_SOAK_SEED", 1), seed = first;
    int64_t steps = (int64_t)suite_setting("THRONG_SOAK_STEPS", 5e5);
    while (tally.steps < steps) run_trial(seed++, &tally);
    printf("%lu scenes, %ld particle steps, %ld against a wall, %ld leaks\n", (unsigned long)(seed - first),
           (long)tally.steps, (long)tally.meetings, (long)tally.leaks);
    CU_ASSERT_EQUAL(tally.leaks, 0);
    CU_ASSERT(tally.meetings > tally.steps / 10);
}

SUITE(TEST(no_particle_changes_side))
