#include "step/info/estimate.h"

#include "body/rig.h"

/* Bytes, fitted to the peak resident memory and the files of real runs. */
static const struct {
    double process, process_under_mpi;
    double vertex, following_vertex, distinct_vertex, body_vertex;
    double packed, unpacked, air_cell;
} memory_of = {25e6, 35e6, 900, 150, 1000, 40, 450, 200, 100};

static const struct { double file, vertex, particle, air_cell; } checkpoint_of = {1e4, 100, 150, 16};

enum { CHECKPOINTS_KEPT = 2, MOMENTS_LOOKED_AT = 1000, FRAME_FILE_BYTES = 6000 };

/* Those that an emitter gives birth to after `from`, up to and including `to`. */
static double births(const Emitter *emitter, double from, double to) {
    if (emitter->kind != EMITTER_RATE) return from < emitter->at && emitter->at <= to ? (double)emitter->count : 0;
    return emitter->rate * MAX(MIN(to, emitter->active.to) - MAX(from, emitter->active.from), 0);
}

typedef struct {
    double most, mean; /* alive, over the frames */
    double most_bytes; /* of memory */
} Population;

static Population population_of(const Scene *scene) {
    Population population = {0};
    int moments = MIN(scene->frames, MOMENTS_LOOKED_AT);
    for (int m = 0; m <= moments; m++) {
        double time = (double)m * scene->frames / MAX(moments, 1) / scene->fps, alive = 0, bytes = 0;
        ARRAY_EACH (system, scene->particles)
            ARRAY_EACH (emitter, system->emitters) {
                double count = births(emitter, time - system->life, time);
                alive += count;
                bytes += count * (system->packing.enabled ? memory_of.packed : memory_of.unpacked);
            }
        population.most = MAX(population.most, alive);
        population.most_bytes = MAX(population.most_bytes, bytes);
        population.mean += alive / (moments + 1);
    }
    return population;
}

static int64_t air_cells_of(const AirSettings *air) {
    if (!air->has_grid) return 0;
    Vec3 cells = vec_scale(box_size(air->grid_box), (1 - 1e-9) / air->grid_cell);
    return (int64_t)(ceil(cells.x) * ceil(cells.y) * ceil(cells.z));
}

static Totals totals_of(const Scene *scene, Population population) {
    GarmentUse use = {0};
    while (scene_next_garment(scene, &use)) continue;
    Totals totals = {use.index,
                     use.first_vertex,
                     use.first_triangle,
                     .agents = scene->agents.count,
                     .particles = (int64_t)MIN(population.most, 1e18),
                     .air_cells = air_cells_of(&scene->air)};
    ARRAY_EACH (agent, scene->agents) {
        const Character *character = agent_character(scene, agent);
        const Mesh *mesh = character->rig ? NULL : &scene->meshes.items[character->mesh];
        totals.body_vertices += mesh ? mesh->points.count : character->rig->points.count;
        totals.body_triangles += mesh ? mesh->triangles.count : character->rig->triangles.count;
    }
    return totals;
}

static int64_t vertices_worn(const Scene *scene, const Agent *agent) {
    const Garments *wears = &agent_character(scene, agent)->wears;
    int64_t count = 0;
    for (int64_t g = 0; g < wears->count; g++)
        if (agent_wears(agent, g)) count += scene->meshes.items[wears->items[g].mesh].points.count;
    return count;
}

static Share even_share(int64_t count, int ranks) { return (Share){count / ranks, (count + ranks - 1) / ranks}; }

