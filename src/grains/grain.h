/* One particle, and sets of particles with their contact cache. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"
#include "scene/particles.h"

/* It has no padding, so its bytes may go into messages and checkpoints as they are. */
typedef struct {
    int64_t id;
    int32_t first_cached; /* in its set */
    uint16_t cached_count;
    uint16_t system; /* in Scene.particles */
    uint16_t calm_frames;
    uint8_t contact_count; /* its contacts in the last pass */
    bool asleep;
    float clearance; /* from any collider in this frame, or CLEARANCE_NONE; it only saves work */
    Vec3 position;
    float velocity[3];
    float radius;         /* of collision if packed, else as drawn */
    float drift[3];       /* from the place where it began to stay put */
    float air[3];         /* the air's velocity; for a sleeper, that in which it fell asleep */
    double death;         /* when its life ends */
    float spin[3];        /* radians a second */
    float orientation[4]; /* a unit quaternion: x, y, z, w */
    Rgb colour;
    uint8_t unused;
} Grain;

/* A wall reaches the particle's centre in this frame, so measuring the clearance again would be wasted. */
#define CLEARANCE_NONE (-1.0F)

static inline void grain_fetch(const Grain *grain) {
    __builtin_prefetch(grain);
    __builtin_prefetch(&grain->unused);
}

/* Asks for the place and velocity of a particle that a loop will soon come to. There need not be one. */
static inline void grain_fetch_ahead(const Grain *grain) {
    __builtin_prefetch((const void *)((uintptr_t)grain + 24 * sizeof *grain)); // NOLINT(performance-no-int-to-ptr)
}

static inline Vec3 grain_velocity(const Grain *grain) { return floats_vec(grain->velocity); }

/* What a contact remembers from one substep to the next. */
typedef struct {
    float spring[3]; /* static friction, as a change of velocity in one pass */
    float eased;     /* the overlap that the contact began with and has yet to ease out */
    float roll[3];   /* static rolling resistance, in the units of `spring` */
    float unused;
} CachedContact;

/* The particle with the lower id holds a contact, under a tag that names the other side. */
typedef struct {
    Indices tags;              /* with room for a batch beyond the end */
    ARRAY(CachedContact) rows; /* with room for one more */
} ContactCache;

static inline int32_t contact_tag_of_grain(int64_t id) { return (int32_t)(id & INT32_MAX); }
static inline int32_t contact_tag_of_wall(uint64_t hash) { return -1 - (int32_t)(hash & INT32_MAX); }

void contact_cache_resize(ContactCache *cache, int64_t count);
void contact_cache_free(ContactCache *cache);

/* A zeroed set is empty. */
typedef struct {
    ARRAY(Grain) grains;
    ContactCache cache; /* may hold those of particles that have left */
} GrainSet;

void grain_set_free(GrainSet *set);
/* Appends a copy of a particle of another set. */
void grain_set_add(GrainSet *set, const GrainSet *from, const Grain *grain);
/* Fills the gap with the last particle. */
static inline void grain_set_remove(GrainSet *set, int64_t index) {
    set->grains.items[index] = set->grains.items[--set->grains.count];
}
/* Place i is to get the particle from taken[i], and the one from place i is to go to given[i]. Fills the places from
 * `first` up to `end`, once those before are filled, and keeps both true for those after. */
void grain_set_permute(GrainSet *set, int32_t first, int32_t end, int32_t *taken, int32_t *given);

typedef ARRAY(Vec3) Places;

void grain_pack(const GrainSet *set, const Grain *grain, Bytes *bytes);
/* Appends all the particles that were packed into `bytes`. */
void grain_set_unpack(GrainSet *set, Bytes bytes);
