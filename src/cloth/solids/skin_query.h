/* The kernels behind cloth/solids/skin.h: following skin from a triangle, finding a piece of skin near a point, and
 * finding the skin under faces. All arrays are padded to whole batches. */
#pragma once

#include "cloth/solids/skin.h"

/* Metres. A plane is offered when it leaves less room than this at either end of the step, since the real motion
 * differs from the expected. */
#define SKIN_MARGIN 0.012f
/* Metres under the skin at which a vertex no longer believes its base. */
#define BASE_LOST 0.08f
/* Shares of all directions (body/cover.h): a garment goes all around skin above the first, and skin below the second
 * is outside it. */
#define ENCLOSED 0.5f
#define UNCOVERED 0.05f

/* A skin through one step. Each end's rows are relative to the agent's place at that end. */
typedef struct {
    const Body *body;
    const Row *start, *end;   /* with packed normals */
    Vec3 origin, drift;       /* the agent's place at the start, and its motion over the step */
    float agent_scale, scale; /* of the body's points, and of lengths that are given for a person */
    float offset, friction;
    float steps_between_searches;
    float sure_steps; /* for which cloth may be trusted to go on as it does */
    bool searches;    /* in this step */
} MovingSkin;

/* A worn vertex follows two sheets of skin: its base, which it started on, and the nearest other one, its second. The
 * track of each holds a triangle + 1, or 0, and six bits that never change. Checkpoints store them. */
#define TRACK_TRIANGLE UINT32_C(0x1ffffff)
enum { TRAIT_SHIFT = 25, TRAIT_MASK = 63 };
/* The second skin has gone through the cloth: ignore it until it is back or has left. */
#define SECOND_PASSING (UINT32_C(1) << 31)

static inline int32_t track_triangle(uint32_t track) { return (int32_t)(track & TRACK_TRIANGLE) - 1; }
/* The same traits on another triangle, or on NONE. */
static inline uint32_t track_moved(uint32_t track, int32_t triangle) {
    return (track & (uint32_t)TRAIT_MASK << TRAIT_SHIFT) | (uint32_t)(triangle + 1);
}

/* The base's trait: cloth that was modelled closer than its offset and thickness gives up this much of them, in steps
 * of GAP_STEP. To hold a tight sleeve further out would only stretch it. */
#define GAP_STEP (0.5f / TRAIT_MASK)
/* The second's trait. Its lowest bit says that the garment goes all around the vertex's base. The rest is a lift, in
 * steps of this share of the offset and thickness: a pinned belt keeps that much more, as room for the cloth under it.
 */
enum { ENCLOSES = 1, LIFT_SHIFT = TRAIT_SHIFT + 1, MOST_LIFT = TRAIT_MASK >> 1 };
#define LIFT_STEP 0.25f
static inline bool encloses_base(uint32_t second) { return second >> TRAIT_SHIFT & ENCLOSES; }

/* A query's vertices as searches see them, in columns. */
typedef struct {
    float *point[3]; /* in the skin's frame */
    float *reach;    /* how far it must look to be safe until the next search */
    float *known[4]; /* the normal of its base and its height over that, or all zero */
    float *thickness;
    int32_t *triangle; /* what the search found, or NONE */
    int32_t *listed;   /* scratch, for a list of vertices */
} SearchPoints;

enum { SEARCH_COLUMNS = 11 };

static inline Row search_point(const SearchPoints *points, int32_t v) {
    return (Row){points->point[0][v], points->point[1][v], points->point[2][v], points->reach[v]};
}

static inline Row known_skin(const SearchPoints *points, int32_t v) {
    return (Row){points->known[0][v], points->known[1][v], points->known[2][v], points->known[3][v]};
}

/* Fills in the points for a search that need only last this step. They know no skin. */
SIMD_DECLARE(void, skin_locate, const MovingSkin *skin, const SolidQuery *query, const SearchPoints *points);
/* Moves each vertex's base along, and makes it the vertex's first plane. Fills in the query's bases, and the points.
 * Returns what skin_offer_to_worn does. */
SIMD_DECLARE(Box, skin_follow_bases, const MovingSkin *skin, const WornQuery *query, const SearchPoints *points);
/* Lists the vertices that have a second skin, or for which this step's search found one. Returns how many. */
SIMD_DECLARE(int32_t, skin_list_seconds, const MovingSkin *skin, const WornQuery *query, const SearchPoints *points);

/* Points to measure against the skin at the start of the step. */
typedef struct {
    int32_t count;
    Row *point;        /* w: further than this from the skin, the answer need not be exact */
    int32_t *triangle; /* where to start; becomes where to start next time */
    Row *plane;        /* the skin's normal, and the height over it: infinite where no skin was found underneath */
    Row *motion;       /* of the skin under the point, and its friction */
    int32_t *listed;   /* scratch */
} Probes;

SIMD_DECLARE(void, skin_follow, const MovingSkin *skin, const Probes *probes);

/* Balls around points of the skin, as columns. */
typedef struct {
    int32_t count;
    float *x, *y, *z, *radius;
    int32_t *index; /* in a list that was picked from another */
} Balls;

enum { BALL_COLUMNS = 5 };

/* Empty ones, in scratch of BALL_COLUMNS times `room` numbers. */
static inline Balls balls_in(float *scratch, int64_t room) {
    return (Balls){0, scratch, scratch + room, scratch + 2 * room, scratch + 3 * room, (int32_t *)(scratch + 4 * room)};
}

/* The body's sites at the start of a step. Radius and reach take in their motion until the next search. */
typedef struct {
    Balls balls;
    Row *normal; /* w is how far the site reaches along it */
    Balls near;  /* scratch, with room for all and a batch more */
} PosedSites;

SIMD_DECLARE(void, skin_pose_sites, const MovingSkin *skin, PosedSites *sites);

/* Finds the nearest site in reach of each point from `first` up to `end`, and spoils the answers of a batch more. One
 * that knows a plane looks only for other skin: sites that face it, and that the plane does not cover. */
SIMD_DECLARE(void, skin_search, const Body *body, const PosedSites *sites, const SearchPoints *points, int32_t first,
             int32_t end);

/* A batch of the body's samples at the start of a step, and where they will be at the next search if they go on as they
 * do, in the frame that drifts with the agent. They are lifted off the skin by the least gap of a face. */
typedef struct {
    Lanes3 point, normal, last;
} SampleBatch;

/* Balls that each hold a batch until the next search, and move as its first sample does. */
typedef struct {
    Lanes3 centre, last;
    float radius[BATCH];
} SampleBalls;

typedef struct {
    ARRAY(SampleBatch) batches;
    ARRAY(SampleBalls) balls;
    Columns near;        /* scratch: the balls near a query */
    Indices near_block;  /* scratch: the batches near one of its blocks */
    Indices tried, hits; /* scratch: samples near that, and BATCH times each that may touch it plus the lane */
} PosedSamples;

/* Its arrays must have their sizes. */
SIMD_DECLARE(void, skin_pose_samples, const MovingSkin *skin, PosedSamples *samples, float steps);
/* `cover` is by site, or NULL unless the cloth is the agent's own. */
SIMD_DECLARE(void, skin_pair_faces, const MovingSkin *skin, PosedSamples *samples, const FaceQuery *query, float steps,
             const float *cover, SkinPairs *pairs);
SIMD_DECLARE(void, skin_make_contacts, const MovingSkin *skin, const FaceQuery *query, ClothKind kind,
             const SkinPair *pairs, int64_t count);