/* Whole agents go to the ranks in even numbers, and cloth that can be cut anywhere fills what they leave. */
static void share_cloth(const Scene *scene, Estimate *estimate) {
    int64_t total = estimate->totals.vertices, whole_vertices = 0;
    ARRAY_EACH (agent, scene->agents) {
        int64_t count = vertices_worn(scene, agent);
        if (!count || (estimate->ranks > 1 && count * 4 * estimate->ranks > total)) continue;
        estimate->whole_agents++;
        whole_vertices += count;
    }
    estimate->vertices = even_share(total, estimate->ranks);
    if (!estimate->whole_agents || estimate->ranks == 1) return;
    int64_t fullest =
        even_share(estimate->whole_agents, estimate->ranks).most * whole_vertices / estimate->whole_agents;
    if (fullest <= estimate->vertices.most) return;
    int64_t full_ranks = estimate->whole_agents % estimate->ranks;
    estimate->vertices = (Share){(total - full_ranks * fullest) / (estimate->ranks - full_ranks), fullest};
}

/* What every rank holds: the scene with its files, and the tables that all wearers of a mesh share. */
static double shared_memory(const Scene *scene, int ranks) {
    double bytes = ranks > 1 ? memory_of.process_under_mpi : memory_of.process;
    ARRAY_EACH (mesh, scene->meshes) bytes += (double)mesh->points.count * memory_of.distinct_vertex;
    ARRAY_EACH (cache, scene->caches) bytes += 3.0 * sizeof(float) * (double)(cache->point_count * cache->times.count);
    ARRAY_EACH (system, scene->particles)
        ARRAY_EACH (emitter, system->emitters) bytes += (double)emitter->points.count * sizeof(Vec3);
    return bytes + (double)scene->agents.count * sizeof(Agent);
}

static int64_t following_vertices(const Scene *scene) {
    int64_t count = 0;
    ARRAY_EACH (agent, scene->agents) count += agent->simulate ? 0 : vertices_worn(scene, agent);
    return count;
}

static void estimate_memory(const Scene *scene, Population population, Estimate *estimate) {
    const Totals *totals = &estimate->totals;
    double following = (double)following_vertices(scene), shared = shared_memory(scene, estimate->ranks);
    double cloth = ((double)totals->vertices - following) * memory_of.vertex + following * memory_of.following_vertex +
                   (double)totals->body_vertices * memory_of.body_vertex;
    double rest = population.most_bytes + (double)totals->air_cells * memory_of.air_cell;
    double cloth_share =
        totals->vertices ? (double)estimate->vertices.most / (double)totals->vertices : 1.0 / estimate->ranks;
    estimate->memory_per_rank = shared + cloth * cloth_share + rest / estimate->ranks;
    estimate->memory = shared * estimate->ranks + cloth + rest;
}

static void estimate_disk(const Scene *scene, Population population, Estimate *estimate) {
    const Totals *totals = &estimate->totals;
    double real = scene->output.precision == PRECISION_DOUBLE ? sizeof(double) : sizeof(float);
    double vertices = (double)totals->vertices, bodies = scene->output.bodies;
    double particle = 7 * real + sizeof(int64_t) + sizeof(int32_t) + sizeof(uint8_t);
    double frame = FRAME_FILE_BYTES + vertices * 6 * real + population.mean * particle +
                   bodies * (double)totals->body_vertices * 3 * real;
    double constants = vertices * 3 * real + (double)totals->triangles * 60 +
                       bodies * (double)totals->body_triangles * 12 + (double)strlen(scene->resolved);
    estimate->frames_disk = constants + frame * ((double)scene->frames * scene->output.samples + 1);
    estimate->checkpoints_disk = CHECKPOINTS_KEPT * (checkpoint_of.file + vertices * checkpoint_of.vertex +
                                                     population.most * checkpoint_of.particle +
                                                     (double)totals->air_cells * checkpoint_of.air_cell);
}

Estimate estimate_run(const Scene *scene, int ranks) {
    Population population = population_of(scene);
    Estimate estimate = {.totals = totals_of(scene, population), .ranks = ranks};
    share_cloth(scene, &estimate);
    estimate.particles = even_share(estimate.totals.particles, ranks);
    estimate.air_cells = even_share(estimate.totals.air_cells, ranks);
    estimate_memory(scene, population, &estimate);
    estimate_disk(scene, population, &estimate);
    return estimate;
}
