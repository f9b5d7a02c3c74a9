#include "io/image.h"

#include <librsvg/rsvg.h>
#include <stb_image.h>

enum { SVG_PIXELS = 2048, MOST_PIXELS = 16384 * 16384 };

/* Four bytes a pixel: red, green, blue and alpha. */
typedef struct {
    unsigned char *pixels;
    int width, height;
} Picture;

static bool starts_with(const Bytes *bytes, const char *magic) {
    return bytes->count >= (int64_t)strlen(magic) && memcmp(bytes->items, magic, strlen(magic)) == 0;
}

static bool decode_raster(const Bytes *bytes, Picture *picture, Error *error) {
    int size = (int)MIN(bytes->count, INT_MAX), channels;
    if (stbi_info_from_memory(bytes->items, size, &picture->width, &picture->height, &channels) &&
        (int64_t)picture->width * picture->height > MOST_PIXELS)
        return error_set(error, STATUS_BAD_INPUT, "the image is %d by %d pixels; the limit is 16384 by 16384 in all",
                         picture->width, picture->height);
    picture->pixels = stbi_load_from_memory(bytes->items, size, &picture->width, &picture->height, &channels, 4);
    if (picture->pixels) return true;
    return error_set(error, STATUS_BAD_INPUT, "the image is damaged or cut short (%s)", stbi_failure_reason());
}

/* The drawing's own size, in any unit. */
static bool svg_extent(RsvgHandle *svg, RsvgRectangle *extent) {
    gboolean has_view;
    RsvgRectangle view;
    rsvg_handle_get_intrinsic_dimensions(svg, NULL, NULL, NULL, NULL, &has_view, &view);
    if (!rsvg_handle_get_intrinsic_size_in_pixels(svg, &extent->width, &extent->height) && has_view)
        *extent = (RsvgRectangle){0, 0, view.width, view.height};
    return extent->width > 0 && extent->height > 0;
}

/* Cairo's pixels are words of alpha, red, green and blue. */
static void unpack_words(Picture *picture) {
    for (int64_t i = 0; i < (int64_t)picture->width * picture->height; i++) {
        uint32_t word;
        memcpy(&word, picture->pixels + 4 * i, sizeof word);
        for (int channel = 0; channel < 4; channel++)
            picture->pixels[4 * i + channel] = (unsigned char)(word >> (channel == 3 ? 24 : 16 - 8 * channel));
    }
}

static bool draw_svg(RsvgHandle *svg, RsvgRectangle extent, Picture *picture, GError **failure) {
    double zoom = SVG_PIXELS / MAX(extent.width, extent.height);
    picture->width = (int)MAX(1, rint(extent.width * zoom));
    picture->height = (int)MAX(1, rint(extent.height * zoom));
    picture->pixels = NEW(unsigned char, 4 * picture->width * picture->height);
    cairo_surface_t *surface = cairo_image_surface_create_for_data(picture->pixels, CAIRO_FORMAT_ARGB32, picture->width,
                                                                   picture->height, 4 * picture->width);
    cairo_t *cairo = cairo_create(surface);
    cairo_scale(cairo, picture->width / extent.width, picture->height / extent.height);
    bool drawn = rsvg_handle_render_document(svg, cairo, &extent, failure);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    unpack_words(picture);
    return drawn;
}

static bool decode_svg(const Bytes *bytes, Picture *picture, Error *error) {
    if (!bytes->count) return error_set(error, STATUS_BAD_INPUT, "the file is empty");
    GError *failure = NULL;
    RsvgHandle *svg = rsvg_handle_new_from_data(bytes->items, (gsize)bytes->count, &failure);
    RsvgRectangle extent = {0};
    bool done = svg && svg_extent(svg, &extent) && draw_svg(svg, extent, picture, &failure);
    if (failure)
        error_set(error, STATUS_BAD_INPUT, "it is not a readable PNG, JPEG or SVG image (%s)",
                  g_strchomp(failure->message));
    else if (!done)
        error_set(error, STATUS_BAD_INPUT, "the drawing has no size; give it a viewBox, or a width and a height");
    g_clear_error(&failure);
    if (svg) g_object_unref(svg);
    return done;
}

/* Leaves a byte for each pixel at the front: its alpha or, if nothing is see-through, its darkness. */
static void reduce_to_cover(Picture *picture) {
    int64_t count = (int64_t)picture->width * picture->height;
    bool has_alpha = false;
    for (int64_t i = 0; i < count && !has_alpha; i++) has_alpha = picture->pixels[4 * i + 3] < 128;
    for (int64_t i = 0; i < count; i++) {
        const unsigned char *pixel = picture->pixels + 4 * i;
        int brightness = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
        picture->pixels[i] = has_alpha ? pixel[3] : (unsigned char)(255 - brightness);
    }
}

static bool has_usable_shape(const Image *image, Error *error) {
    if (image->outline.count == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "the image has no shape in it; draw the shape opaque on a transparent ground, or dark on a "
                         "light one");
    if (image->outline.count > IMAGE_MOST_STROKES)
        return error_set(error, STATUS_BAD_INPUT,
                         "the image's outline has more than %d pieces, as noise or a photograph has; use a plain shape",
                         IMAGE_MOST_STROKES);
    return true;
}

Image *image_decode(const Bytes *bytes, Error *error) {
    Picture picture = {0};
    Image *image = NULL;
    bool is_raster = starts_with(bytes, "\x89PNG") || starts_with(bytes, "\xff\xd8");
    if (is_raster ? decode_raster(bytes, &picture, error) : decode_svg(bytes, &picture, error)) {
        reduce_to_cover(&picture);
        image = image_trace(picture.pixels, picture.width, picture.height);
    }
    free(picture.pixels);
    if (image && has_usable_shape(image, error)) return image;
    image_destroy(image);
    return NULL;
}
