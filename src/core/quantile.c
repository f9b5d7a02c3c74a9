#include "core/quantile.h"

#include "core/memory.h"
#include "core/sort.h"

#include <math.h>

double quantile(const double *values, int64_t count, double share) {
    if (count == 0) return 0;
    Keyed *order = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) order[i] = (Keyed){sort_key_of(values[i]), i};
    sort_keyed(order, count);
    double value = values[order[(int64_t)rint(share * (double)(count - 1))].value];
    free(order);
    return value;
}
