/* Counting what several ranks may each have, without sending it. */
#pragma once

#include "core/sort.h"
#include "partition/ranks.h"

/* Collective. How many different keys all ranks have, to about an eighth if there are hundreds or more. */
double ranks_count_distinct(Ranks *ranks, const Keyed *items, int64_t count);
