/* Ties a worn garment to the nearest skin in the bind pose, so that its vertices can follow an agent without the body
 * being skinned. Pins follow it, clothes start from it, and clothes that are not simulated stay on it. */
#pragma once

#include "body/pose.h"

/* For all the garments that the body's character wears, in a new block. */
Binding **bindings_create(const Scene *scene, const Body *body);
void bindings_destroy(Binding **bindings, const Body *body);

/* Where a vertex of the garment's mesh goes, in the scene. */
Vec3 binding_point(const Binding *binding, const Pose *pose, int32_t vertex);
/* The body's triangle that is nearest to the vertex in the bind pose. */
int32_t binding_triangle(const Binding *binding, int32_t vertex);
/* How far the vertex is from the skin in the bind pose; negative inside the body. */
double binding_height(const Binding *binding, int32_t vertex);
/* The unit vector along which that height is measured, for a vertex that lies at `point` in the bind pose. */
Vec3 binding_upward(const Binding *binding, const Body *body, int32_t vertex, Vec3 point);
/* The garment's place in the character's `wears`. */
int32_t binding_slot(const Binding *binding);
/* How far the garment goes around a triangle of the body; see body/cover.h. */
float binding_cover(const Binding *binding, const Body *body, int32_t triangle);
/* The same for each site. */
const float *binding_covers(const Binding *binding);
