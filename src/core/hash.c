#include "core/hash.h"

#include <string.h>

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    const unsigned char *bytes = data;
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = hash_with(hash, word);
    }
    for (word = 0; at < size; at++) word = word << 8 | bytes[at];
    return hash_with(hash_with(hash, word), size);
}

uint64_t hash_text(uint64_t hash, const char *text) { return hash_bytes(hash, text, strlen(text)); }

void hash_between(uint64_t hash, const char *key, const double *low, const double *high, int count, double *drawn) {
    hash = hash_text(hash_text(hash, key), "between");
    for (int n = 0; n < count; n++) drawn[n] = hash_draw(&hash, low[n], high[n]);
}
