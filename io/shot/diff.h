/* Compares the frames of two shots bit for bit, a block of rows at a time. */
#pragma once

#include "io/shot/shot.h"

/* True if they are the same. The first difference is an error with STATUS_FAILED that names its frame and object. */
bool shots_are_same(const Shot *one, const Shot *other, Error *error);
