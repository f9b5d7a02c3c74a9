#include "cloth/model/model.h"

#include "cloth/model/element_source.h"
#include "cloth/model/rest_shape.h"
#include "core/closest.h"

static const Material *material_of(const ClothModel *model, int64_t triangle) {
    return &model->garment->materials.items[model->topology->mesh->triangle_region.items[triangle]];
}

static void place_rest_shape(ClothModel *model) {
    Affine place = placement_affine(model->garment->placement);
    Box box = box_empty();
    model->rest = NEW(Vec3, model->topology->slot_count);
    for (int32_t slot = 0; slot < model->topology->slot_count; slot++) {
        model->rest[slot] = affine_point(&place, topology_point(model->topology, slot));
        box = box_with(box, model->rest[slot]);
    }
    model->centre = box_centre(box);
}

static void find_normals(ClothModel *model) {
    const int32_t *slot = model->topology->slot_of_vertex;
    ARRAY_EACH (triangle, model->topology->mesh->triangles) {
        const int32_t *corner = triangle->corner;
        Vec3 normal =
            triangle_normal(model->rest[slot[corner[0]]], model->rest[slot[corner[1]]], model->rest[slot[corner[2]]]);
        for (int k = 0; k < 3; k++)
            model->normal[slot[corner[k]]] = row_of(vec_add(row_vec(model->normal[slot[corner[k]]]), normal), 0);
    }
    for (int32_t i = 0; i < model->topology->slot_count; i++)
        model->normal[i] = row_of(vec_unit(row_vec(model->normal[i])), 0);
}

/* Each vertex takes the part of each facet that is nearest to it. */
static void share_out_facets(ClothModel *model, Facets facets, const SelfCollision *settings) {
    ARRAY_EACH (facet, facets) {
        const Material *material = &model->garment->materials.items[facet->region];
        double areas[3], friction = garment_friction(model->garment, facet->region, settings);
        facet_corner_areas(facet, areas);
        for (int k = 0; k < 3; k++) {
            int32_t slot = facet->slot[k];
            model->area[slot] += (float)areas[k];
            model->mass[slot] += (float)(areas[k] * material->density * facet->compaction);
            model->friction[slot] += (float)(areas[k] * friction);
            model->drag[slot] += (float)(areas[k] * material->drag);
        }
    }
    for (int32_t slot = 0; slot < model->topology->slot_count; slot++) {
        model->whole_mass += model->mass[slot];
        model->whole_area += model->area[slot];
        model->friction[slot] /= model->area[slot];
        if (model->garment->paint.friction && !settings->override_friction)
            model->friction[slot] = model->garment->paint.friction[model->topology->vertex_of_slot[slot]];
        model->drag[slot] /= model->area[slot];
    }
}

/* A vertex among slivers would be thrown about by its heavy neighbours, so none is very much lighter than they are. */
static void weigh_down_slivers(ClothModel *model) {
    const Topology *topology = model->topology;
    float *mass = memory_duplicate(model->mass, topology->slot_count, sizeof *mass);
    for (int32_t slot = 0; slot < topology->slot_count; slot++)
        for (int32_t i = topology->first_neighbour[slot]; i < topology->first_neighbour[slot + 1]; i++)
            model->mass[slot] = MAX(model->mass[slot], mass[topology->neighbours[i]] / 8);
    for (int32_t slot = 0; slot < topology->slot_count; slot++) model->heaviest = MAX(model->heaviest, mass[slot]);
    free(mass);
}

static void measure_edges(ClothModel *model) {
    const Topology *topology = model->topology;
    model->longest_edge = NEW(float, topology->patches.count);
    for (int32_t i = 0; i < topology->edges.count; i++) {
        const int32_t *slot = topology->edges.items[i].slot;
        float length = (float)vec_distance(model->rest[slot[0]], model->rest[slot[1]]);
        model->spacing += (double)length / topology->edges.count;
        model->coarsest = MAX(model->coarsest, length);
        for (int k = 0; k < 2; k++) {
            float *longest = &model->longest_edge[topology->patch_of_slot[slot[k]]];
            *longest = MAX(*longest, length);
        }
    }
}

static bool *find_held(const ClothModel *model) {
    bool *held = NEW(bool, model->topology->slot_count);
    ARRAY_EACH (pinned, model->pinned) {
        Span active = model->garment->pins.items[pinned->pin].active;
        held[pinned->slot] |= pinned_exactly(pinned) && active.from <= 0 && active.to == INFINITY;
    }
    return held;
}

