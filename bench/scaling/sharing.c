/* Every rank builds the same constant tables for each distinct mesh. On a cluster each has its own memory for them, but
 * here a thousand ranks share one process, so the linker sends those calls here and the tables are built once. This
 * only affects set-up, which is not timed. SimGrid switches ranks only inside MPI calls, so no lock is needed. */
#include "body/cast.h"
#include "cloth/model/model.h"
#include "wraps.h"

static ARRAY(Topology) topologies;
static ARRAY(ClothModel) models;

WRAPS(Cast *, cast_create, const Scene *scene, Simd simd) {
    static Cast *cast;
    if (!cast) cast = real_cast_create(scene, simd);
    return cast;
}

WRAPS(Topology, topology_create, const Mesh *mesh, GraphCutter *cut, void *context) {
    ARRAY_EACH (topology, topologies)
        if (topology->mesh == mesh) return *topology;
    ARRAY_PUSH(topologies, real_topology_create(mesh, cut, context));
    return topologies.items[topologies.count - 1];
}

WRAPS(ClothModel, model_create, const Garment *garment, const Topology *topology, const SelfCollision *settings,
      double gravity) {
    ARRAY_EACH (model, models)
        if (model->garment == garment) {
            ClothModel copy = *model;
            copy.topology = topology;
            return copy;
        }
    ARRAY_PUSH(models, real_model_create(garment, topology, settings, gravity));
    return models.items[models.count - 1];
}
