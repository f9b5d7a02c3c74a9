/* Random numbers as hashes of (seed, object, index, counter), so that no draw depends on who makes it or when. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Folds one more number into a hash, with the SplitMix64 finaliser. */
static inline uint64_t hash_with(uint64_t hash, uint64_t value) {
    uint64_t z = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93) + (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);
uint64_t hash_text(uint64_t hash, const char *text);

/* Uniform in [0, 1). */
static inline double hash_unit(uint64_t hash) { return (double)(hash >> 11) * 0x1p-53; }

/* The next of a seeded run of numbers in [low, high). */
static inline double hash_draw(uint64_t *state, double low, double high) {
    *state = hash_with(*state, 0);
    return low + (high - low) * hash_unit(*state);
}

/* The numbers that an object draws for a key of the scene with `between`. */
void hash_between(uint64_t hash, const char *key, const double *low, const double *high, int count, double *drawn);
