/* Seidel's method: when a bound is broken the answer lies on it, which leaves a problem of one dimension less. */
#include "collider/projection.h"

static const double SLACK = 1e-10, PARALLEL = 1e-8;

static double shortfall(const Bound *bound, Vec3 vector) { return bound->level - vec_dot(bound->normal, vector); }

static bool project_on_line(const Bound *bounds, Vec3 along, Projection *result) {
    double low = -INFINITY, high = INFINITY;
    int lowest = 0, highest = 0;
    for (int k = 0; k < result->pushing[1]; k++) {
        double rate = vec_dot(bounds[k].normal, along), lack = shortfall(&bounds[k], result->vector);
        if (fabs(rate) < PARALLEL) {
            if (lack > 100 * SLACK) return false;
        } else if (rate > 0 && (lack - SLACK) / rate > low) {
            low = (lack - SLACK) / rate;
            lowest = k;
        } else if (rate < 0 && (lack - SLACK) / rate < high) {
            high = (lack - SLACK) / rate;
            highest = k;
        }
    }
    if (low <= 0 && high >= 0) return true;
    int third = low > 0 ? lowest : highest;
    double way = shortfall(&bounds[third], result->vector) / vec_dot(bounds[third].normal, along);
    result->vector = vec_along(result->vector, along, way);
    result->pushing[result->count++] = third;
    return low <= high;
}

static bool project_on_plane(const Bound *bounds, int first, Vec3 wanted, Projection *result) {
    Vec3 normal = bounds[first].normal, on_plane = vec_along(wanted, normal, shortfall(&bounds[first], wanted));
    *result = (Projection){on_plane, 1, {first}, {0}};
    for (int second = 0; second < first; second++) {
        if (shortfall(&bounds[second], result->vector) <= SLACK) continue;
        Vec3 along = vec_cross(normal, bounds[second].normal);
        double sine = vec_length(along);
        if (sine < PARALLEL && vec_dot(normal, bounds[second].normal) > 0) continue;
        if (sine < PARALLEL) return false;
        along = vec_scale(along, 1 / sine);
        Vec3 on_line = vec_along(on_plane, vec_cross(along, normal), shortfall(&bounds[second], on_plane) / sine);
        *result = (Projection){on_line, 2, {first, second}, {0}};
        if (!project_on_line(bounds, along, result)) return false;
    }
    return true;
}

/* Cramer's rule, with the missing normals made up. */
static void share_out_push(const Bound *bounds, Vec3 push, Projection *result) {
    Vec3 a = bounds[result->pushing[0]].normal;
    if (result->count == 1) {
        result->pushes[0] = MAX(vec_dot(a, push), 0);
        return;
    }
    Vec3 b = bounds[result->pushing[1]].normal;
    Vec3 c = result->count == 3 ? bounds[result->pushing[2]].normal : vec_cross(a, b);
    const Vec3 duals[3] = {vec_cross(b, c), vec_cross(c, a), vec_cross(a, b)};
    double volume = vec_dot(a, duals[0]);
    for (int i = 0; i < result->count; i++) result->pushes[i] = MAX(vec_dot(duals[i], push) / volume, 0);
}

bool project(const Bound *bounds, int count, Vec3 wanted, Projection *result) {
    *result = (Projection){.vector = wanted};
    for (int i = 0; i < count; i++)
        if (shortfall(&bounds[i], result->vector) > SLACK && !project_on_plane(bounds, i, wanted, result)) return false;
    if (result->count) share_out_push(bounds, vec_sub(result->vector, wanted), result);
    return true;
}

Vec3 projection_after_friction(const Projection *projection, const Bound *bounds) {
    double grip = 0;
    Vec3 carry = vec_all(0);
    for (int i = 0; i < projection->count; i++) {
        const Bound *bound = &bounds[projection->pushing[i]];
        grip += bound->friction * projection->pushes[i];
        carry = vec_along(carry, bound->carry, bound->friction * projection->pushes[i]);
    }
    if (grip == 0 || projection->count == 3) return projection->vector;
    Vec3 slip = vec_along(projection->vector, carry, -1 / grip), normal = bounds[projection->pushing[0]].normal;
    if (projection->count == 1) {
        slip = vec_along(slip, normal, -vec_dot(slip, normal));
    } else {
        Vec3 along = vec_unit(vec_cross(normal, bounds[projection->pushing[1]].normal));
        slip = vec_scale(along, vec_dot(slip, along));
    }
    double length = vec_length(slip);
    return vec_along(projection->vector, slip, length > grip ? -grip / length : -1);
}
