/* Puts particles in front of the walls: at birth, and when a collider appears. */
#include "collider/projection.h"
#include "collider/slide.h"
#include "core/closest.h"
#include "core/hash.h"

static Vec3 front_of(const WallState *wall, const SurfacePoint *spot) {
    bool is_inner = wall->solid && wall->solid->source->faces == FACES_INNER;
    return vec_scale(spot->outward, is_inner ? -1 : 1);
}

static Vec3 slide_at_start(Walls *walls, Groups groups, Vec3 from, Vec3 wanted) {
    Slide slide;
    slide_begin(&slide, walls, groups, step_start(), 0, (Move3){from, wanted});
    slide_run(&slide, NULL);
    return slide.to;
}

/* The fronts of the faces that a point lies on, as bounds on a move of one unit off them. */
static int faces_under(Walls *walls, Groups groups, Vec3 point, Bound *bounds, double *offset) {
    int count = 0;
    const Indices *found = walls_find(walls, groups, (Box){point, point});
    ARRAY_EACH (index, *found) {
        const Wall *wall = wall_of(walls, *index);
        const WallPose *pose = wall_at_start(walls, *index);
        if (!pose->active) continue;
        walls->spots.count = 0;
        Vec3 own = affine_point(&pose->to_own[0], point);
        wall->shape->methods->near(&pose->view, own, WALL_SKIN / 2 * pose->magnify, &walls->spots);
        ARRAY_EACH (spot, walls->spots) {
            TangentPlane touch = wall_pose_plane(pose, *index, spot, front_of(wall_state(walls, *index), spot), false);
            double height = vec_dot(touch.normal, vec_sub(point, touch.point)) / WALL_SKIN;
            if (count == MOST_LIMITS || fabs(height) > 0.5) continue;
            bounds[count++] = (Bound){.normal = touch.normal, .level = 1 - height};
            *offset = MAX(*offset, wall->offset);
        }
    }
    return count;
}

/* A point that is a skin in front of the faces that it lay on, and where a sphere there would be clear of them. */
typedef struct {
    Vec3 point, clear;
} Lifted;

static bool lift_off_faces(Walls *walls, Groups groups, Vec3 point, double radius, Lifted *lifted) {
    Bound bounds[MOST_LIMITS];
    double offset = 0;
    int count = faces_under(walls, groups, point, bounds, &offset);
    *lifted = (Lifted){point, point};
    if (count == 0) return true;
    Projection way;
    if (!project(bounds, count, vec_all(0), &way)) return false;
    lifted->point = vec_along(point, way.vector, WALL_SKIN);
    for (int i = 0; i < count; i++) bounds[i].level = 1;
    if (!project(bounds, count, vec_all(0), &way)) return false;
    lifted->clear = vec_along(lifted->point, way.vector, radius + offset);
    return true;
}

static bool is_active_container(Walls *walls, int32_t index, Groups groups) {
    const Wall *wall = wall_of(walls, index);
    return wall_is_container(wall) && (wall->groups & groups) && walls_is_active(walls, index);
}

