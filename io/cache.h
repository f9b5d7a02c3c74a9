/* Reading PC2 and MDD point caches. */
#pragma once

#include "core/error.h"
#include "scene/mesh.h"

#define CACHE_MOST_BYTES (INT64_C(16) << 30)

/* Reads a file's bytes as the extension of `path` says. On success the cache has taken over their memory. PC2 counts
 * time in frames, so it needs `fps`; `unit` is the metres in one of the file's units. */
bool cache_parse(Bytes *bytes, const char *path, double fps, double unit, PointCache *cache, Error *error);
