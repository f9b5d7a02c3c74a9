#include "io/preview/preview.h"

#include "io/file.h"
#include "io/preview/film.h"

#include <cairo.h>
#include <inttypes.h>

enum { SHEET_TILES = 12, FINE_PASSES = 12, ROUGH_PASSES = 4, MOST_FINELY_DRAWN = 1000000, RAMP_STOPS = 16 };

/* The frames to draw, and what they share. */
typedef struct {
    const Shot *shot;
    const PreviewOptions *options;
    ARRAY(const Moment *) frames;
    Survey survey;
    Paint paint;
    cairo_t *canvas;
} Sitting;

typedef struct {
    int left, top, width, height;
} Tile;

static bool choose_frames(Sitting *sitting, Error *error) {
    if (sitting->options->frame != NONE) {
        ARRAY_PUSH(sitting->frames, shot_find_frame(sitting->shot, sitting->options->frame, error));
        return sitting->frames.items[0] != NULL;
    }
    ARRAY_EACH (moment, sitting->shot->moments)
        if (moment->sample == 0) ARRAY_PUSH(sitting->frames, moment);
    return true;
}

/* Keeps frames at even intervals, the first and the last among them. */
static void thin_frames(Sitting *sitting, int64_t kept) {
    int64_t count = sitting->frames.count;
    if (count <= kept) return;
    for (int64_t i = 0; i < kept; i++)
        sitting->frames.items[i] = sitting->frames.items[(i * (count - 1) + (kept - 1) / 2) / (kept - 1)];
    sitting->frames.count = kept;
}

static bool read_frame(const Sitting *sitting, int64_t index, Frame *frame, Error *error) {
    unsigned content =
        FRAME_CLOTH | FRAME_BEADS | FRAME_SCENERY | (sitting->options->colour == COLOUR_RANK ? FRAME_RANKS : 0);
    return frame_read(frame, sitting->shot, sitting->frames.items[index], content, error);
}

static bool survey_frames(Sitting *sitting, Error *error) {
    sitting->survey = survey_begin(sitting->shot, sitting->options);
    for (int64_t i = 0; i < sitting->frames.count; i++) {
        Frame frame;
        if (!read_frame(sitting, i, &frame, error)) return false;
        survey_add(&sitting->survey, sitting->shot, &frame);
        frame_free(&frame);
    }
    sitting->paint = paint_for(sitting->options->colour, sitting->survey.top_speed);
    return true;
}

static Picture picture_of(cairo_t *canvas, Tile tile) {
    cairo_surface_t *surface = cairo_get_target(canvas);
    cairo_surface_flush(surface);
    int stride = cairo_image_surface_get_stride(surface) / (int)sizeof(uint32_t);
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(surface);
    return (Picture){tile.width, tile.height, stride, pixels + (int64_t)tile.top * stride + tile.left};
}

/* Takes the text, and frees it. */
static void label(cairo_t *canvas, double x, double y, char *text) {
    cairo_set_source_rgb(canvas, 0.2, 0.22, 0.26);
    cairo_move_to(canvas, x, y);
    cairo_show_text(canvas, text);
    free(text);
}

static void draw_legend(const Sitting *sitting, Tile tile) {
    cairo_t *canvas = sitting->canvas;
    double left = tile.left + 10, bottom = tile.top + tile.height - 10, width = 140;
    cairo_pattern_t *ramp = cairo_pattern_create_linear(left, 0, left + width, 0);
    for (int stop = 0; stop <= RAMP_STOPS; stop++) {
        Vec3 colour = paint_ramp((double)stop / RAMP_STOPS);
        cairo_pattern_add_color_stop_rgb(ramp, (double)stop / RAMP_STOPS, render_encoded(colour.x),
                                         render_encoded(colour.y), render_encoded(colour.z));
    }
    cairo_set_source(canvas, ramp);
    cairo_rectangle(canvas, left, bottom - 8, width, 8);
    cairo_fill(canvas);
    cairo_pattern_destroy(ramp);
    label(canvas, left, bottom - 14,
          sitting->paint.mode == COLOUR_SPEED
              ? memory_format("speed, 0 to %.3g %s/s", sitting->paint.top, units_name(sitting->shot->units))
              : memory_format("stretch, 0 to %.3g %%", 100 * sitting->paint.top));
}

