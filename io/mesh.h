/* Reading OBJ and PLY meshes with the order and count of their vertices kept. */
#pragma once

#include "core/error.h"
#include "scene/mesh.h"

enum { MESH_MOST_BYTES = INT32_MAX, MESH_MOST_POINTS = 50000000, MESH_MOST_CORNERS = 1000 };

/* Metres from the origin along each axis; it holds for every coordinate of a scene. */
#define FARTHEST 1e7

/* Reads a file's bytes, which it spoils, as the extension of `path` says. `unit` is the metres in one of the file's
 * units. The mesh has at least one triangle; on failure it is left empty. */
bool mesh_parse(Bytes *bytes, const char *path, double unit, Mesh *mesh, Error *error);
