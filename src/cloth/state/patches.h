/* The patches that one rank owns, as they are kept between slices. */
#pragma once

#include "cloth/model/instances.h"
#include "cloth/state/vertex.h"
#include "coupling/boulder.h"

/* A vertex's way through the last slice, for particles that meet the cloth. */
typedef struct {
    FixedRow from, to;
    int32_t slot;
    float inverse_density; /* area over mass, with its load; 0 while pinned */
    float backing[3];      /* the normal of the solid that it ends on, or zero */
} SweptVertex;

typedef struct {
    Vec3 position, velocity;
} VertexSample;

static inline VertexSample vertex_sample(const ClothVertex *vertex) {
    return (VertexSample){fixed_vec(vertex->position), floats_vec(vertex->mean_velocity)};
}

/* Metres, summed over vertices: how far they moved, and by how much the guard changed those moves. */
typedef struct {
    double moved, cut;
} MoveTotals;

/* What particles have lately put on an outfit, in multiples of what its lowest level can carry; see
 * step/cloth/burden.h. It is a record of checkpoints. */
typedef struct {
    float weight, force;
} Burden;

typedef struct {
    int64_t id;
    const GarmentInstance *instance;
    int32_t index, vertex_count; /* in the instance's topology */
    ClothVertex *vertices;
    ClothVertex *next;        /* the end of the slice, until all ranks accept it */
    VertexLoad *loads;        /* or NULL */
    Burden burden;            /* of its outfit */
    BoulderPushes pushes;     /* of its garment in the last slice, if it is the first patch */
    ARRAY(SweptVertex) swept; /* its own vertices in order, then its rim */
    VertexSample *samples;    /* of the last frame; see owned_samples */
    Ids touched;              /* outfits that its garment had contacts with in the slice; see step/cloth/touches.h */
    Bytes skin_pairs;         /* from the last slice; see step/cloth/skin_faces.h */
    Bytes next_skin_pairs;
    Box predicted, observed; /* where it is expected to be during the slice, and where it was */
    uint64_t stepped_with;   /* the signature of the island that made `next`; 0 for none */
    double stopped_in;       /* the start of the step in which that island stopped for a failure, if it did */
    double failed_at;        /* when its own garment failed, if it did */
    double work;
    int32_t pace;      /* the multiple of the base count of steps that `work` is for */
    MoveTotals totals; /* of the slice: an even part of its island's */
} OwnedPatch;

/* In ascending id. */
typedef ARRAY(OwnedPatch) OwnedPatches;

/* With zeroed vertices. */
OwnedPatch owned_create(GarmentInstances instances, int64_t id);
void owned_free(OwnedPatch *patch);
/* Only what stepping it has made. */
void owned_free_outcome(OwnedPatch *patch);

/* Undoes the effect of stepping it in this slice. */
static inline void owned_forget_outcome(OwnedPatch *patch) {
    patch->observed = box_empty();
    patch->stepped_with = 0;
    patch->touched.count = 0;
    patch->stopped_in = patch->failed_at = INFINITY;
}

/* Its vertices in sub-frame `sample`, from 1, of a frame with that many `samples`. */
VertexSample *owned_samples(OwnedPatch *patch, int samples, int sample);

/* The first patch whose id is at least this; the count if there is none. */
int64_t owned_find(OwnedPatches owned, int64_t id);
/* The patches from `first` on that are of one instance. They are a view, and need no freeing. */
OwnedPatches owned_of_instance(OwnedPatches owned, int64_t first);

/* Visits the patches an instance at a time. */
#define EACH_OWNED_INSTANCE(patches, owned)                                                                            \
    for (OwnedPatches patches = owned_of_instance(owned, 0); patches.count;                                            \
         patches = owned_of_instance(owned, patches.items - (owned).items + patches.count))

static inline int32_t owned_first_slot(const OwnedPatch *patch) {
    return instance_topology(patch->instance)->patches.items[patch->index].first_slot;
}

/* The vertices that no triangle uses go with a garment's first patch. */
static inline int64_t owned_unused_count(const OwnedPatch *patch) {
    const Topology *topology = instance_topology(patch->instance);
    return patch->index == 0 ? topology->mesh->points.count - topology->slot_count : 0;
}

/* Holds the patch, with its rim and thickness, if it goes on for some seconds about as it moves now. */
Box owned_predict_bounds(const OwnedPatch *patch, double seconds);
