#include "run/info/estimate.h"

#include "air/flow.h"
#include "body/take.h"
#include "collider/image.h"
#include "grains/colour.h"
#include "grains/containers.h"
#include "run/info/partition.h"
#include "step/cloth.h"

/* Bytes, fitted to the peak resident memory of real runs. */
static const struct {
    double process, mpi, cloth, rig;             /* once on each rank */
    double distinct_vertex;                      /* on each rank, however many wear its mesh */
    double common_vertex;                        /* the part of that which a node holds once, for a large mesh */
    double prepared_vertex;                      /* more, for those of them that the rank simulates */
    double simulated_vertex, following_vertex;   /* on the rank that owns it */
    double distinct_delivered, delivered_vertex; /* of a mesh that rides on another: on each rank, and in the output */
    double body_vertex;                          /* if bodies are stored */
    double collider, collider_vertex, images;    /* on each rank; the last is for drawing any */
    double point, scattered_bead, piled_bead, air_cell;
    double exchanged_vertex, exchanged_particle; /* more, where there are other ranks to send rows to */
} memory_of = {.process = 28.5e6,
               .mpi = 9e6,
               .cloth = 6e6,
               .rig = 7e6,
               .distinct_vertex = 800,
               .common_vertex = 680,
               .prepared_vertex = 1560,
               .simulated_vertex = 265,
               .following_vertex = 210,
               .distinct_delivered = 450,
               .delivered_vertex = 130,
               .body_vertex = 50,
               .collider = 2700,
               .collider_vertex = 80,
               .images = 22e6,
               .point = 270,
               .scattered_bead = 420,
               .piled_bead = 950,
               .air_cell = 130,
               .exchanged_vertex = 70,
               .exchanged_particle = 100};

/* Bytes in files. */
static const struct {
    double file, distinct_vertex;
    double collider, collider_vertex, collider_state;
    double saved_vertex, saved_point, saved_contacts, saved_air_cell;
} disk_of = {.file = 6500,
             .distinct_vertex = 130,
             .collider = 110,
             .collider_vertex = 48,
             .collider_state = 130,
             .saved_vertex = 64,
             .saved_point = 136,
             .saved_contacts = 75,
             .saved_air_cell = 16};

enum { CHECKPOINTS_KEPT = 2, MOMENTS_LOOKED_AT = 1000 };

/* Those that an emitter gives birth to after `from`, up to and including `to`. */
static double births(const Emitter *emitter, double from, double to) {
    if (emitter->kind != EMITTER_RATE) return from < emitter->at && emitter->at <= to ? (double)emitter->count : 0;
    return emitter_total(emitter, to) - emitter_total(emitter, from);
}

/* Particles alive, over the frames. */
typedef struct {
    double most, mean;
    double most_memory, most_saved; /* bytes */
} Population;

/* Beads have few neighbours to remember until they have had the time to fall on something. */
static bool may_pile(const Scene *scene, const ParticleSystem *system) {
    bool has_support = scene->colliders.count || scene->garments.count;
    return system->packing.enabled && has_support && vec_length(scene->gravity) * scene->frames / scene->fps > 2;
}

/* By system: the particles of its `fill` emitters. The colliders are only made where there are any. */
static double *filled_counts(const Scene *scene) {
    double *counts = NEW(double, scene->particles.count);
    if (!scene_has_fill(scene)) return counts;
    Colliders *colliders = colliders_create(scene);
    Walls *walls = walls_create(colliders, NULL);
    Sources sources = sources_of(scene, colliders);
    ARRAY_EACH (source, sources)
        if (source->emitter->kind == EMITTER_FILL) counts[source->system_index] += source_fill_count(source, walls);
    ARRAY_FREE(sources);
    walls_destroy(walls);
    colliders_destroy(colliders);
    return counts;
}

static Population population_of(const Scene *scene) {
    double *filled = filled_counts(scene);
    Population population = {0};
    int moments = MIN(scene->frames, MOMENTS_LOOKED_AT);
    for (int m = 0; m <= moments; m++) {
        double time = (double)m * scene->frames / MAX(moments, 1) / scene->fps, alive = 0, memory = 0, saved = 0;
        ARRAY_EACH (system, scene->particles) {
            double of_fill = time < system->life ? filled[system - scene->particles.items] : 0, count = of_fill;
            ARRAY_EACH (emitter, system->emitters) count += births(emitter, time - system->life, time);
            bool piles = (of_fill > 0 && system->packing.enabled) || may_pile(scene, system);
            alive += count;
            memory += count * (piles                     ? memory_of.piled_bead
                               : system->packing.enabled ? memory_of.scattered_bead
                                                         : memory_of.point);
            saved += count * (disk_of.saved_point + piles * disk_of.saved_contacts);
        }
        population = (Population){MAX(population.most, alive), population.mean + alive / (moments + 1),
                                  MAX(population.most_memory, memory), MAX(population.most_saved, saved)};
    }
    free(filled);
    return population;
}

