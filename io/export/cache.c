/* Point caches: PC2, which is little-endian, and MDD, which is big-endian. Both hold a fixed set of points. */
#include "io/export/formats.h"

#include <endian.h>
#include <inttypes.h>

typedef enum { LITTLE_END_FIRST, BIG_END_FIRST } ByteOrder;

static void put_integer(FILE *to, ByteOrder order, uint32_t value) {
    value = order == BIG_END_FIRST ? htobe32(value) : htole32(value);
    fwrite_unlocked(&value, sizeof value, 1, to);
}

static void put_float(FILE *to, ByteOrder order, double value) {
    uint32_t bits;
    memcpy(&bits, &(float){(float)value}, sizeof bits);
    put_integer(to, order, bits);
}

static void put_point(FILE *to, ByteOrder order, Vec3 point) {
    for (int axis = 0; axis < 3; axis++) put_float(to, order, vec_axis(point, axis));
}

static bool has_same_beads(const Frame *frame, const Frame *first) {
    if (frame->beads.count != first->beads.count) return false;
    for (int64_t i = 0; i < frame->beads.count; i++)
        if (frame->beads.items[i].id != first->beads.items[i].id) return false;
    return true;
}

static bool write_samples(const Take *take, const Frame *first, ByteOrder order, FILE *to, Error *error) {
    for (const Moment *moment = take->moments; moment < take->moments + take->count; moment++) {
        Frame frame;
        if (!frame_read(&frame, take->shot, moment, cache_content(take->shot), error)) return false;
        bool same = has_same_beads(&frame, first);
        ARRAY_EACH (point, frame.cloth) put_point(to, order, *point);
        ARRAY_EACH (bead, frame.beads) put_point(to, order, bead->position);
        frame_free(&frame);
        if (!same)
            return error_set(
                error, STATUS_BAD_INPUT,
                "%s: particles are born or die, which a point cache cannot hold; export .usda, or .ply with ####",
                moment->path);
    }
    return true;
}

/* Players take a cache's samples to be evenly spaced. */
static bool has_no_gaps(const Take *take, Error *error) {
    for (int64_t i = 1; i < take->count; i++) {
        const Moment *before = &take->moments[i - 1], *after = before + 1;
        if ((after->frame - before->frame) * take->shot->samples + after->sample - before->sample != 1)
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: what follows it is missing, and a point cache can have no gap", before->path);
    }
    return true;
}

static bool write_cache(const Take *take, ByteOrder order, void (*write_header)(const Take *, uint32_t points, FILE *),
                        FILE *to, Error *error) {
    Frame first;
    if (!has_no_gaps(take, error) || !frame_read(&first, take->shot, take->moments, cache_content(take->shot), error))
        return false;
    int64_t points = first.cloth.count + first.beads.count;
    bool written =
        points <= INT32_MAX || error_set(error, STATUS_BAD_INPUT,
                                         "a point cache cannot hold %" PRId64 " points; take some with --only", points);
    if (written) write_header(take, (uint32_t)points, to);
    written = written && write_samples(take, &first, order, to, error);
    frame_free(&first);
    return written;
}

static void write_pc2_header(const Take *take, uint32_t points, FILE *to) {
    fwrite("POINTCACHE2", 1, sizeof "POINTCACHE2", to);
    put_integer(to, LITTLE_END_FIRST, 1); /* the version */
    put_integer(to, LITTLE_END_FIRST, points);
    put_float(to, LITTLE_END_FIRST, moment_in_frames(take->shot, take->moments));
    put_float(to, LITTLE_END_FIRST, 1.0 / take->shot->samples);
    put_integer(to, LITTLE_END_FIRST, (uint32_t)take->count);
}

static void write_mdd_header(const Take *take, uint32_t points, FILE *to) {
    put_integer(to, BIG_END_FIRST, (uint32_t)take->count);
    put_integer(to, BIG_END_FIRST, points);
    for (int64_t i = 0; i < take->count; i++)
        put_float(to, BIG_END_FIRST, moment_in_frames(take->shot, &take->moments[i]) / take->shot->fps);
}

bool write_pc2(const Take *take, FILE *to, Error *error) {
    return write_cache(take, LITTLE_END_FIRST, write_pc2_header, to, error);
}

bool write_mdd(const Take *take, FILE *to, Error *error) {
    return write_cache(take, BIG_END_FIRST, write_mdd_header, to, error);
}
