/* The readers behind io/body.h. Each fills an empty rig, in metres with y up, and leaves finishing it to the caller. */
#pragma once

#include "io/body.h"

enum { BODY_MOST_POINTS = 1 << 23, BODY_MOST_TRIANGLES = 1 << 24, BODY_MOST_JOINTS = 1 << 16 };
#define BODY_MOST_BYTES (INT64_C(1) << 31)

/* `path` locates the buffers that a .gltf names; they are folded into `hash`. */
bool gltf_read(const char *path, const Bytes *bytes, Rig *rig, uint64_t *hash, Error *error);
bool fbx_read(const Bytes *bytes, Rig *rig, Error *error);

/* Fails if that many more points and triangles would pass the limits. */
bool body_has_room(const Rig *rig, int64_t points, int64_t triangles, Error *error);

/* Files may hold props as well as the body. Where there is skin, a rigid mesh counts only if a bone carries it.
 * `skin_bones` is the number of the rig's first bones that belong to skins. */
bool *body_joints_that_carry(const Rig *rig, int64_t skin_bones);
