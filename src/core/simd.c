#include "core/simd.h"

#include <stdlib.h>
#include <strings.h>

const char *simd_name(Simd simd) {
    static const char *const names[] = {"scalar", "avx2", "avx512"};
    return names[simd];
}

Simd simd_best(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return SIMD_SCALAR;
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return avx512 ? SIMD_AVX512 : SIMD_AVX2;
#else
    return SIMD_SCALAR;
#endif
}

bool simd_choose(Simd *simd, Error *error) {
    const char *wanted = getenv("THRONG_SIMD");
    Simd best = *simd = simd_best();
    if (!wanted || !*wanted) return true;
    for (*simd = SIMD_SCALAR; *simd <= SIMD_AVX512; ++*simd) {
        if (strcasecmp(wanted, simd_name(*simd)) != 0) continue;
        return *simd <= best ||
               error_set(error, STATUS_BAD_INPUT, "THRONG_SIMD is %s, but this processor has at most %s", wanted,
                         simd_name(best));
    }
    return error_set(error, STATUS_BAD_INPUT, "THRONG_SIMD is \"%s\"; use scalar, avx2 or avx512", wanted);
}
