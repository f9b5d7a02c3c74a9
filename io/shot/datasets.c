#include "io/shot/datasets.h"

#include <assert.h>
#include <string.h>

static_assert(FRAME_DATASET_COUNT <= 32, "FrameContents has a bit for each");

const DatasetInfo DATASETS[DATASET_COUNT] = {
    [DATA_CLOTH_POSITION] = {"cloth/position", {STORE_DOUBLE, 3}, .meaning = MEANS_POSITION},
    [DATA_CLOTH_VELOCITY] = {"cloth/velocity", {STORE_DOUBLE, 3}, .meaning = MEANS_VELOCITY},
    [DATA_GARMENT_ACTIVE] = {"garments/active", .given = {STORE_UINT8, 1}},
    [DATA_PARTICLE_ID] = {"particles/id", .given = {STORE_INT64, 1}},
    [DATA_PARTICLE_SYSTEM] = {"particles/system", .given = {STORE_INT32, 1}},
    [DATA_PARTICLE_RADIUS] = {"particles/radius", {STORE_DOUBLE, 1}, .meaning = MEANS_LENGTH},
    [DATA_PARTICLE_ASLEEP] = {"particles/asleep", .given = {STORE_UINT8, 1}},
    [DATA_PARTICLE_POSITION] = {"particles/position", {STORE_DOUBLE, 3}, .meaning = MEANS_POSITION},
    [DATA_PARTICLE_VELOCITY] = {"particles/velocity", {STORE_DOUBLE, 3}, .meaning = MEANS_VELOCITY},
    [DATA_PARTICLE_ORIENTATION] = {"particles/orientation", {STORE_FLOAT, 4}, .grid = 0x1p-14},
    [DATA_PARTICLE_SPIN] = {"particles/spin", {STORE_FLOAT, 3}, .grid = 0x1p-8},
    [DATA_PARTICLE_COLOUR] = {"particles/colour", .given = {STORE_UINT8, 3}},
    [DATA_BODY_POSITION] = {"bodies/position", {STORE_DOUBLE, 3}, .meaning = MEANS_POSITION},
    [DATA_BODY_ACTIVE] = {"bodies/active", .given = {STORE_UINT8, 1}},
    [DATA_COLLIDER_STATE] = {"colliders/state", .given = {STORE_DOUBLE, 16}},
    [DATA_COLLIDER_ACTIVE] = {"colliders/active", .given = {STORE_UINT8, 1}},
    [DATA_COLLIDER_POSITION] = {"colliders/position", {STORE_DOUBLE, 3}, .meaning = MEANS_POSITION},

    /* Single values are attributes of the file. A numbered array has `_` and its number after the name.
     * The names are those of format 1, so some differ from the words of the code. */
    [SAVED_FRAME] = {.name = "frame"},
    [SAVED_CLOTH_VERTICES] = {.name = "cloth/vertices"},
    [SAVED_CLOTH_LOADS] = {.name = "cloth/loads"},
    [SAVED_CLOTH_BURDENS] = {.name = "cloth/burdens", .optional = true},
    [SAVED_CLOTH_RESCUES] = {.name = "cloth/rescues", .optional = true},
    [SAVED_CLOTH_OVERLAPS] = {.name = "cloth/overlaps", .optional = true},
    [SAVED_CLOTH_PAST_OVERLAPS] = {.name = "cloth/past_overlaps", .optional = true},
    [SAVED_CLOTH_TIME] = {.name = "cloth_time"},
    [SAVED_CLOTH_MOTION] = {.name = "cloth_motion"},
    [SAVED_CLOTH_MOTION_CUT] = {.name = "cloth_motion_cut"},
    [SAVED_AIR_CELLS] = {.name = "air/cells"},
    [SAVED_AIR_TIME] = {.name = "air_time"},
    [SAVED_PARTICLES] = {.name = "particles/grains"},
    [SAVED_FIRST_CONTACTS] = {.name = "particles/first_grips"},
    [SAVED_CONTACT_TAGS] = {.name = "particles/grip_tags"},
    [SAVED_CONTACTS] = {.name = "particles/grips"},
    [SAVED_PASS_CONTROL] = {.name = "particles/effort"},
    [SAVED_WAITING] = {.name = "particles/waiting"},
    [SAVED_BACKLOG] = {.name = "particles/patience"},
    [SAVED_PARTICLE_COUNTS] = {.name = "particles/counts"},
    [SAVED_PARTICLE_SPINS] = {"particles/spins", .optional = true},
    [SAVED_CONTACT_ROLLS] = {"particles/rolls", .optional = true},
    [SAVED_DROPPED] = {"particles/dropped", .optional = true},
    [SAVED_FRAME_CONTENTS] = {"run/frame_contents", .optional = true},
    [SAVED_FRAME_PARTICLES] = {"run/particle_counts", .optional = true},
};

bool dataset_is_in(Dataset dataset, const char *group) {
    const char *name = DATASETS[dataset].name;
    return strncmp(name, group, strlen(group)) == 0 && name[strlen(group)] == '/';
}