static int64_t air_cells_of(const AirSettings *air) {
    if (!air->has_grid) return 0;
    Cell cells = flow_cells(air->grid_box, air->grid_cell);
    return (int64_t)cells.at[0] * cells.at[1] * cells.at[2];
}

static Totals totals_of(const Scene *scene, Population population) {
    GarmentUse use = {0};
    int64_t simulated = 0;
    while (scene_next_garment(scene, &use)) simulated += simulated_mesh(scene, use.garment)->points.count;
    Totals totals = {use.index,
                     use.first_vertex,
                     use.first_triangle,
                     .simulated_vertices = simulated,
                     .agents = scene->agents.count,
                     .particles = (int64_t)MIN(population.most, 1e18),
                     .air_cells = air_cells_of(&scene->air)};
    EACH_AGENT (agent, scene->agents) {
        const Character *character = agent_character(scene, agent);
        const Mesh *mesh = character->rig ? NULL : &scene->meshes.items[character->mesh];
        totals.body_vertices += mesh ? mesh->points.count : character->rig->points.count;
        totals.body_triangles += mesh ? mesh->triangles.count : character->rig->triangles.count;
    }
    return totals;
}

/* Over all colliders. Spheres and capsules are held and stored as shapes, with no vertices. */
typedef struct {
    double count, vertices, deforming_vertices;
} ColliderTotals;

static ColliderTotals collider_totals(const Scene *scene) {
    enum { BOX_VERTICES = 15, VERTICES_PER_STROKE = 4 }; /* as many as take the room of their faces too */
    ColliderTotals totals = {.count = (double)scene->colliders.count};
    ARRAY_EACH (collider, scene->colliders) {
        int64_t vertices = collider->mesh != NONE ? scene->meshes.items[collider->mesh].points.count
                           : collider->image != NONE
                               ? VERTICES_PER_STROKE * scene->images.items[collider->image]->outline.count
                               : BOX_VERTICES * (collider->shape == SHAPE_BOX);
        totals.vertices += (double)vertices;
        if (collider->cache != NONE) totals.deforming_vertices += (double)vertices;
    }
    return totals;
}

static Share even_share(int64_t count, int ranks) { return (Share){count / ranks, (count + ranks - 1) / ranks}; }

/* Of the meshes that are simulated or collide; with `only_common`, of those whose tables a node holds once. */
static double distinct_vertices(const Scene *scene, bool only_common) {
    bool *only_rides = NEW(bool, scene->meshes.count);
    for (GarmentUse use = {0}; scene_next_garment(scene, &use);)
        if (use.garment->delivered != use.garment->mesh) only_rides[use.garment->delivered] = true;
    double count = 0;
    ARRAY_EACH (mesh, scene->meshes)
        if (!only_rides[mesh - scene->meshes.items] && (!only_common || mesh_is_in_common(mesh)))
            count += (double)mesh->points.count;
    free(only_rides);
    return count;
}

static double takes_memory(const Scene *scene) {
    double bytes = 0;
    ARRAY_EACH (performer, scene->performers) {
        const Agent *agent = &performer->agent;
        const Character *character = agent_character(scene, agent);
        double seconds = agent->clip == NONE ? 2 : character->rig->clips.items[agent->clip].duration / agent->rate;
        ARRAY_EACH (garment, character->wears)
            if (agent_wears(agent, garment - character->wears.items))
                bytes +=
                    take_samples(seconds) * (double)scene->meshes.items[garment->mesh].points.count * sizeof(float[3]);
    }
    return bytes;
}

/* What every rank keeps of each agent beside what sets it apart from its crowd, and of each garment. */
enum { AGENT_INDEX_BYTES = 11, LISTED_GARMENT_BYTES = 5 };

/* What every rank holds: the scene with its files, and the tables that all wearers of a mesh share. */
static double shared_memory(const Scene *scene, const Estimate *estimate) {
    double bytes = memory_of.process + (estimate->ranks > 1) * memory_of.mpi +
                   (estimate->totals.vertices > 0) * memory_of.cloth + (scene->rigs.count > 0) * memory_of.rig +
                   (double)(scene->agents.count * AGENT_INDEX_BYTES + scene->agents.differences.count) +
                   (double)estimate->totals.garments * LISTED_GARMENT_BYTES;
    bytes += distinct_vertices(scene, false) * memory_of.distinct_vertex + takes_memory(scene);
    ColliderTotals colliders = collider_totals(scene);
    bytes += colliders.count * memory_of.collider + colliders.vertices * memory_of.collider_vertex +
             (scene->images.count > 0) * memory_of.images;
    ARRAY_EACH (tailoring, scene->tailorings) bytes += (double)(*tailoring)->wrap.count * memory_of.distinct_delivered;
    ARRAY_EACH (cache, scene->caches) bytes += 3.0 * sizeof(float) * (double)(cache->point_count * cache->times.count);
    ARRAY_EACH (system, scene->particles)
        ARRAY_EACH (emitter, system->emitters) bytes += (double)emitter->points.count * sizeof(Vec3);
    return bytes;
}

