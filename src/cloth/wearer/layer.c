#include "cloth/wearer/layer.h"

#include "core/closest.h"

/* Metres under a person's skin. Tight clothes are often modelled partly inside the body, most of all in an armpit. */
static const double DEEPEST = 0.04;

void layer_fit_tree(Layer *layer) {
    Box *boxes = triangle_boxes(layer->points.items, layer->triangles.items, layer->triangles.count);
    if (layer->tree.item_count)
        bvh_refit(&layer->tree, boxes);
    else
        layer->tree = bvh_build(boxes, (int32_t)layer->triangles.count);
    free(boxes);
}

Layer layer_create(const Cast *cast, int64_t agent, const ClothModel *model) {
    const Mesh *mesh = model->topology->mesh;
    Affine placement = placement_affine(model->garment->placement);
    Layer layer = {model->garment,
                   cast_body(cast, agent),
                   cast_binding(cast, agent, model->garment),
                   mesh->triangles,
                   .pinned = NEW(bool, mesh->points.count),
                   .least_heights = NEW(double, mesh->points.count)};
    ARRAY_EACH (point, mesh->points) {
        ARRAY_PUSH(layer.modelled, affine_point(&placement, *point));
        ARRAY_PUSH(layer.points, affine_point(&placement, *point));
    }
    ARRAY_EACH (pinned, model->pinned)
        layer.pinned[model->topology->vertex_of_slot[pinned->slot]] |= pinned_exactly(pinned);
    layer_fit_tree(&layer);
    return layer;
}

void layer_free(Layer *layer) {
    ARRAY_FREE(layer->modelled);
    ARRAY_FREE(layer->points);
    free(layer->pinned);
    free(layer->least_heights);
    bvh_free(&layer->tree);
}

Plumb layer_plumb(const Layer *layer, int32_t vertex) {
    Vec3 up = binding_upward(layer->binding, layer->body, vertex, layer->modelled.items[vertex]);
    double lifted = vec_dot(vec_sub(layer->points.items[vertex], layer->modelled.items[vertex]), up);
    return (Plumb){up, fmax(binding_height(layer->binding, vertex) + lifted + DEEPEST * layer->body->size_class, 0)};
}

bool layer_is_pierced(const Layer *layer, int32_t triangle, Vec3 from, Vec3 to, double *share) {
    const int32_t *corner = layer->triangles.items[triangle].corner;
    const Vec3 *at = layer->points.items;
    return segment_pierces_triangle(from, to, at[corner[0]], at[corner[1]], at[corner[2]], share);
}

static bool side_pierces(const Layer *layer, int32_t triangle, const Layer *other, int32_t face) {
    const int32_t *corner = layer->triangles.items[triangle].corner;
    for (int k = 0; k < 3; k++)
        if (layer_is_pierced(other, face, layer->points.items[corner[k]], layer->points.items[corner[(k + 1) % 3]],
                             NULL))
            return true;
    return false;
}

BvhPairs layer_crossings(const Layer *inner, const Layer *outer) {
    BvhPairs pairs = {0};
    bvh_pairs(&inner->tree, &outer->tree, 0, &pairs);
    int64_t kept = 0;
    ARRAY_EACH (pair, pairs)
        if (side_pierces(inner, pair->a, outer, pair->b) || side_pierces(outer, pair->b, inner, pair->a))
            pairs.items[kept++] = *pair;
    pairs.count = kept;
    return pairs;
}
