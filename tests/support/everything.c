#include "support/everything.h"

#include "support/scratch.h"

const char *scene_of_everything(void) {
    scratch_sheet("sheet.obj", 15, 0.3);
    return scratch_write(
        "everything.yaml",
        "frames: 12\n"
        "output: {checkpoint_every: 3}\n"
        "air: {wind: [0.5, 0, 0], turbulence: 0.2, grid: {box: [[-0.4, 0, -0.4], [0.4, 0.4, 0.4]], cell: 0.1}}\n"
        "colliders:\n"
        "  - {name: floor, plane: {}}\n"
        "  - {name: ball, sphere: {radius: 0.08}, position: [0, 0.08, 0]}\n"
        "  - {name: jar, box: {size: [0.04, 0.04, 0.04]}, position: [1, 0.02, 0], faces: inner, groups: [jar]}\n"
        "garments:\n"
        "  - {name: lower, mesh: sheet.obj, position: [0, 0.17, 0]}\n"
        "  - {name: upper, mesh: sheet.obj, position: [0, 0.19, 0], rotation: [0, 30, 0]}\n"
        "particles:\n"
        "  - name: waiting\n"
        "    groups: [jar]\n"
        "    packing: {enabled: true, sleep: true, settle_frames: 2}\n"
        "    emitters: [{pulse: 150, box: [[0.9, 0, -0.1], [1.1, 0.1, 0.1]]}]\n"
        "  - name: rain\n"
        "    drag: 1\n"
        "    packing: {enabled: true}\n"
        "    emitters: [{rate: 100, box: [[-0.1, 0.25, -0.1], [0.1, 0.3, 0.1]], spread: 0.1}]\n");
}
