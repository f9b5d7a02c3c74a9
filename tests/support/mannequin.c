#include "support/mannequin.h"

#include "support/launch.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <unistd.h>

const char *mannequin_characters(void) {
    if (access(scratch_path("mannequin.glb"), F_OK) != 0 &&
        !ended_with(COMMAND("python3", source_path("jobs/mannequin"), scratch_path("."), "--edge", "0.04"), 0))
        exit(EXIT_FAILURE);
    return "characters:\n"
           "  - {name: bare, body: mannequin.glb}\n"
           "  - name: dressed\n"
           "    body: mannequin.glb\n"
           "    wears:\n"
           "      - {name: skirt, mesh: skirt.obj, pins: [{box: [[-1, 1.05, -1], [1, 2, 1]]}]}\n"
           "      - {name: shirt, mesh: shirt.obj}\n"
           "      - {name: cape, mesh: cape.obj, pins: [{box: [[-1, 1.47, -1], [1, 2, 1]]}]}\n";
}
