/* Cloth against the skin of agents. A vertex's planes depend on its own data and the step alone, never on the other
 * vertices of its query. Lengths in the skin code are for a person, and grow with the body's size and the agent's
 * scale. */
#pragma once

#include "body/binding.h"
#include "cloth/solids/face_contacts.h"
#include "cloth/wearer/staging.h"

/* One agent's skin through one step. Scratch, of about 80 bytes a skin point: keep a few, not one for each agent. */
typedef struct Skin Skin;

Skin *skin_create(const Cast *cast);
void skin_destroy(Skin *skin);

/* Sets how later steps pose their agents. A new skin is staged for the first frame. */
void skin_stage(Skin *skin, Staging staging);
/* Poses the skin for a step; `step` counts from 0 in the frame. It costs half as much when the last call was for the
 * same agent and ended at `from`. */
void skin_move(Skin *skin, int64_t agent, double from, double to, int step);
/* The pose at the end of the step, for binding_point. */
const Pose *skin_pose(const Skin *skin);

/* The memory that a vertex should start with: the skin that it was modelled around, and how closely. */
SkinMemory skin_first_memory(const Body *body, const Binding *binding, int32_t vertex);
/* The same for a vertex that must keep at least a height over the skin, at life size. */
SkinMemory skin_lifted(SkinMemory first, const Body *body, const Binding *binding, double height);

/* All the owned vertices of one of the agent's own garments, from the first of a batch on. */
typedef struct {
    PlaneRows rows;
    VertexStarts starts;
    SkinTracks *tracks;  /* by batch */
    Indices patch_sizes; /* each patch lies close together, which only makes searches quicker */
} WornQuery;

/* Offers them planes, in every step, and fills in their bases. Call it before anything else offers them any. Returns a
 * box that holds them at both ends of their moves. */
Box skin_offer_to_worn(Skin *skin, const Binding *binding, const WornQuery *query);

/* Offers planes to any other cloth. Another agent's clothes must have their bases: this body only presses them toward
 * those, so it cannot catch them. */
void skin_offer_to_other(Skin *skin, const SolidQuery *query, bool worn);

/* Skin near the cloth is searched for every few steps, and followed in between. */
typedef struct {
    bool searches; /* in this step */
    int steps;     /* until the next search, counting this one */
} SearchPeriod;

/* That of skin_find_pairs for a garment, in a step of a frame that has `count`. `wearer` may be NULL. */
SearchPeriod skin_pair_period(const Body *wearer, double mean_edge, int step, int count, double fps);

typedef enum { FREE_CLOTH, OWN_CLOTHES, OTHERS_CLOTHES } ClothKind;

/* A triangle of cloth, and a sample of the skin that may touch it. It begins with two rows, for kernels. */
typedef struct {
    int32_t rows[3];
    float cover; /* of the sample by the garment, for OWN_CLOTHES; see body/cover.h */
    SkinSample sample;
    int32_t triangle; /* BATCH times its block in the query, plus its lane */
} SkinPair;

typedef ARRAY(SkinPair) SkinPairs;

/* Adds the pairs of the query's faces that may need a contact within so many steps. `binding` is NULL unless the cloth
 * is the agent's own. */
void skin_find_pairs(Skin *skin, const Binding *binding, const FaceQuery *query, int steps, SkinPairs *pairs);
/* Makes this step's contacts of such pairs, by the same rules as planes are offered. The query needs no blocks. */
void skin_meet_pairs(Skin *skin, ClothKind kind, const FaceQuery *query, const SkinPair *pairs, int64_t count);
