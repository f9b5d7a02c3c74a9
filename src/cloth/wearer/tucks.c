#include "cloth/wearer/tucks.h"

#include "cloth/wearer/layer.h"
#include "core/sets.h"
#include "core/sort.h"

/* Metres on a person. Cloth is first put the one under its cover, or half of that if it stood out by the other, so that
 * its own folds keep their order. */
static const double TUCKED_DEPTH = 0.004, HALVING_HEIGHT = 0.02;
/* What still crosses then sinks by this share of its room in each round. */
static const double SINKING_SHARE = 0.1;
enum { MOST_ROUNDS = 32 };
/* Metres on a person, within which tucked cloth counts as lying under a pin. */
static const double UNDER_PIN = 0.01;

typedef ARRAY(Layer) Layers;

/* By vertex, in a new block. */
static bool *corners_of_crossings(const Layer *inner, BvhPairs crossings) {
    bool *crosses = NEW(bool, inner->points.count);
    ARRAY_EACH (pair, crossings)
        for (int k = 0; k < 3; k++) crosses[inner->triangles.items[pair->a].corner[k]] = true;
    return crosses;
}

/* A plumb line can go right through a wrist, and meet the cloth on its far side. */
static bool faces_same_way(const Layer *layer, int32_t triangle, Vec3 up) {
    return vec_dot(layer_plumb(layer, layer->triangles.items[triangle].corner[0]).up, up) > 0;
}

/* By vertex, in a new block: how far it stands out over the outer garment, or 0. */
static double *overhangs_of(const Layer *inner, const Layer *outer) {
    double *overhangs = NEW(double, inner->points.count);
    Indices found = {0};
    for (int32_t v = 0; v < inner->points.count; v++) {
        Plumb plumb = layer_plumb(inner, v);
        Vec3 point = inner->points.items[v], deepest = vec_along(point, plumb.up, -plumb.room);
        found.count = 0;
        bvh_along(&outer->tree, point, deepest, 0, &found);
        double share;
        ARRAY_EACH (triangle, found)
            if (layer_is_pierced(outer, *triangle, point, deepest, &share) && share * plumb.room > overhangs[v] &&
                faces_same_way(outer, *triangle, plumb.up))
                overhangs[v] = share * plumb.room;
    }
    ARRAY_FREE(found);
    return overhangs;
}

/* Cloth that lies outside but is not joined to a crossing by such cloth was meant to, as the end of a scarf is. */
static void keep_those_at_crossings(const Layer *inner, BvhPairs crossings, double *overhangs) {
    int32_t *sets = sets_create(inner->points.count);
    ARRAY_EACH (triangle, inner->triangles)
        for (int k = 0; k < 3; k++)
            if (overhangs[triangle->corner[k]] > 0 && overhangs[triangle->corner[(k + 1) % 3]] > 0)
                sets_join(sets, triangle->corner[k], triangle->corner[(k + 1) % 3]);
    bool *crosses = corners_of_crossings(inner, crossings);
    for (int32_t v = 0; v < inner->points.count; v++) crosses[set_root(sets, v)] |= crosses[v];
    for (int32_t v = 0; v < inner->points.count; v++)
        if (!crosses[set_root(sets, v)]) overhangs[v] = 0;
    free(crosses);
    free(sets);
}

static void draw_in(Layer *inner, const double *overhangs) {
    double size = inner->body->size_class;
    for (int32_t v = 0; v < inner->points.count; v++) {
        double height = overhangs[v], depth = TUCKED_DEPTH * size / (1 + height / (HALVING_HEIGHT * size));
        if (height > 0)
            inner->points.items[v] = vec_along(inner->points.items[v], layer_plumb(inner, v).up, -(height + depth));
    }
    layer_fit_tree(inner);
}

/* Edges can cross where no vertex stands out, as at the outer garment's hem. Returns whether any did. */
static bool sink_crossings(Layer *inner, const Layer *outer) {
    BvhPairs crossings = layer_crossings(inner, outer);
    bool *crosses = corners_of_crossings(inner, crossings), any = crossings.count;
    for (int32_t v = 0; v < inner->points.count; v++) {
        if (!crosses[v]) continue;
        Plumb plumb = layer_plumb(inner, v);
        inner->points.items[v] = vec_along(inner->points.items[v], plumb.up, -SINKING_SHARE * plumb.room);
    }
    if (any) layer_fit_tree(inner);
    free(crosses);
    ARRAY_FREE(crossings);
    return any;
}

