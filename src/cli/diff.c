/* `throng diff`: whether two runs stored the same bits. */
#include "io/shot/diff.h"
#include "cli/command.h"

#include <inttypes.h>
#include <stdio.h>

static bool run_diff(const Arguments *arguments, Ranks *ranks, Error *error) {
    (void)ranks;
    Shot one = {0}, other = {0};
    bool same = shot_open(&one, arguments->operands[0], error) && shot_open(&other, arguments->operands[1], error) &&
                shots_are_same(&one, &other, error);
    if (same)
        printf("Frames %" PRId64 " to %" PRId64 " hold the same bits.\n", one.moments.items->frame,
               one.moments.items[one.moments.count - 1].frame);
    shot_free(&one);
    shot_free(&other);
    return same;
}

const Command command_diff = {
    .name = "diff",
    .summary = "Compare two runs bit for bit, and name the first difference",
    .operands = {"DIR", "DIR"},
    .run = run_diff,
};
