#include "collider/image.h"

#include "core/closest.h"

enum { LEAST_CONTRAST = 32, SMOOTHING_PASSES = 4 };

/* Pixels count from the bottom left, and lie at whole coordinates. */
typedef struct {
    int32_t x, y;
} Pixel;

/* Where the outline passes between a pixel of the shape and its neighbour outside. */
typedef struct {
    Vec3 inside, outward;
    double share;
    bool hard; /* the pixels are all or nothing, so they only say that the outline is somewhere between them */
} Crack;

typedef struct {
    const unsigned char *cover;
    int32_t width, height;
    double low, high; /* the cover outside and inside */
    bool *traced;     /* for each pixel, the crack on its left */
    ARRAY(Crack) loop;
    Image *image;
} Tracer;

static double cover_at(const Tracer *tracer, Pixel at) {
    if (at.x < 0 || at.y < 0 || at.x >= tracer->width || at.y >= tracer->height) return tracer->low;
    return tracer->cover[(int64_t)(tracer->height - 1 - at.y) * tracer->width + at.x];
}

/* Positive inside. */
static double depth_at(const Tracer *tracer, Pixel at) {
    return cover_at(tracer, at) - (tracer->low + tracer->high) / 2;
}

static Pixel beside(Pixel at, Pixel step) { return (Pixel){at.x + step.x, at.y + step.y}; }

/* Marching squares, with the shape on the left. */
static void follow_loop(Tracer *tracer, Pixel start) {
    Pixel at = start, out = {-1, 0};
    tracer->loop.count = 0;
    do {
        if (out.x < 0) tracer->traced[(int64_t)at.y * tracer->width + at.x] = true;
        double inner = depth_at(tracer, at), outer = depth_at(tracer, beside(at, out));
        Crack crack = {{at.x, at.y, 0}, {out.x, out.y, 0}, clamp(inner / (inner - outer), 0.01, 0.99), false};
        crack.hard = inner - outer > 0.9 * (tracer->high - tracer->low);
        ARRAY_PUSH(tracer->loop, crack);
        Pixel ahead = {-out.y, out.x}, next = beside(at, ahead), diagonal = beside(next, out);
        double straight = depth_at(tracer, next), across = depth_at(tracer, diagonal);
        if (across > 0 && (straight > 0 || inner + outer + straight + across >= 0)) {
            at = diagonal;
            out = (Pixel){-ahead.x, -ahead.y};
        } else if (straight > 0) {
            at = next;
        } else {
            out = ahead;
        }
    } while (at.x != start.x || at.y != start.y || out.x >= 0);
}

static Vec3 loop_point(const Tracer *tracer, int64_t index) {
    const Crack *crack = &tracer->loop.items[index % tracer->loop.count];
    return vec_along(crack->inside, crack->outward, crack->share);
}

/* Irons the stairs out of hard edges. Each point stays between its two pixels, so no pixel changes side. */
static void smooth_loop(Tracer *tracer) {
    int64_t count = tracer->loop.count;
    for (int pass = 0; pass < SMOOTHING_PASSES && count > 8; pass++) {
        for (int64_t i = 0; i < count; i++) {
            Crack *crack = &tracer->loop.items[i];
            if (!crack->hard) continue;
            Vec3 here = loop_point(tracer, i), before = loop_point(tracer, i + count - 2),
                 after = loop_point(tracer, i + 2);
            Vec3 straight = vec_lerp(before, after, closest_on_segment(here, before, after));
            crack->share = clamp(crack->share + 0.6 * vec_dot(vec_sub(straight, here), crack->outward), 0.1, 0.9);
        }
    }
}

static Vec3 in_picture(const Tracer *tracer, Vec3 point) {
    return (Vec3){(point.x + 0.5) / tracer->width - 0.5, (point.y + 0.5) / tracer->height - 0.5, 0};
}

/* Douglas and Peucker's simplification. Long runs are simply halved, which bounds the time and the depth. */
static void add_strokes(Tracer *tracer, int64_t first, int64_t last) {
    Vec3 from = loop_point(tracer, first), to = loop_point(tracer, last);
    int64_t farthest = first;
    double most = clamp(MAX(tracer->width, tracer->height) / 8192.0, 0.08, 0.2); /* pixels */
    if (last - first > 4096 || 2 * (last - first) > tracer->loop.count + 1) {
        farthest = (first + last) / 2;
        most = INFINITY;
    }
    for (int64_t i = first + 1; i < last && most < INFINITY; i++) {
        Vec3 point = loop_point(tracer, i);
        double distance = vec_distance(point, vec_lerp(from, to, closest_on_segment(point, from, to)));
        if (distance <= most) continue;
        most = distance;
        farthest = i;
    }
    if (farthest == first) {
        ARRAY_PUSH(tracer->image->outline, (Stroke){in_picture(tracer, from), in_picture(tracer, to)});
        return;
    }
    add_strokes(tracer, first, farthest);
    add_strokes(tracer, farthest, last);
}

/* A faint or grey picture is cut halfway between its own extremes. */
static void choose_levels(Tracer *tracer) {
    unsigned char low = 255, high = 0;
    for (int64_t i = 0; i < (int64_t)tracer->width * tracer->height; i++) {
        low = MIN(low, tracer->cover[i]);
        high = MAX(high, tracer->cover[i]);
    }
    bool has_contrast = high - low >= LEAST_CONTRAST;
    tracer->low = has_contrast ? low : 0;
    tracer->high = has_contrast ? high : 255;
}

Image *image_trace(const unsigned char *cover, int32_t width, int32_t height) {
    Image *image = NEW(Image, 1);
    *image = (Image){.width = width, .height = height};
    Tracer tracer = {cover, width, height, .traced = NEW(bool, (int64_t)width *height), .image = image};
    choose_levels(&tracer);
    for (int32_t y = 0; y < height && image->outline.count <= IMAGE_MOST_STROKES; y++) {
        bool was_inside = false;
        for (int32_t x = 0; x < width; x++) {
            bool inside = depth_at(&tracer, (Pixel){x, y}) > 0;
            if (inside && !was_inside && !tracer.traced[(int64_t)y * width + x]) {
                follow_loop(&tracer, (Pixel){x, y});
                smooth_loop(&tracer);
                add_strokes(&tracer, 0, tracer.loop.count);
            }
            was_inside = inside;
        }
    }
    free(tracer.traced);
    ARRAY_FREE(tracer.loop);
    return image;
}

void image_destroy(Image *image) {
    if (image) ARRAY_FREE(image->outline);
    free(image);
}