/* Returns whether they crossed. */
static bool tuck_under(Layer *inner, const Layer *outer) {
    BvhPairs crossings = layer_crossings(inner, outer);
    bool crossed = crossings.count;
    if (crossed) {
        double *overhangs = overhangs_of(inner, outer);
        keep_those_at_crossings(inner, crossings, overhangs);
        draw_in(inner, overhangs);
        free(overhangs);
    }
    for (int round = 0; crossed && round < MOST_ROUNDS && sink_crossings(inner, outer);) round++;
    ARRAY_FREE(crossings);
    return crossed;
}

/* Where a vertex will rest, if it is pressed to the skin. */
static double lowest_height(const Layer *layer, int32_t vertex) {
    double kept = layer->body->character->offset + layer->garment->thickness;
    return layer->pinned[vertex]
               ? fmax(fmax(kept, binding_height(layer->binding, vertex)), layer->least_heights[vertex])
               : kept;
}

/* An exact pin does not give way, so a belt would press what is under it into the skin, or fight another belt. */
static void lift_pins(Layer *outer, const Layer *inner) {
    BvhPairs pairs = {0};
    bvh_pairs(&inner->tree, &outer->tree, UNDER_PIN * inner->body->size_class, &pairs);
    double gap = inner->garment->thickness + outer->garment->thickness;
    ARRAY_EACH (pair, pairs)
        for (int k = 0; k < 9; k++) {
            int32_t under = inner->triangles.items[pair->a].corner[k / 3],
                    over = outer->triangles.items[pair->b].corner[k % 3];
            if (outer->pinned[over])
                outer->least_heights[over] = fmax(outer->least_heights[over], lowest_height(inner, under) + gap);
        }
    ARRAY_FREE(pairs);
}

/* The outermost first. */
static Layers layers_of(const Cast *cast, int64_t agent, const ClothModel *const *worn, int count) {
    Keyed order[MOST_WORN];
    for (int i = 0; i < count; i++) order[i] = (Keyed){(uint64_t)((int64_t)INT32_MAX - worn[i]->garment->layer), i};
    sort_keyed(order, count);
    Layers layers = {0};
    for (int i = 0; i < count; i++) ARRAY_PUSH(layers, layer_create(cast, agent, worn[order[i].value]));
    return layers;
}

static bool belongs_under(const Cast *cast, int64_t agent, const Garment *inner, const Garment *outer) {
    const Agent *wearer = cast_agent(cast, agent);
    return inner->layer < outer->layer &&
           agent_garment_groups(cast->scene, wearer, inner) & agent_garment_groups(cast->scene, wearer, outer);
}

/* Returns its place in `wears`. */
static int32_t keep_layer(Tucks *tucks, const Layer *layer) {
    int32_t slot = binding_slot(layer->binding);
    if (tucks->shifts[slot]) return slot;
    Vec3 *shifts = tucks->shifts[slot] = NEW(Vec3, layer->points.count);
    for (int64_t v = 0; v < layer->points.count; v++)
        shifts[v] = vec_sub(layer->points.items[v], layer->modelled.items[v]);
    tucks->least_heights[slot] = memory_duplicate(layer->least_heights, layer->points.count, sizeof(double));
    return slot;
}

/* Each goes under those that are in place already, and pins are then lifted from the inside outward. Returns the places
 * of each tuck's inner and outer layer. */
static BvhPairs tuck_all(const Cast *cast, int64_t agent, Layers layers) {
    Layer *all = layers.items;
    BvhPairs tucked = {0};
    for (int32_t inner = 0; inner < layers.count; inner++)
        for (int32_t outer = 0; outer < inner; outer++)
            if (belongs_under(cast, agent, all[inner].garment, all[outer].garment) &&
                tuck_under(&all[inner], &all[outer]))
                ARRAY_PUSH(tucked, (BvhPair){inner, outer});
    for (int64_t i = tucked.count - 1; i >= 0; i--) lift_pins(&all[tucked.items[i].b], &all[tucked.items[i].a]);
    return tucked;
}

Tucks tucks_create(const Cast *cast, int64_t agent, const ClothModel *const *worn, int count) {
    if (count < 2) return (Tucks){0};
    Layers layers = layers_of(cast, agent, worn, count);
    Tucks tucks = {.crossed = tuck_all(cast, agent, layers)};
    ARRAY_EACH (pair, tucks.crossed) {
        pair->a = keep_layer(&tucks, &layers.items[pair->a]);
        pair->b = keep_layer(&tucks, &layers.items[pair->b]);
    }
    ARRAY_EACH (layer, layers) layer_free(layer);
    ARRAY_FREE(layers);
    return tucks;
}

void tucks_free(Tucks *tucks) {
    for (int slot = 0; slot < MOST_WORN; slot++) {
        free(tucks->shifts[slot]);
        free(tucks->least_heights[slot]);
    }
    ARRAY_FREE(tucks->crossed);
}
