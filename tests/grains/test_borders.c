/* What ranks send each other grows with their borders, and not with their beads. */
#include "grains/grain.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <jansson.h>

enum { BEADS = 20000 };

/* Every bead of a single layer lies beside the empty space under the floor, which some rank has to own. */
static void a_thin_bed_is_not_shown_to_the_owner_of_empty_space(void) {
    const char *folder =
        run_scene(4, scratch_text("frames: 1\ncolliders: [{name: floor, plane: {}}]\nparticles:\n"
                                  "- {name: bed, size: 0.01, packing: {enabled: true, substeps: 1, iterations: 4},\n"
                                  "   emitters: [{pulse: %d, box: [[0, 0.005, 0], [2.5, 0.006, 2.5]]}]}\n",
                                  BEADS));
    json_t *report = json_load_file(scratch_text("%s/run.json", folder), 0, NULL);
    json_int_t sent = 0;
    for (size_t rank = 0; rank < 4; rank++)
        sent += json_integer_value(
            json_object_get(json_array_get(json_object_get(report, "per_rank"), rank), "halo_bytes"));
    CU_ASSERT(sent > 0 && sent < BEADS * (json_int_t)sizeof(Grain));
    json_decref(report);
}

SUITE(TEST(a_thin_bed_is_not_shown_to_the_owner_of_empty_space))
