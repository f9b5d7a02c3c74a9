/* HyperLogLog (Flajolet et al. 2007). */
#include "partition/distinct.h"

#include "core/hash.h"
#include "core/vec.h"

enum { REGISTERS = 64 };
/* The correction for that many registers. */
static const double BIAS = 0.709;

double ranks_count_distinct(Ranks *ranks, const Keyed *items, int64_t count) {
    int64_t rarest[REGISTERS] = {0};
    for (int64_t i = 0; i < count; i++) {
        uint64_t hash = hash_with(0, items[i].key);
        rarest[hash % REGISTERS] = MAX(rarest[hash % REGISTERS], __builtin_clzll(hash | 1) + 1);
    }
    ranks_reduce_integers(ranks, REDUCE_MAX, rarest, REGISTERS);
    double sum = 0;
    for (int i = 0; i < REGISTERS; i++) sum += ldexp(1, (int)-rarest[i]);
    return BIAS * REGISTERS * REGISTERS / sum;
}
