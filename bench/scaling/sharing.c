/* Every rank builds the same constant tables for each distinct mesh. On a cluster each has its own memory for them, but
 * here a thousand ranks share one process, so the linker sends those calls here and the tables are built once. This
 * only affects set-up, which is not timed. SimGrid switches ranks only inside MPI calls, so no lock is needed. */
#include "body/cast.h"
#include "body/filing.h"
#include "cloth/model/model.h"
#include "wraps.h"

static ARRAY(Topology) topologies;
static ARRAY(ClothModel) models;

WRAPS(Cast *, cast_create, const Scene *scene, Simd simd) {
    static Cast *cast;
    if (!cast) cast = real_cast_create(scene, simd);
    Cast *own = memory_duplicate(cast, 1, sizeof *cast);
    own->filings = filings_create();
    return own;
}

/* The scene is shared too, so no rank may free the agents that another is looking at. That spares a frame the unpacking
 * of some pages, at a few microseconds each. */
WRAPS(void, agent_list_forget, const AgentList *list) { (void)list; }

WRAPS(const Agent *, agent_list_visit, const AgentList *list, int64_t number) {
    return number < list->count ? agent_list_get(list, number) : NULL;
}

WRAPS(Topology, topology_create, const Mesh *mesh, GraphCutter *cut, void *context) {
    ARRAY_EACH (topology, topologies)
        if (topology->mesh == mesh) return *topology;
    ARRAY_PUSH(topologies, real_topology_create(mesh, cut, context));
    return topologies.items[topologies.count - 1];
}

WRAPS(ClothModel, model_create, const Garment *garment, const Topology *topology, const SelfCollision *settings,
      double gravity, Simd simd) {
    ARRAY_EACH (model, models)
        if (model->garment == garment) {
            ClothModel copy = *model;
            copy.topology = topology;
            return copy;
        }
    ARRAY_PUSH(models, real_model_create(garment, topology, settings, gravity, simd));
    return models.items[models.count - 1];
}
