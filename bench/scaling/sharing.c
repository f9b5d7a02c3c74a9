/* Every rank builds the same constant tables for each distinct mesh. On a cluster each has its own memory for them, but
 * here a thousand ranks share one process, so the linker sends those calls here and the tables are built once. This
 * only affects set-up, which is not timed. SimGrid switches ranks only inside MPI calls, so no lock is needed. */
#include "cloth/fabric.h"
#include "wraps.h"

static ARRAY(Pattern) patterns;
static ARRAY(Fabric) fabrics;

WRAPS(Pattern, pattern_create, const Mesh *mesh, GraphCutter *cut) {
    ARRAY_EACH (pattern, patterns)
        if (pattern->mesh == mesh) return *pattern;
    ARRAY_PUSH(patterns, real_pattern_create(mesh, cut));
    return patterns.items[patterns.count - 1];
}

WRAPS(Fabric, fabric_create, const Garment *garment, const Pattern *pattern, const SelfCollision *settings,
      double step) {
    ARRAY_EACH (fabric, fabrics)
        if (fabric->garment == garment) {
            Fabric copy = *fabric;
            copy.pattern = pattern;
            return copy;
        }
    ARRAY_PUSH(fabrics, real_fabric_create(garment, pattern, settings, step));
    return fabrics.items[fabrics.count - 1];
}
