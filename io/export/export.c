#include "io/export/export.h"

#include "io/export/formats.h"
#include "io/export/objects.h"
#include "io/export/smoothing.h"
#include "io/file.h"

#include <errno.h>
#include <inttypes.h>

#define AGENT_MARK "{agent}"

typedef bool StreamWriter(const Excerpt *excerpt, FILE *to, Error *error);

/* A format has one of the two writers. */
typedef struct {
    const char *extension;
    bool (*write_animated)(const Excerpt *excerpt, Ranks *ranks, const char *path, Error *error);
    StreamWriter *write_still;
    bool needs_mesh, has_bodies;
} Format;

static const Format FORMATS[] = {{".usdc", write_usdc, .has_bodies = true}, {".usda", write_usda, .has_bodies = true},
                                 {".usd", write_usdc, .has_bodies = true},  {".pc2", write_pc2, .needs_mesh = true},
                                 {".mdd", write_mdd, .needs_mesh = true},   {".obj", .write_still = write_obj},
                                 {".ply", .write_still = write_ply}};

/* All ranks go through the same list of files. */
typedef struct {
    const Format *format;
    Ranks *ranks;
    Ranks *writers; /* those that write each file: all of them, or this rank alone */
    int64_t listed;
} Export;

static bool write_whole(const char *path, StreamWriter *write, const Excerpt *excerpt, Error *error) {
    FileDraft draft = {0};
    bool written = file_begin(&draft, path, error) && write(excerpt, draft.stream, error) && file_commit(&draft, error);
    file_abandon(&draft);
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

static bool make_folder_for(const char *path, Error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           error_set(error, STATUS_FAILED, "cannot make the folder %s: %s", folder, g_strerror(errno));
}

static bool write_file(Export *export, const Excerpt *excerpt, const char *path, Error *error) {
    const Format *format = export->format;
    Ranks *writers = export->writers;
    if (export->listed++ % ranks_count(export->ranks) != ranks_self(export->ranks) && writers != export->ranks)
        return true;
    bool first = ranks_self(writers) == 0;
    if (!format->write_animated)
        return !first || (make_folder_for(path, error) && write_whole(path, format->write_still, excerpt, error));
    g_autofree char *mesh = g_strdup_printf("%.*s.obj", (int)(strlen(path) - strlen(format->extension)), path);
    bool ready = !first || (make_folder_for(path, error) && (!format->needs_mesh || may_replace_mesh(mesh, error)));
    return ranks_agree(writers, ready, error) && format->write_animated(excerpt, writers, path, error) &&
           (!first || !format->needs_mesh || write_whole(mesh, write_cache_obj, excerpt, error));
}

/* The last run of `#` in the file's own name, or NULL. */
static const char *frame_marks(const char *path, int *width) {
    const char *last = strrchr(path, '#');
    if (!last || strchr(last, '/')) return NULL;
    for (*width = 1; last > path && last[-1] == '#'; last--) ++*width;
    return last;
}

static bool write_sequence(Export *export, const Excerpt *whole, const char *path, Error *error) {
    int width = 0;
    const char *marks = frame_marks(path, &width);
    if (!marks) return write_file(export, whole, path, error);
    bool written = true;
    for (const Moment *moment = whole->moments; moment < whole->moments + whole->count && written; moment++) {
        if (moment->sample) continue;
        char *numbered = memory_format("%.*s%0*" PRId64 "%s", (int)(marks - path), path, width,
                                       moment->frame + whole->start_frame, marks + width);
        Excerpt frame = frame_excerpt(*whole, moment);
        written = write_file(export, &frame, numbered, error);
        free(numbered);
    }
    return written;
}

/* `street/7` becomes `street_7`. No name can lead out of the folder, or be taken for a frame number. */
static char *file_name_of(const char *name) {
    char *word = g_strdup(name);
    for (char *c = word; *c; c++)
        if ((unsigned char)*c < 0x80 && !g_ascii_isalnum(*c) && (*c != '-' || c == word)) *c = '_';
    return word;
}

static bool write_by_agent(Export *export, const Excerpt *whole, const char *path, Error *error) {
    ShotObjects objects = shot_objects(whole->shot);
    g_autoptr(GHashTable) names = name_set_create();
    Shot one = *whole->shot;
    one.systems.count = 0;
    Excerpt excerpt = *whole;
    excerpt.shot = &one;
    bool written = true;
    ARRAY_EACH (object, objects) {
        if (!written || (!object->garments.count && !(object->body && export->format->has_bodies))) continue;
        one.cloth.parts.items = object->garments.count ? whole->shot->cloth.parts.items + object->garments.first : NULL;
        one.cloth.parts.count = object->garments.count;
        one.bodies.parts.items = object->body;
        one.bodies.parts.count = object->body != NULL;
        g_autoptr(GString) own = g_string_new(path);
        g_string_replace(own, AGENT_MARK, name_set_add(names, file_name_of(object->name)), 0);
        written = write_sequence(export, &excerpt, own->str, error);
    }
    shot_objects_free(&objects);
    return written;
}

static int64_t last_frame(const Shot *shot) {
    int64_t frame = NONE;
    ARRAY_EACH (moment, shot->moments)
        if (moment->sample == 0) frame = moment->frame;
    return frame;
}

static const Format *format_for(const Shot *shot, const char *path, Error *error) {
    const Format *format = FORMATS;
    while (format < FORMATS + COUNT_OF(FORMATS) && !file_has_extension(path, format->extension)) format++;
    bool by_agent = strstr(path, AGENT_MARK);
    if (format == FORMATS + COUNT_OF(FORMATS))
        error_set(error, STATUS_BAD_INPUT, "%s: the name must end in .usdc, .usda, .usd, .pc2, .mdd, .obj or .ply",
                  path);
    else if (shot->cloth.parts.count || (format->has_bodies && shot->bodies.parts.count) ||
             (!by_agent && shot_has_particles(shot)))
        return format;
    else
        error_set(error, STATUS_BAD_INPUT, "%s: there is no cloth and there are no %s to export", shot->folder,
                  by_agent ? "agents" : "particles");
    return NULL;
}

bool export_shot(Ranks *ranks, const Shot *shot, const ExportRequest *request, Exported *exported, Error *error) {
    const char *path = request->path;
    const Format *format = format_for(shot, path, error);
    if (!format) return false;
    bool by_agent = strstr(path, AGENT_MARK), by_frame = frame_marks(path, &(int){0});
    int64_t frame = request->frame == NONE && !format->write_animated && !by_frame ? last_frame(shot) : request->frame;
    ExportMeshes meshes = {shot, .subdivide = request->subdivide};
    Excerpt excerpt = {shot, shot->moments.items, shot->moments.count, request->start_frame, &meshes, by_agent};
    if (frame != NONE) {
        const Moment *moment = shot_find_frame(shot, frame, error);
        if (!moment) return false;
        excerpt = frame_excerpt(excerpt, moment);
    }
    if (request->subdivide) {
        meshes.smoothing = smoothing_create(ranks, shot, excerpt.moments, excerpt.count, error);
        if (!meshes.smoothing) return false;
    }
    Ranks *alone = ranks_open(NULL);
    Export export = {format, ranks, .writers = by_agent || by_frame ? alone : ranks};
    bool written = (by_agent ? write_by_agent : write_sequence)(&export, &excerpt, path, error);
    ranks_close(alone);
    export_meshes_free(&meshes);
    smoothing_destroy(meshes.smoothing);
    *exported = (Exported){export.listed * (1 + format->needs_mesh),
                           shot_has_particles(shot) && (by_agent || (format->needs_mesh && !cache_holds_beads(shot)))};
    return ranks_agree(ranks, written, error);
}
