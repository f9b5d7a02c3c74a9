/* Quantiles, for reports. */
#pragma once

#include <stdint.h>

/* The value nearest to `share` of the way from the least (0) to the greatest (1); 0 if there are none. */
double quantile(const double *values, int64_t count, double share);
