/* One particle, and sets of them with what their contacts remember from step to step. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

/* It has no padding, so its bytes may go into messages and checkpoints as they are. */
typedef struct {
    int64_t id;
    int32_t first_grip; /* in its set */
    uint16_t grip_count;
    uint16_t system; /* in Scene.particles */
    uint16_t calm_frames;
    uint8_t crowd; /* its contacts in the last pass */
    bool asleep;
    float clearance; /* no collider comes nearer to the centre in this frame; it only saves work */
    Vec3 position;
    Row velocity;   /* w is the radius: of collision if packed, else as drawn */
    float drift[3]; /* from the spot where it began to stay put */
    float air[3];   /* the air's velocity; for a sleeper, that in which it fell asleep */
    double death;   /* when its life ends */
} Grain;

/* A grip is what a contact remembers: its friction spring in x, y and z, and in w the overlap that it was born with
 * and has yet to ease out. The particle with the lower id holds it, under a tag that names the other side. */
typedef struct {
    Indices tags; /* with room for a batch beyond the end */
    ARRAY(Row) rows;
} Grips;

static inline int32_t grip_tag_of_grain(int64_t id) { return (int32_t)(id & INT32_MAX); }
static inline int32_t grip_tag_of_wall(uint64_t hash) { return -1 - (int32_t)(hash & INT32_MAX); }

void grips_resize(Grips *grips, int64_t count);
void grips_free(Grips *grips);

/* A zeroed set is empty. */
typedef struct {
    ARRAY(Grain) grains;
    Grips grips; /* may hold those of particles that have left */
} GrainSet;

void grain_set_free(GrainSet *set);
/* Appends a copy of a particle of another set. */
void grain_set_add(GrainSet *set, const GrainSet *from, const Grain *grain);
/* Fills the gap with the last particle. */
static inline void grain_set_remove(GrainSet *set, int64_t index) {
    set->grains.items[index] = set->grains.items[--set->grains.count];
}
/* Puts the particles in the order given by the indices in `order`, and spoils that. */
void grain_set_permute(GrainSet *set, int32_t *order);

void grain_pack(const GrainSet *set, const Grain *grain, Bytes *bytes);
/* Appends all the particles that were packed into `bytes`. */
void grain_set_unpack(GrainSet *set, Bytes bytes);
