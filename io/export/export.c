#include "io/export/export.h"

#include "io/export/formats.h"
#include "io/file.h"

#include <inttypes.h>

typedef bool Writer(const Take *take, FILE *to, Error *error);

typedef struct {
    const char *extension;
    Writer *write;
    bool animated, needs_mesh;
} Format;

static const Format FORMATS[] = {{".usda", write_usda, true, false},
                                 {".pc2", write_pc2, true, true},
                                 {".mdd", write_mdd, true, true},
                                 {".obj", write_obj, false, false},
                                 {".ply", write_ply, false, false}};

static bool write_whole(const char *path, Writer *write, const Take *take, Exported *exported, Error *error) {
    FileDraft draft = {0};
    bool written = file_begin(&draft, path, error) && write(take, draft.stream, error) && file_commit(&draft, error);
    file_abandon(&draft);
    exported->files += written;
    return written;
}

/* Nobody asked for the mesh by name, so it must not replace one of the user's, such as the garment itself. */
static bool may_replace_mesh(const char *path, Error *error) {
    FILE *existing = fopen(path, "rb");
    if (!existing) return true;
    char line[sizeof OBJ_HEADING];
    bool ours = fgets(line, sizeof line, existing) && strcmp(line, OBJ_HEADING) == 0;
    fclose(existing);
    return ours ||
           error_set(error, STATUS_BAD_INPUT,
                     "%s would be replaced by the cache's mesh, and no export wrote it; name the cache differently",
                     path);
}

static bool write_take(const Format *format, const Take *take, const char *path, Exported *exported, Error *error) {
    if (!format->needs_mesh) return write_whole(path, format->write, take, exported, error);
    char *mesh = memory_format("%.*s.obj", (int)(strlen(path) - strlen(format->extension)), path);
    bool written = may_replace_mesh(mesh, error) && write_whole(path, format->write, take, exported, error) &&
                   write_whole(mesh, write_cache_obj, take, exported, error);
    free(mesh);
    return written;
}

/* The last run of `#` in the file's own name, or NULL. */
static const char *frame_marks(const char *path, int *width) {
    const char *last = strrchr(path, '#');
    if (!last || strchr(last, '/')) return NULL;
    for (*width = 1; last > path && last[-1] == '#'; last--) ++*width;
    return last;
}

/* A frame with the sub-frames that follow it. */
static Take frame_take(const Shot *shot, const Moment *first) {
    const Moment *end = shot->moments.items + shot->moments.count;
    Take take = {shot, first, 1};
    while (first + take.count < end && first[take.count].frame == first->frame) take.count++;
    return take;
}

static bool write_sequence(const Format *format, const Take *whole, const char *path, Exported *exported,
                           Error *error) {
    int width = 0;
    const char *marks = frame_marks(path, &width);
    if (!marks) return write_take(format, whole, path, exported, error);
    bool written = true;
    for (const Moment *moment = whole->moments; moment < whole->moments + whole->count && written; moment++) {
        if (moment->sample) continue;
        char *numbered =
            memory_format("%.*s%0*" PRId64 "%s", (int)(marks - path), path, width, moment->frame, marks + width);
        Take take = frame_take(whole->shot, moment);
        written = write_take(format, &take, numbered, exported, error);
        free(numbered);
    }
    return written;
}

static int64_t last_frame(const Shot *shot) {
    int64_t frame = NONE;
    ARRAY_EACH (moment, shot->moments)
        if (moment->sample == 0) frame = moment->frame;
    return frame;
}

bool export_shot(const Shot *shot, const char *path, int64_t frame, Exported *exported, Error *error) {
    const Format *format = FORMATS;
    while (format < FORMATS + COUNT_OF(FORMATS) && !file_has_extension(path, format->extension)) format++;
    if (format == FORMATS + COUNT_OF(FORMATS))
        return error_set(error, STATUS_BAD_INPUT, "%s: the name must end in .usda, .pc2, .mdd, .obj or .ply", path);
    if (!shot->cloth.parts.count && !shot_has_particles(shot) &&
        (format->write != write_usda || !shot->bodies.parts.count))
        return error_set(error, STATUS_BAD_INPUT, "%s: there is no cloth and there are no particles to export",
                         shot->folder);
    *exported = (Exported){0, format->needs_mesh && shot->cloth.parts.count && shot_has_particles(shot)};
    if (frame == NONE && !format->animated && !frame_marks(path, &(int){0})) frame = last_frame(shot);
    Take take = {shot, shot->moments.items, shot->moments.count};
    if (frame != NONE) {
        const Moment *moment = shot_find_frame(shot, frame, error);
        if (!moment) return false;
        take = frame_take(shot, moment);
    }
    return write_sequence(format, &take, path, exported, error);
}
