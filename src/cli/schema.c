/* `throng schema`: the keys of a scene file, for editors and for the manual. */
#include "cli/command.h"
#include "io/scene.h"

static bool run(const Arguments *arguments, Ranks *ranks, Error *error) {
    (void)ranks, (void)error;
    (arguments_flag(arguments, "--markdown") ? scene_write_reference : scene_write_schema)(stdout);
    return true;
}

const Command command_schema = {
    .name = "schema",
    .summary = "Prints a JSON Schema with which editors complete and check scene files.",
    .options = {{"--markdown", .help = "Prints the reference page instead."}},
    .run = run,
};