/* What is spread evenly over the ranks. */
static double spread_memory(const Scene *scene, Population population, const Estimate *estimate) {
    const Totals *totals = &estimate->totals;
    return population.most_memory + (estimate->ranks > 1) * population.most * memory_of.exchanged_particle +
           (double)totals->air_cells * memory_of.air_cell +
           (double)(totals->vertices - totals->simulated_vertices) * memory_of.delivered_vertex +
           scene->output.bodies * (double)totals->body_vertices * memory_of.body_vertex;
}

static void estimate_ranks(const Scene *scene, Population population, Estimate *estimate) {
    ClothShare *shares = NEW(ClothShare, estimate->ranks);
    estimate->whole_agents = partition_cloth(scene, estimate->ranks, shares);
    estimate->vertices = (Share){INT64_MAX, 0};
    double common = estimate->ranks > 1 ? distinct_vertices(scene, true) * memory_of.common_vertex : 0,
           shared = shared_memory(scene, estimate);
    double even = shared - common + spread_memory(scene, population, estimate) / estimate->ranks;
    estimate->memory = common;
    estimate->memory_per_rank = shared; /* of the rank that builds the common tables */
    double distinct = distinct_vertices(scene, false);
    for (const ClothShare *share = shares; share < shares + estimate->ranks; share++) {
        int64_t vertices = (int64_t)rint(share->simulated + share->following);
        double bytes = even + MIN(share->simulated, distinct) * memory_of.prepared_vertex +
                       share->simulated * memory_of.simulated_vertex + share->following * memory_of.following_vertex +
                       (estimate->ranks > 1) * (double)vertices * memory_of.exchanged_vertex;
        estimate->vertices = (Share){MIN(estimate->vertices.least, vertices), MAX(estimate->vertices.most, vertices)};
        estimate->memory_per_rank = MAX(estimate->memory_per_rank, bytes);
        estimate->memory += bytes;
    }
    free(shares);
}

/* Bytes that differ between the frame formats. The last four are in scene.h5. */
typedef struct {
    double vertex, vertex_velocity, body_vertex, particle, particle_velocity, spin, colour, owner;
    double garment, rest_vertex, triangle, body_triangle;
} FormatBytes;

/* Those of compact frames are measured on walkers and a heap, at the default tolerance. */
static FormatBytes format_bytes(const OutputSettings *output) {
    double real = output->precision == PRECISION_DOUBLE ? sizeof(double) : sizeof(float), vector = 3 * real;
    if (output->format == FORMAT_PLAIN)
        return (FormatBytes){vector, vector, vector, vector + real + 17, vector, 28, 3, 4, 230, vector, 78, 24};
    double finer = 3.0 / 8 * log2(1e-5 / output->tolerance);
    return (FormatBytes){
        MAX(4 + finer, 1), MAX(1.8 + finer, 0.5), MAX(3.6 + finer, 1), 7 + finer, MAX(3 + finer, 1), 12, 2,
        .garment = 170};
}

static void estimate_disk(const Scene *scene, Population population, Estimate *estimate) {
    const Totals *totals = &estimate->totals;
    FormatBytes bytes = format_bytes(&scene->output);
    double vertices = (double)totals->vertices, bodies = scene->output.bodies, velocities = scene->output.velocities;
    double particle = bytes.particle + velocities * bytes.particle_velocity + scene_has_spin(scene) * bytes.spin +
                      scene_has_colours(scene) * bytes.colour;
    double moment = disk_of.file + vertices * (bytes.vertex + velocities * bytes.vertex_velocity) +
                    population.mean * particle + bodies * (double)totals->body_vertices * bytes.body_vertex;
    double owners = (estimate->ranks > 1) * (vertices + population.mean) * bytes.owner;
    double constants = disk_of.file + distinct_vertices(scene, false) * disk_of.distinct_vertex +
                       (double)totals->garments * bytes.garment + vertices * bytes.rest_vertex +
                       (double)totals->triangles * bytes.triangle +
                       bodies * (double)totals->body_triangles * bytes.body_triangle + (double)strlen(scene->resolved);
    ColliderTotals colliders = collider_totals(scene);
    moment += colliders.count * disk_of.collider_state + colliders.deforming_vertices * sizeof(float[3]);
    constants += colliders.count * disk_of.collider + colliders.vertices * disk_of.collider_vertex;
    estimate->frames_disk =
        constants + moment * ((double)scene->frames * scene->output.samples + 1) + owners * (scene->frames + 1);
    estimate->checkpoints_disk = MIN(scene->frames, CHECKPOINTS_KEPT) *
                                 (disk_of.file + (double)totals->simulated_vertices * disk_of.saved_vertex +
                                  population.most_saved + (double)totals->air_cells * disk_of.saved_air_cell);
}

Estimate estimate_run(const Scene *scene, int ranks) {
    Population population = population_of(scene);
    Estimate estimate = {.totals = totals_of(scene, population), .ranks = ranks};
    estimate.particles = even_share(estimate.totals.particles, ranks);
    estimate.air_cells = even_share(estimate.totals.air_cells, ranks);
    estimate_ranks(scene, population, &estimate);
    estimate_disk(scene, population, &estimate);
    return estimate;
}
