/* The garments of the output, free or worn, in order. Their vertices, slots and patches each have global ids.
 * A crowd may be far larger than what one rank meets of it, so worn instances are made when they are first asked for.
 */
#pragma once

#include "cloth/model/local_partition.h"
#include "cloth/model/wrap.h"
#include "core/row_order.h"
#include "scene/scene.h"

/* What all instances of one garment of the scene file share. */
typedef struct {
    ClothModel model;
    LocalPartition *whole; /* for ranks that own all its patches; made when first needed */
    WrapPatch *wrap;       /* by patch, where the delivered mesh is not the simulated one; made when first needed */
} SharedModel;

typedef struct {
    int64_t id, first_vertex, first_slot, first_patch; /* as in InstanceIds */
    SharedModel *shared;
    const Agent *agent; /* or NULL */
    int64_t outfit;     /* an outfit is all that one agent wears, or one free garment; its id is its first instance's */
    LocalPartition *part; /* while this rank owns only some of its patches; made when first needed */
} GarmentInstance;

/* A view of its instances. */
typedef struct {
    GarmentInstance *items;
    int64_t count;
} Outfit;

typedef struct {
    int64_t id, vertex, slot, patch;
} InstanceIds;

typedef struct WornOutfit WornOutfit;

/* For a page of Scene.agents. */
typedef struct {
    InstanceIds first;
    WornOutfit *made;
} InstancePage;

typedef struct {
    const Scene *scene;
    int64_t count, slot_count, patch_count;
    SharedModel **wardrobes; /* by character */
    ARRAY(GarmentInstance) free;
    ARRAY(InstancePage) pages;
} GarmentInstances;

/* `models` has those of the free garments, and then each character's. All that are in use must be built. */
GarmentInstances instances_create(const Scene *scene, SharedModel *models);
void instances_free(GarmentInstances *all);

static inline const ClothModel *instance_model(const GarmentInstance *instance) { return &instance->shared->model; }

static inline const Topology *instance_topology(const GarmentInstance *instance) {
    return instance_model(instance)->topology;
}

static inline const Garment *instance_garment(const GarmentInstance *instance) {
    return instance_model(instance)->garment;
}

static inline double instance_scale(const GarmentInstance *instance) {
    return instance->agent ? instance->agent->scale : 1;
}

static inline double instance_thickness(const GarmentInstance *instance) {
    return instance_garment(instance)->thickness * instance_scale(instance);
}

/* Its wearer's index in the scene, or NONE. */
static inline int64_t instance_agent(const GarmentInstance *instance) {
    return instance->agent ? instance->agent->number : NONE;
}

static inline Groups instance_groups(const Scene *scene, const GarmentInstance *instance) {
    const Garment *garment = instance_garment(instance);
    return instance->agent ? agent_garment_groups(scene, instance->agent, garment) : garment->groups;
}

/* Whatever is active at time 0 is so through the pre-roll. */
bool instance_active(const GarmentInstance *instance, double time);

/* The instance that holds an id. It stays where it is. */
GarmentInstance *instance_at(GarmentInstances all, int64_t id);
GarmentInstance *instance_of_vertex(GarmentInstances all, int64_t id);
GarmentInstance *instance_of_slot(GarmentInstances all, int64_t id);
GarmentInstance *instance_of_patch(GarmentInstances all, int64_t id);
Outfit outfit_at(GarmentInstances all, int64_t id);

/* The rest leave no instance made, so they suit what concerns the whole crowd. */

/* A copy of one outfit. Its agent is that of the scene's list; see scene/agent_list.h. */
typedef struct {
    GarmentInstance items[MOST_WORN];
    int64_t count, visited;
    InstanceIds first, next;
} OutfitWalk;

/* Steps a zeroed walk through all outfits. */
bool instances_walk(GarmentInstances all, OutfitWalk *walk);
#define EACH_OUTFIT(outfit, all) for (OutfitWalk outfit = {0}; instances_walk(all, &(outfit));)
/* Puts the instance's outfit into `walk`. */
const GarmentInstance *instance_glance(GarmentInstances all, int64_t id, OutfitWalk *walk);
Rows instances_of_agent(GarmentInstances all, int64_t agent);