static int compare_indices(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

/* Without a list, all containers count. */
static bool container_counts(Walls *walls, int32_t index, Groups groups, const Indices *among) {
    return is_active_container(walls, index, groups) &&
           (!among || bsearch(&index, among->items, (size_t)among->count, sizeof index, compare_indices));
}

void walls_containers_near(Walls *walls, Groups groups, Box box, Indices *containers) {
    const Indices *found = walls_find_colliders(walls, groups, box);
    containers->count = 0;
    ARRAY_EACH (index, *found)
        if (is_active_container(walls, *index, groups)) ARRAY_PUSH(*containers, *index);
    if (containers->count > 1) qsort(containers->items, (size_t)containers->count, sizeof(int32_t), compare_indices);
}

static bool encloses(const Walls *walls, int32_t outer, int32_t inner) {
    Box a = wall_bounds(walls, outer), b = wall_bounds(walls, inner);
    if (wall_is_plane(wall_of(walls, inner))) return false;
    return wall_is_plane(wall_of(walls, outer)) ||
           (box_contains(a, b.low) && box_contains(a, b.high) && !box_contains(b, a.low));
}

static bool encloses_a_container(Walls *walls, int32_t outer, Groups groups, const Indices *among) {
    Box box = wall_is_plane(wall_of(walls, outer)) ? bvh_bounds(&walls->tree) : wall_bounds(walls, outer);
    walls->faces.count = 0;
    bvh_overlaps(&walls->tree, box, &walls->faces);
    ARRAY_EACH (inner, walls->faces)
        if (container_counts(walls, *inner, groups, among) && encloses(walls, outer, *inner)) return true;
    return false;
}

/* Containers side by side are alternatives, but a jar in a room is the one that counts. */
static bool is_housed(Walls *walls, Groups groups, const Indices *among, Vec3 point) {
    if (among && !among->count) return true;
    const Indices *found = walls_find_colliders(walls, groups, (Box){point, point});
    ARRAY_EACH (index, *found)
        if (container_counts(walls, *index, groups, among) && walls_is_inside(walls, *index, point) &&
            !encloses_a_container(walls, *index, groups, among))
            return true;
    ARRAY_EACH (index, walls->colliders->containers)
        if (container_counts(walls, *index, groups, among)) return false;
    return true;
}

bool walls_admit(Walls *walls, Groups groups, Vec3 *centre, double radius) {
    return walls_admit_among(walls, groups, NULL, centre, radius);
}

bool walls_admit_among(Walls *walls, Groups groups, const Indices *containers, Vec3 *centre, double radius) {
    Lifted lifted;
    if (!lift_off_faces(walls, groups, *centre, radius, &lifted)) return false;
    if (!is_housed(walls, groups, containers, lifted.point) || walls_is_solid(walls, groups, lifted.point))
        return false;
    Vec3 place = lifted.point;
    if (vec_distance(place, lifted.clear) > 0) place = slide_at_start(walls, groups, place, lifted.clear);
    WallContacts contacts = radius > 0 ? walls_contacts(walls, groups, place, radius) : (WallContacts){0};
    for (int64_t i = 0; i < contacts.count; i++)
        if (contacts.items[i].distance < radius + contacts.items[i].offset - WALL_SKIN) return false;
    *centre = place;
    return true;
}

bool walls_sample(Walls *walls, int32_t collider, uint64_t hash, double radius, Vec3 *point) {
    const Wall *wall = wall_of(walls, collider);
    const Sampler *sampler = &wall_state(walls, collider)->solid->sampler;
    const WallPose *pose = wall_at_start(walls, collider);
    if (!pose->active || sampler->triangles.count == 0) return false;
    double area = hash_draw(&hash, 0, sampler->area_before.items[sampler->triangles.count]);
    int64_t face = between_times(sampler->area_before.items, sampler->triangles.count, sizeof(double), area).before;
    Vec3 corners[3];
    for (int k = 0; k < 3; k++) {
        int32_t corner = sampler->triangles.items[face].corner[k];
        corners[k] = pose->view.deformation ? view_point(&pose->view, corner, false) : sampler->points.items[corner];
    }
    double along = sqrt(hash_draw(&hash, 0, 1)), across = hash_draw(&hash, 0, 1);
    Vec3 own = vec_lerp(corners[0], vec_lerp(corners[1], corners[2], across), along);
    SurfacePoint spot = wall->shape->methods->nearest(&pose->view, own, INFINITY);
    TangentPlane touch = wall_pose_plane(pose, collider, &spot, front_of(wall_state(walls, collider), &spot), false);
    *point = vec_along(touch.point, touch.normal, WALL_SKIN + wall->offset + radius);
    return !door_is_open_at(pose->view.door, spot.outward);
}

bool walls_have_appeared(const Walls *walls, double since) {
    ARRAY_EACH (time, walls->colliders->appearances)
        if (since + INSTANT < *time && *time <= walls->step.from + INSTANT) return true;
    return false;
}

static Vec3 nearest_surface(const WallPose *pose, Vec3 point) {
    return affine_point(&pose->to_scene[0], wall_pose_nearest(pose, point, INFINITY).point);
}

/* Through the wall that the particle is behind, and no other. */
static void bring_to_front(Walls *walls, Groups groups, Vec3 surface, double radius, Vec3 *centre) {
    Lifted lifted;
    if (!lift_off_faces(walls, groups, surface, radius, &lifted)) return;
    *centre = slide_at_start(walls, groups, *centre, lifted.point);
    if (vec_distance(*centre, lifted.point) < WALL_SKIN) *centre = slide_at_start(walls, groups, *centre, lifted.clear);
}

static bool is_shut(const WallPose *pose) { return pose->active && pose->view.door.least == INFINITY; }

static void haul_into_container(Walls *walls, Groups groups, Vec3 *centre, double radius) {
    Vec3 nearest = vec_all(INFINITY);
    ARRAY_EACH (index, walls->colliders->containers) {
        if (!is_active_container(walls, *index, groups) || !wall_of(walls, *index)->hauls) continue;
        const WallPose *pose = wall_at_start(walls, *index);
        if (!is_shut(pose) || wall_pose_contains(pose, *centre)) continue;
        Vec3 surface = nearest_surface(pose, *centre);
        if (vec_distance(surface, *centre) < vec_distance(nearest, *centre)) nearest = surface;
    }
    if (vec_finite(nearest)) bring_to_front(walls, groups, nearest, radius, centre);
}

static const WallPose *obstacle_around(Walls *walls, Groups groups, Vec3 point) {
    const Indices *found = walls_find(walls, groups, (Box){point, point});
    ARRAY_EACH (index, *found) {
        if (wall_of(walls, *index)->front != CROSS_FROM_FRONT) continue;
        const WallPose *pose = wall_at_start(walls, *index);
        if (is_shut(pose) && wall_pose_contains(pose, point)) return pose;
    }
    return NULL;
}

bool walls_haul(Walls *walls, Groups groups, Vec3 *centre, double radius) {
    Vec3 start = *centre;
    if (!is_housed(walls, groups, NULL, *centre)) haul_into_container(walls, groups, centre, radius);
    const WallPose *obstacle = obstacle_around(walls, groups, *centre);
    if (obstacle) bring_to_front(walls, groups, nearest_surface(obstacle, *centre), radius, centre);
    return vec_distance(start, *centre) > 0;
}
