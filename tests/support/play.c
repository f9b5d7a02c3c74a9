#include "support/play.h"

#include "core/hash.h"
#include "support/scratch.h"

#include <glib.h>
#include <stdio.h>

static void give_up(const ThrongError *error) {
    fprintf(stderr, "\nthe scene failed: %s\n", error->message);
    exit(1);
}

Throng *play(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ThrongError error;
    Throng *throng = throng_open(scratch_path("scene.yaml"), &(ThrongOptions){.text = text}, &error);
    g_free(text);
    if (!throng) give_up(&error);
    play_to(throng, 0);
    return throng;
}

void play_to(Throng *throng, int64_t frame) {
    ThrongError error;
    while (throng_frame(throng) < frame)
        if (!throng_step(throng, &error)) give_up(&error);
}

static uint64_t hash_points(uint64_t hash, ThrongPoints points) {
    size_t size = (size_t)points.count * sizeof(Vec3);
    return hash_bytes(hash_bytes(hash, points.positions, size), points.velocities, size);
}

uint64_t play_hash(Throng *throng) {
    return hash_points(hash_points(0, throng_cloth(throng)), throng_particles(throng));
}
