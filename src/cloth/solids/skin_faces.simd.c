/* The contacts of faces with the skin. Each sample keeps the point of the cloth that its ray hits in front of its
 * tangent plane. That plane is smooth, so creases slide over it and do not catch. */
#include "cloth/solids/skin_rays_wide.h"

/* Metres by which skin that is not on the side of the base may stand out through a face and still push it. It is less
 * than a finger is thick, or a finger's far side would pull cloth through it. */
#define DEEPEST_OTHER 0.005f
/* Metres over the base, beyond which skin that a garment does not cover is some other limb. */
#define BASE_RELIEF 0.012f
/* The least cosine between two skins that lie on one side of the cloth. */
#define SAME_SIDE 0.3f
/* In m/s². Friction holds a face no harder than this. Taut cloth must slide over a knee, or it would tear. */
#define STRONGEST_GRIP 200.0f

typedef struct {
    const MovingSkin *skin;
    const FaceQuery *query; /* with the skin's origin */
    ClothKind kind;
} Contacting;

/* The points of the cloth that rays hit, with their corners' traits blended. */
typedef struct {
    int32_t rows[3][WIDE_LANES];
    Wide3 weights, point, move, base;
    Wide gap, room;              /* of the corners with any solid, at the start and at the end; neither is negative */
    Wide overlap, least_overlap; /* how much nearer to it they have had to come than faces should */
    Wide base_room, skin_gap, encloses, yields;
} Hits;

/* Halfway through the step. Fills in the weights, and returns which rays hit. */
WIDE_INLINE WideMask cast_rays(const MovingSkin *skin, const Rays *rays, const Wide3 starts[3], const WideRow moves[3],
                               Hits *hits) {
    Wide3 middles[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) middles[k] = wide3_along(starts[k], wide3_of(moves[k]), wide_all(0.5f));
    Targets faces = targets_of(skin, middles);
    Wide3 way = wide3_sub(wide3_along(rays->point, rays->motion, wide_all(0.5f)), middles[0]);
    Wide facing = wide3_dot(faces.normal, rays->normal);
    Wide3 hit = wide3_along(way, rays->normal, -wide3_dot(faces.normal, way) / facing);
    Wide u = wide3_dot(faces.across_u, hit), v = wide3_dot(faces.across_v, hit);
    Wide3 weights = {1 - u - v, u, v}, inside = wide3_max(weights, wide3_zero());
    hits->weights = wide3_scale(inside, 1 / (inside.x + inside.y + inside.z));
    return mask_and(is_inside(faces.least, weights), wide_less(wide_all(LEAST_FACING), wide_abs(facing)));
}

WIDE_INLINE void blend_corner(const Contacting *contacting, int k, Wide weight, Wide room, Hits *hits) {
    const MovingSkin *skin = contacting->skin;
    WideRow base = CORNER_ROWS(contacting->query, base, hits->rows[k]);
    WideRow traits = CORNER_ROWS(contacting->query, skin_gap, hits->rows[k]);
    hits->base = wide3_along(hits->base, wide3_of(base), weight);
    hits->room = wide_fma(bounded_room(skin, room), weight, hits->room);
    hits->gap = wide_fma(bounded_room(skin, traits.w), weight, hits->gap);
    Wide overlap = wide_max(wide_fma(traits.x, wide_all(-FACE_CLEARANCE), -room), wide_zero());
    hits->overlap = wide_fma(overlap, weight, hits->overlap);
    hits->least_overlap = k ? wide_min(overlap, hits->least_overlap) : overlap;
    hits->base_room = wide_fma(bounded_room(skin, base.w), weight, hits->base_room);
    hits->skin_gap = wide_fma(traits.x, weight, hits->skin_gap);
    hits->encloses = wide_fma(traits.y, weight, hits->encloses);
    hits->yields = wide_fma(traits.z, weight, hits->yields);
}

/* Of hits that have only their rows. */
WIDE_INLINE WideMask find_hits(const Contacting *contacting, const Rays *rays, Hits *hits) {
    Wide3 starts[3];
    WideRow moves[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        starts[k] = corner_starts(contacting->query, hits->rows[k]);
        WideRow move = CORNER_ROWS(contacting->query, move, hits->rows[k]);
        moves[k] = wide3_row(wide3_sub(wide3_of(move), wide3_all(contacting->skin->drift)), move.w);
    }
    WideMask met = cast_rays(contacting->skin, rays, starts, moves, hits);
    hits->point = wide3_mixed(starts[0], starts[1], starts[2], hits->weights);
    hits->move = wide3_mixed(wide3_of(moves[0]), wide3_of(moves[1]), wide3_of(moves[2]), hits->weights);
    blend_corner(contacting, 0, hits->weights.x, moves[0].w, hits);
    blend_corner(contacting, 1, hits->weights.y, moves[1].w, hits);
    blend_corner(contacting, 2, hits->weights.z, moves[2].w, hits);
    return met;
}

