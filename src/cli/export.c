/* `throng export`: a shot in the formats that other tools read. */
#include "io/export/export.h"
#include "cli/command.h"

#include <inttypes.h>
#include <stdio.h>

static bool run_export(const Arguments *arguments, Ranks *ranks, Error *error) {
    (void)ranks;
    const Words *only = arguments_all(arguments, "--only");
    const char *path = arguments_text(arguments, "--output");
    int64_t frame = NONE;
    Shot shot = {0};
    Exported exported;
    bool written = arguments_integer(arguments, "--frame", 0, INT32_MAX, &frame, error) &&
                   shot_open(&shot, arguments->operands[0], error) &&
                   shot_choose(&shot, only->items, only->count, false, error) &&
                   export_shot(&shot, path, frame, &exported, error);
    shot_free(&shot);
    if (!written) return false;
    printf("Wrote %s (%" PRId64 " file%s)\n", path, exported.files, exported.files == 1 ? "" : "s");
    if (exported.left_out_particles) puts("It holds the cloth alone; export a particle system with --only.");
    return true;
}

const Command command_export = {
    .name = "export",
    .summary = "Write a shot as USD, a point cache or meshes",
    .operands = {"DIR"},
    .options = {{"--output", "FILE", "a .usda, .pc2, .mdd, .obj or .ply; #### in it writes a file a frame", "-o",
                 .required = true},
                {"--only", "NAME", "export only this agent, crowd, garment or particle system", .repeatable = true},
                {"--frame", "N", .help = "export only this frame (a single OBJ or PLY gets the last by default)"}},
    .run = run_export,
};
