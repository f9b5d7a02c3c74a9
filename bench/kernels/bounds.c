/* Prints what one core of this machine can do in a second, as JSON. THRONG_SIMD chooses the instruction set. */
#include "bench/kernels/bounds.h"

#include "core/memory.h"
#include "core/vec.h"

#include <stdio.h>
#include <time.h>

enum { TRIES = 5, KIB = 1024, FLOATS_READ = 1 << 28, ARITHMETIC_ROUNDS = 1 << 25 };

typedef struct {
    double instructions, bytes; /* a second */
} Rate;

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static double arithmetic_rate(Simd simd) {
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        double start = processor_seconds();
        int64_t done = SIMD_PICK(simd, bound_arithmetic)(ARITHMETIC_ROUNDS, (float[BATCH]){0});
        best = fmax(best, (double)done / (processor_seconds() - start));
    }
    return best;
}

static Rate reading_rate(Simd simd, int64_t bytes) {
    int64_t count = bytes / (int64_t)sizeof(float);
    float *values = NEW_ALIGNED(float, count);
    Rate best = {0, 0};
    for (int i = 0; i < TRIES; i++) {
        double start = processor_seconds();
        int64_t done = SIMD_PICK(simd, bound_reading)(values, count, FLOATS_READ / count, (float[BATCH]){0});
        double seconds = processor_seconds() - start;
        best = (Rate){fmax(best.instructions, (double)done / seconds),
                      fmax(best.bytes, FLOATS_READ / seconds * sizeof(float))};
    }
    free(values);
    return best;
}

int main(void) {
    Simd simd;
    Error error;
    if (!simd_choose(&simd, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return (int)error.status;
    }
    printf("{\"simd\": \"%s\", \"arithmetic\": %.4g, \"loads\": %.4g, \"cache_bytes\": %.4g, \"memory_bytes\": %.4g}\n",
           simd_name(simd), arithmetic_rate(simd), reading_rate(simd, 16 * KIB).instructions,
           reading_rate(simd, 128 * KIB).bytes, reading_rate(simd, 512 * KIB * KIB).bytes);
    return 0;
}
