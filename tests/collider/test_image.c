#include "io/image.h"
#include "support/suite.h"

#include <stb_image_write.h>

enum { SIDE = 96 };

static const double RADIUS = 37.3;

/* The share of a pixel that a centred disc covers. */
static double disc_cover(int x, int y) {
    int inside = 0;
    for (int row = 0; row < 16; row++)
        for (int column = 0; column < 16; column++)
            inside += hypot(x + (column + 0.5) / 16 - SIDE / 2.0, y + (row + 0.5) / 16 - SIDE / 2.0) < RADIUS;
    return inside / 256.0;
}

/* How far the outline strays from that disc, in pixels, and its normals from the disc's, in degrees. */
typedef struct {
    double pixels, degrees;
} Stray;

static Stray stray_from_disc(const Image *image) {
    Stray most = {0, 0};
    ARRAY_EACH (stroke, image->outline) {
        Vec3 middle = vec_lerp(stroke->from, stroke->to, 0.5), along = vec_unit(vec_sub(stroke->to, stroke->from));
        most.pixels = fmax(most.pixels, fabs(vec_length(middle) * SIDE - RADIUS));
        most.pixels = fmax(most.pixels, fabs(vec_length(stroke->from) * SIDE - RADIUS));
        most.degrees = fmax(most.degrees, acos(fmin(vec_cross(vec_unit(middle), along).z, 1)) * 180 / M_PI);
    }
    return most;
}

static double area_of(const Image *image) {
    double area = 0;
    ARRAY_EACH (stroke, image->outline) area += vec_cross(stroke->from, stroke->to).z / 2;
    return area;
}

static Stray trace_disc(bool is_hard) {
    unsigned char cover[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        double share = disc_cover(i % SIDE, i / SIDE);
        cover[i] = (unsigned char)rint(255 * (is_hard ? rint(share) : share));
    }
    Image *image = image_trace(cover, SIDE, SIDE);
    Stray stray = stray_from_disc(image);
    CU_ASSERT_DOUBLE_EQUAL(area_of(image) * SIDE * SIDE / (M_PI * RADIUS * RADIUS), 1, 0.015);
    image_destroy(image);
    return stray;
}

static void soft_edges_are_found_within_the_pixel(void) {
    Stray stray = trace_disc(false);
    CU_ASSERT(stray.pixels < 0.2 && stray.degrees < 8);
}

static void hard_edges_lose_their_stairs(void) {
    Stray stray = trace_disc(true);
    CU_ASSERT(stray.pixels < 0.45 && stray.degrees < 8);
}

static void append(void *bytes, void *data, int size) { bytes_append(bytes, data, (size_t)size); }

typedef enum { PNG_ALPHA, PNG_GREY, JPEG_GREY } Format;

static Bytes encoded_disc(Format format) {
    static unsigned char pixels[SIDE * SIDE][4];
    for (int i = 0; i < SIDE * SIDE; i++) {
        unsigned char cover = (unsigned char)rint(255 * disc_cover(i % SIDE, i / SIDE));
        memset(pixels[i], format == PNG_ALPHA ? 255 : 255 - cover / 2, 3);
        pixels[i][3] = format == PNG_ALPHA ? cover : 255;
    }
    Bytes bytes = {0};
    if (format == JPEG_GREY)
        stbi_write_jpg_to_func(append, &bytes, SIDE, SIDE, 4, pixels, 90);
    else
        stbi_write_png_to_func(append, &bytes, SIDE, SIDE, 4, pixels, 0);
    return bytes;
}

static void the_shape_is_the_alpha_or_the_dark_parts(void) {
    for (Format format = PNG_ALPHA; format <= JPEG_GREY; format++) {
        Bytes bytes = encoded_disc(format);
        Error error;
        Image *image = image_decode(&bytes, &error);
        CU_ASSERT(image && stray_from_disc(image).pixels < 0.3);
        image_destroy(image);
        ARRAY_FREE(bytes);
    }
}

static Image *decode_text(const char *text, Error *error) {
    Bytes bytes = {0};
    bytes_append(&bytes, text, strlen(text));
    Image *image = image_decode(&bytes, error);
    ARRAY_FREE(bytes);
    return image;
}

#define SVG(size, elements) "<svg xmlns='http://www.w3.org/2000/svg' " size ">" elements "</svg>"

static void a_drawing_keeps_its_holes_its_way_up_and_its_proportions(void) {
    Error error;
    Image *image = decode_text(SVG("width='40mm' height='10mm' viewBox='0 0 8 2'",
                                   "<path fill-rule='evenodd' d='M0 0h4v1h-4z M1 .25h1v.5h-1z'/>"),
                               &error);
    CU_ASSERT_PTR_NOT_NULL(image);
    if (!image) return;
    CU_ASSERT_EQUAL(image->width, 4 * image->height);
    CU_ASSERT_DOUBLE_EQUAL(area_of(image), 3.5 / 16, 1e-3);
    ARRAY_EACH (stroke, image->outline) CU_ASSERT(stroke->from.x < 1e-3 && stroke->from.y > -1e-3);
    image_destroy(image);
}

static bool is_refused(const char *text, const char *words) {
    Error error;
    Image *image = decode_text(text, &error);
    bool refused = !image && error.status == STATUS_BAD_INPUT && strstr(error.message, words);
    image_destroy(image);
    return refused;
}

static void bad_images_are_refused_with_the_cause(void) {
    CU_ASSERT(is_refused(SVG("viewBox='0 0 200 1'", ""), "no shape"));
    CU_ASSERT(is_refused(SVG("viewBox='0 0 200 1'", "<rect width='200' height='1' fill='white'/>"), "no shape"));
    CU_ASSERT(is_refused(SVG("", ""), "no size"));
    CU_ASSERT(is_refused("", "empty"));
    CU_ASSERT(is_refused("GIF89a", "PNG, JPEG or SVG"));
    CU_ASSERT(is_refused("\x89PNG\r\n\x1a\n", "damaged"));
}

SUITE(TEST(soft_edges_are_found_within_the_pixel), TEST(hard_edges_lose_their_stairs),
      TEST(the_shape_is_the_alpha_or_the_dark_parts), TEST(a_drawing_keeps_its_holes_its_way_up_and_its_proportions),
      TEST(bad_images_are_refused_with_the_cause))