/* Which samples may push. A hand that has got under a skirt through the hip may not, or it would be caught there. */
WIDE_INLINE WideMask may_push(const Contacting *contacting, const Hits *hits, Wide cover, Wide side, Wide height) {
    float scale = contacting->skin->scale;
    WideMask shallow = wide_less(wide_all(-DEEPEST_OTHER * scale), height);
    if (contacting->kind == FREE_CLOTH) return shallow;
    if (contacting->kind == OTHERS_CLOTHES) return mask_and(shallow, wide_less(side, wide_all(-SAME_SIDE)));
    WideMask stray = mask_and(wide_less(cover, wide_all(UNCOVERED)), wide_less(wide_all(0.5f), hits->encloses));
    stray = mask_and(stray, wide_less(wide_all(BASE_RELIEF * scale), hits->base_room + hits->skin_gap - height));
    WideMask caught = mask_and(stray, wide_less(wide_zero(), side));
    WideMask under =
        mask_and(wide_less(wide_all(SAME_SIDE), side), wide_less(wide_all(-DEEPEST_UNDER * scale), height));
    return mask_and(mask_not(caught), mask_or(shallow, under));
}

WIDE_INLINE void append_contacts(const Contacting *contacting, const Hits *hits, WideMask chosen, Wide3 normal,
                                 Wide3 motion, Wide gap) {
    Columns *contacts = contacting->query->contacts;
    float seconds = contacting->query->pass_seconds;
    motion = wide3_add(motion, wide3_all(contacting->skin->drift));
    const Wide cells[FACE_COLUMNS] = {wide_load(hits->rows[0]),
                                      wide_load(hits->rows[1]),
                                      wide_load(hits->rows[2]),
                                      hits->weights.x,
                                      hits->weights.y,
                                      hits->weights.z,
                                      normal.x,
                                      normal.y,
                                      normal.z,
                                      motion.x,
                                      motion.y,
                                      motion.z,
                                      gap,
                                      wide_all(contacting->skin->friction),
                                      wide_all(STRONGEST_GRIP * seconds * seconds)};
#pragma GCC unroll 15
    for (int column = 0; column < FACE_COLUMNS; column++)
        wide_store(columns_float(contacts, column, contacts->count), wide_compress(chosen, cells[column]));
    contacts->count += mask_count(chosen);
}

/* Not if it is far off, nor if the corners' planes keep the face clear by themselves. */
WIDE_INLINE WideMask is_needed(const MovingSkin *skin, Wide room, Wide corners_room) {
    return wide_less(room, wide_min(corners_room + SPARE_ROOM * skin->scale, wide_all(FACE_MARGIN * skin->scale)));
}

/* A face gives way with corners that are pressed nearer than it should be, but less so at the rim of a pinch, where the
 * skin can be seen. Skin that presses cloth toward its base gives way wholly once there is no room left, so a hand
 * sinks into the cloth and no thigh comes out around it. */
WIDE_INLINE void make_contacts(const Contacting *contacting, const SkinPair *pairs, int64_t count) {
    const MovingSkin *skin = contacting->skin;
    int32_t lanes[WIDE_LANES];
    wide_int_store(lanes, wide_int_min(wide_int_lanes(), wide_int_all((int32_t)MIN(count, WIDE_LANES) - 1)));
    WideRows cells = wide_gather_both(pairs, &pairs->sample, read_back(lanes), sizeof *pairs);
    Rays rays = rays_of(skin, cells.second);
    Hits hits = {0};
    wide_store(hits.rows[0], cells.first.x);
    wide_store(hits.rows[1], cells.first.y);
    wide_store(hits.rows[2], cells.first.z);
    WideMask met = mask_and(find_hits(contacting, &rays, &hits), mask_first(count));
    Wide height = wide3_dot(rays.normal, wide3_sub(hits.point, rays.point)), side = wide3_dot(rays.normal, hits.base);
    Wide kept = contacting->kind == OWN_CLOTHES ? hits.skin_gap : wide_all(skin->offset + contacting->query->thickness);
    Wide opening = wide3_dot(rays.normal, wide3_sub(hits.move, rays.motion));
    Wide gap = height - face_gap(skin, kept) + 0.5f * (hits.overlap + hits.least_overlap);
    WideMask presses = wide_less(side, wide_all(-SAME_SIDE));
    gap += wide_or_zero(presses, wide_max(-(gap + opening + hits.base_room), wide_zero()));
    WideMask chosen = mask_or(is_needed(skin, gap, hits.gap), is_needed(skin, gap + opening, hits.room));
    chosen = mask_and(mask_and(chosen, met), wide_less(wide_all(LEAST_YIELDING), hits.yields));
    chosen = mask_and(chosen, may_push(contacting, &hits, cells.first.w, side, height));
    if (mask_any(chosen)) append_contacts(contacting, &hits, chosen, rays.normal, rays.motion, gap);
}

void WIDE_NAME(skin_make_contacts)(const MovingSkin *shared, const FaceQuery *asked, ClothKind kind,
                                   const SkinPair *pairs, int64_t count) {
    const MovingSkin skin = *shared;
    columns_reserve(asked->contacts, FACE_COLUMNS, count);
    Columns contacts = *asked->contacts;
    FaceQuery query = *asked;
    query.origin_row = fixed_row(fixed_point(skin.origin), 0);
    query.contacts = &contacts;
    for (int64_t first = 0; first < count; first += WIDE_LANES)
        make_contacts(&(Contacting){&skin, &query, kind}, pairs + first, count - first);
    asked->contacts->count = contacts.count;
}