static bool same_stiffness(const Material *a, const Material *b) {
    return a->density == b->density && a->stretch.warp == b->stretch.warp && a->stretch.weft == b->stretch.weft &&
           a->shear == b->shear && a->bend.warp == b->bend.warp && a->bend.weft == b->bend.weft &&
           a->damping == b->damping;
}

static int32_t *number_materials(const Garment *garment) {
    int32_t *numbers = NEW(int32_t, garment->materials.count);
    for (int32_t region = 0; region < garment->materials.count; region++)
        while (!same_stiffness(&garment->materials.items[numbers[region]], &garment->materials.items[region]))
            numbers[region]++;
    return numbers;
}

/* A free strip flaps about as fast as a clamped one of 0.4 times its length. */
static double free_length(const ClothModel *model) {
    double limit = 0, from_pins = 0, from_centre = 0;
    ARRAY_EACH (material, model->garment->materials) limit = fmax(limit, material->stretch_limit);
    for (int32_t slot = 0; slot < model->topology->slot_count; slot++) {
        from_centre = fmax(from_centre, vec_distance(model->rest[slot], model->centre));
        if (model->tethers && model->tethers[slot].pinned != NONE)
            from_pins = fmax(from_pins, model->tethers[slot].length / (1 + limit));
    }
    return fmax(from_pins > 0 ? from_pins : 0.8 * from_centre, 1e-6);
}

static void make_elements(ClothModel *model, Facets facets, double gravity, Simd simd) {
    bool *held = find_held(model);
    int32_t *materials = number_materials(model->garment);
    ElementSource source = {model->garment, model->topology,    facets,  model->mass, held,
                            materials,      free_length(model), gravity, simd};
    FacetPairs pairs = lattice_lay_out(&model->lattice, facets, model->topology->slot_count);
    lattice_add_stretch(&model->lattice, &source, pairs);
    lattice_add_bending(&model->lattice, &source, pairs);
    ARRAY_FREE(pairs);
    free(held);
    free(materials);
}

ClothModel model_create(const Garment *garment, const Topology *topology, const SelfCollision *settings, double gravity,
                        Simd simd) {
    int32_t count = topology->slot_count;
    ClothModel model = {.garment = garment,
                        .topology = topology,
                        .normal = NEW(Row, count),
                        .mass = NEW(float, count),
                        .area = NEW(float, count),
                        .friction = NEW(float, count),
                        .drag = NEW(float, count)};
    Facets facets = facets_create(garment, topology);
    place_rest_shape(&model);
    find_normals(&model);
    share_out_facets(&model, facets, settings);
    weigh_down_slivers(&model);
    measure_edges(&model);
    model_find_pins(&model);
    make_elements(&model, facets, gravity, simd);
    ARRAY_FREE(facets);
    return model;
}

Tables model_tables(ClothModel *model) {
    int64_t slots = model->topology->slot_count, patches = model->topology->patches.count;
    Lattice *lattice = &model->lattice;
    return (Tables){
        {TABLE(model->rest, slots), TABLE(model->normal, slots), TABLE(model->mass, slots), TABLE(model->area, slots),
         TABLE(model->friction, slots), TABLE(model->drag, slots), TABLE(model->longest_edge, patches),
         TABLE(lattice->slot_of_site, lattice->site_count), TABLE(lattice->cell_of_site, lattice->site_count),
         TABLE(lattice->cells, lattice->cell_count), TABLE(lattice->first_site, slots + 1),
         TABLE(lattice->sites, lattice->site_count), TABLE(lattice->cut_hinges, lattice->cut_hinge_count),
         TABLE(model->pinned.items, model->pinned.count), TABLE(model->tethers, model->tethers ? slots : 0)}};
}

void model_free(ClothModel *model) {
    if (model->topology) tables_free(model_tables(model));
    *model = (ClothModel){0};
}

Rope model_rope(const ClothModel *model, const Edge *edge) {
    double length = vec_distance(model->rest[edge->slot[0]], model->rest[edge->slot[1]]), limit = 0;
    length = edge_rest_length(model->garment, model->topology, edge, length);
    for (int k = 0; k < 2 && edge->triangle[k] != NONE; k++)
        limit = fmax(limit, material_of(model, edge->triangle[k])->stretch_limit);
    return (Rope){(float)length, (float)(length * (1 + limit))};
}