static bool draw_frame(const Sitting *sitting, int64_t index, Tile tile, int passes, bool with_legend, Error *error) {
    Frame frame;
    if (!read_frame(sitting, index, &frame, error)) return false;
    Camera camera = camera_for(&sitting->survey, index, (double)tile.width / tile.height, sitting->options->zoom);
    Stage stage = stage_build(sitting->shot, &frame, &camera, sitting->paint);
    frame_free(&frame);
    Picture picture = picture_of(sitting->canvas, tile);
    render(&stage, &camera, stage.facets.count + stage.balls.count > MOST_FINELY_DRAWN ? ROUGH_PASSES : passes,
           &picture);
    stage_free(&stage);
    cairo_surface_mark_dirty(cairo_get_target(sitting->canvas));
    label(sitting->canvas, tile.left + 10, tile.top + 20,
          memory_format("frame %" PRId64, sitting->frames.items[index]->frame));
    if (with_legend && paint_uses_ramp(sitting->paint)) draw_legend(sitting, tile);
    return true;
}

static bool write_film(const Sitting *sitting, Tile whole, FILE *to, Error *error) {
    Film film = film_begin(to, whole.width, whole.height, sitting->shot->fps);
    bool drawn = true;
    for (int64_t i = 0; i < sitting->frames.count && drawn; i++) {
        drawn = draw_frame(sitting, i, whole, ROUGH_PASSES, true, error);
        Picture picture = picture_of(sitting->canvas, whole);
        if (drawn) film_add(&film, &picture);
    }
    film_end(&film);
    return drawn;
}

static cairo_status_t write_bytes(void *to, const unsigned char *bytes, unsigned count) {
    fwrite(bytes, 1, count, to); /* a fault stays on the stream, where file_commit finds it */
    return CAIRO_STATUS_SUCCESS;
}

/* A still is a sheet of one tile. */
static bool write_sheet(const Sitting *sitting, Tile whole, FILE *to, Error *error) {
    int count = (int)sitting->frames.count, columns = (int)ceil(sqrt(count)), rows = (count + columns - 1) / columns;
    int gap = 2, across = (whole.width + gap) / columns, down = (whole.height + gap) / rows;
    cairo_set_source_rgb(sitting->canvas, 1, 1, 1);
    cairo_paint(sitting->canvas);
    for (int i = 0; i < count; i++) {
        Tile tile = {i % columns * across, i / columns * down, across - gap, down - gap};
        if (!draw_frame(sitting, i, tile, count > 1 ? FINE_PASSES / 2 : FINE_PASSES, i == 0, error)) return false;
    }
    cairo_status_t status = cairo_surface_write_to_png_stream(cairo_get_target(sitting->canvas), write_bytes, to);
    return !status || error_set(error, STATUS_FAILED, "cannot make the picture: %s", cairo_status_to_string(status));
}

static bool write_file(Sitting *sitting, bool film, const char *path, Error *error) {
    Tile whole = film                        ? (Tile){0, 0, 560, 420}
                 : sitting->frames.count > 1 ? (Tile){0, 0, 1440, 960}
                                             : (Tile){0, 0, 960, 720};
    if (sitting->options->width) whole = (Tile){0, 0, sitting->options->width, sitting->options->height};
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, whole.width, whole.height);
    sitting->canvas = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_set_font_size(sitting->canvas, 13);
    FileDraft draft = {0};
    bool written = (!cairo_status(sitting->canvas) || error_set(error, STATUS_FAILED, "no memory for the picture")) &&
                   file_begin(&draft, path, error) &&
                   (film ? write_film : write_sheet)(sitting, whole, draft.stream, error) && file_commit(&draft, error);
    file_abandon(&draft);
    cairo_destroy(sitting->canvas);
    return written;
}

bool preview_write(const Shot *shot, const PreviewOptions *options, const char *path, Error *error) {
    bool film = file_has_extension(path, ".gif");
    if (!film && !file_has_extension(path, ".png"))
        return error_set(error, STATUS_BAD_INPUT, "%s: a preview's name must end in .png or .gif", path);
    Sitting sitting = {.shot = shot, .options = options};
    bool written = choose_frames(&sitting, error);
    if (written && !film) thin_frames(&sitting, SHEET_TILES);
    written = written && survey_frames(&sitting, error) && write_file(&sitting, film, path, error);
    survey_free(&sitting.survey);
    ARRAY_FREE(sitting.frames);
    return written;
}
