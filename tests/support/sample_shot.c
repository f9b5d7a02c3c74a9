#include "support/sample_shot.h"

#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

static const char SCENE[] = "frames: 3\n"
                            "units: cm\n"
                            "output: {samples: 2}\n"
                            "air: {density: 0}\n"
                            "colliders:\n"
                            "  - {name: floor, plane: {}}\n"
                            "  - {name: ball, sphere: {radius: 10}, position: [0, 10, 0]}\n"
                            "garments:\n"
                            "  - {name: sheet, mesh: sample_sheet.obj, position: [0, 40, 0]}\n"
                            "  - {name: '" SAMPLE_HOSTILE_NAME "', mesh: sample_panel.obj, position: [30, 20, 0]}\n"
                            "particles:\n"
                            "  - {name: beads, size: 8, emitters: [{points: [[-35, 30, 0], [-35, 50, 0]]}]}\n";

const char *sample_shot_with(int ranks, const char *set) {
    static int runs;
    scratch_sheet("sample_sheet.obj", 5, 40);
    scratch_write("sample_panel.obj", "v 0 0 0\nv 20 0 0\nv 5 5 5\nv 20 20 0\nv 0 20 0\n"
                                      "vt 0 0\nvt 1 0\nvt 1 0.5\nvt 0 0.25\nf 1/1 2/2 4/3 5/4\n");
    const char *folder = scratch_path("sample%d", runs++);
    CU_ASSERT_FATAL(
        ended_with(THRONG(ranks, "run", scratch_write("sample.yaml", SCENE), "-o", folder, "--set", set), 0));
    return folder;
}

const char *sample_shot(void) {
    static const char *folder;
    if (!folder) folder = sample_shot_with(1, "seed=0");
    return folder;
}
