#include "io/merge.h"

#include "io/convert.h"
#include "io/names.h"
#include "io/report.h"
#include "io/shot/retake.h"

#include <inttypes.h>

typedef struct {
    Shot shot; /* with only its retaken parts chosen */
    ShotRecord record;
    ARRAY(char *) met; /* the garments that it was simulated against */
} Retake;

/* Where a part of the merged shot comes from. */
typedef struct {
    const Retake *retake; /* or NULL */
    const Part *part;
} Source;

typedef struct {
    const Merge *merge;
    Shot shot;
    ShotRecord record;
    Retake *retakes;
    Names names[2];     /* of the shot's garments, and of its bodies */
    Source *sources[2]; /* likewise */
} Merger;

static const Surface *surface_of(const Shot *shot, bool bodies) { return bodies ? &shot->bodies : &shot->cloth; }

static const Moment *find_moment(const Shot *shot, const Moment *like) {
    int64_t index =
        (like->frame - shot->moments.items->frame) * shot->samples + like->sample - shot->moments.items->sample;
    const Moment *moment = index >= 0 && index < shot->moments.count ? &shot->moments.items[index] : NULL;
    return moment && moment->frame == like->frame && moment->sample == like->sample ? moment : NULL;
}

static bool check_fit(const Merger *merger, const Retake *retake, Error *error) {
    const Shot *shot = &merger->shot, *own = &retake->shot;
    if (!retake->record.only.count)
        return error_set(error, STATUS_BAD_INPUT, "it is no retake; make one with `throng run --only`");
    if (retake->record.against.scene && !same_shot(retake->record.against, merger->record.own))
        return error_set(error, STATUS_BAD_INPUT, "it is a retake of another shot than %s", shot->folder);
    if (own->fps != shot->fps || own->units != shot->units || own->up != shot->up || own->samples != shot->samples)
        return error_set(
            error, STATUS_BAD_INPUT,
            "it is a retake of another shot than %s: their `fps`, `units`, `up` or `output.samples` differ",
            shot->folder);
    ARRAY_EACH (moment, shot->moments)
        if (!find_moment(own, moment))
            return error_set(error, STATUS_BAD_INPUT, "it lacks frame %" PRId64 " of %s; finish it with --resume",
                             moment->frame, shot->folder);
    return true;
}

/* A body that the shot lacks is left out, as when the shot stores none. */
static bool take_parts(Merger *merger, const Retake *retake, bool bodies, Error *error) {
    ARRAY_EACH (part, surface_of(&retake->shot, bodies)->parts) {
        int32_t index = names_find_exact(&merger->names[bodies], part->name);
        if (index == NONE && bodies) continue;
        if (index == NONE ||
            surface_of(&merger->shot, bodies)->parts.items[index].stored_vertices.count != part->stored_vertices.count)
            return error_set(error, STATUS_BAD_INPUT,
                             "it is a retake of another shot: %s has no `%s` of %" PRId64 " vertices",
                             merger->shot.folder, part->name, part->stored_vertices.count);
        merger->sources[bodies][index] = (Source){retake, part};
    }
    return true;
}

static bool open_retake(Merger *merger, const char *folder, Retake *retake, Error *error) {
    if (same_folder(folder, merger->merge->folder))
        return error_set(error, STATUS_BAD_INPUT, "it is being read; write into another folder");
    if (!shot_open(&retake->shot, folder, error) || !shot_read_record(folder, &retake->record, error) ||
        !check_fit(merger, retake, error))
        return false;
    ARRAY_EACH (part, retake->shot.cloth.parts) ARRAY_PUSH(retake->met, memory_format("%s", part->name));
    const Texts *only = &retake->record.only;
    if (!shot_choose(&retake->shot, (const char *const *)only->items, only->count, true, error)) return false;
    if (shot_has_particles(&retake->shot))
        return error_set(error, STATUS_BAD_INPUT, "it is a retake of particles, and only garments are merged");
    return take_parts(merger, retake, false, error) && take_parts(merger, retake, true, error);
}

/* Each of two retakes keeps clear of the other's old cloth, and knows nothing of its new. */
static void warn_of_neighbours(const Merger *merger, const Retake *retake) {
    ARRAY_EACH (name, retake->met) {
        int32_t index = names_find_exact(&merger->names[0], *name);
        const Retake *other = index == NONE ? NULL : merger->sources[0][index].retake;
        if (!other || other == retake || !retake->record.against.scene) continue;
        char *message = memory_format(
            "%s was simulated near `%s`, which %s replaces, so their cloth may cross; retake both in one run",
            retake->shot.folder, *name, other->shot.folder);
        merger->merge->warn(message);
        free(message);
        return;
    }
}

static bool open_all(Merger *merger, Error *error) {
    const Merge *merge = merger->merge;
    if (!shot_open(&merger->shot, merge->shot, error) || !shot_read_record(merge->shot, &merger->record, error))
        return false;
    for (int bodies = 0; bodies < 2; bodies++) {
        merger->sources[bodies] = NEW(Source, surface_of(&merger->shot, bodies)->parts.count);
        ARRAY_EACH (part, surface_of(&merger->shot, bodies)->parts) names_add(&merger->names[bodies], part->name);
    }
    for (int64_t r = 0; r < merge->retake_count; r++)
        if (!open_retake(merger, merge->retakes[r], &merger->retakes[r], error))
            return error_prefix(error, "%s: ", merge->retakes[r]);
    return true;
}

/* `wanted` are the rows that the part has in the merged shot. */
static bool amend_part(Source source, const Moment *moment, Dataset dataset, Rows wanted, Rows share, void *rows,
                       Error *error) {
    int64_t first = MAX(wanted.first, share.first), end = MIN(wanted.first + wanted.count, share.first + share.count);
    if (first >= end) return true;
    MomentReader reader = moment_open(&source.retake->shot, find_moment(&source.retake->shot, moment));
    Points points = {0};
    if (dataset == DATA_GARMENT_ACTIVE || dataset == DATA_BODY_ACTIVE)
        ((uint8_t *)rows)[first - share.first] = moment_active(&reader, source.part);
    else
        (dataset == DATA_CLOTH_VELOCITY ? moment_velocities : moment_positions)(&reader, source.part, &points);
    if (points.items && points.count == wanted.count)
        COPY((Vec3 *)rows + (first - share.first), points.items + (first - wanted.first), end - first);
    ARRAY_FREE(points);
    return moment_close(&reader, error);
}

static bool amend(void *context, const Moment *moment, Dataset dataset, Rows share, void *rows, Error *error) {
    const Merger *merger = context;
    bool by_part = dataset == DATA_GARMENT_ACTIVE || dataset == DATA_BODY_ACTIVE,
         bodies = dataset == DATA_BODY_POSITION || dataset == DATA_BODY_ACTIVE;
    if (!by_part && !bodies && dataset != DATA_CLOTH_POSITION && dataset != DATA_CLOTH_VELOCITY) return true;
    const Surface *surface = surface_of(&merger->shot, bodies);
    ARRAY_EACH (part, surface->parts) {
        Source source = merger->sources[bodies][part - surface->parts.items];
        if (source.retake && !amend_part(source, moment, dataset,
                                         by_part ? (Rows){part->row, 1} : part->stored_vertices, share, rows, error))
            return false;
    }
    return true;
}

static bool read_settings(const Merger *merger, OutputSettings *output, Error *error) {
    const Shot *shot = &merger->shot;
    MomentReader reader = moment_open(shot, shot->moments.items);
    *output = (OutputSettings){shot->format, moment_is_precise(&reader) ? PRECISION_DOUBLE : PRECISION_SINGLE,
                               merger->record.tolerance * units_in_metres(shot->units), .velocities = true};
    return moment_close(&reader, error);
}

static void merger_free(Merger *merger) {
    for (Retake *retake = merger->retakes; retake < merger->retakes + merger->merge->retake_count; retake++) {
        ARRAY_EACH (name, retake->met) free(*name);
        ARRAY_FREE(retake->met);
        texts_free(&retake->record.only);
        shot_free(&retake->shot);
    }
    for (int bodies = 0; bodies < 2; bodies++) {
        names_free(&merger->names[bodies]);
        free(merger->sources[bodies]);
    }
    free(merger->retakes);
    texts_free(&merger->record.only);
    shot_free(&merger->shot);
}

bool merge_shot(Ranks *ranks, const Merge *merge, int64_t *garments, Error *error) {
    Merger merger = {merge, .retakes = NEW(Retake, merge->retake_count)};
    Conversion conversion = {merge->folder, merge->replace, .amend = amend, .context = &merger};
    bool ok = ranks_agree(ranks, open_all(&merger, error) && read_settings(&merger, &conversion.output, error), error);
    for (int64_t r = 0; ok && ranks_self(ranks) == 0 && r < merge->retake_count; r++)
        warn_of_neighbours(&merger, &merger.retakes[r]);
    *garments = 0;
    for (int64_t g = 0; ok && g < merger.shot.cloth.parts.count; g++) *garments += merger.sources[0][g].retake != NULL;
    ok = ok && shot_agree(ranks, &merger.shot, error) && convert_shot(ranks, &merger.shot, &conversion, error);
    for (int64_t r = 0; ok && r < merge->retake_count; r++)
        ok = ranks_agree(ranks, ranks_self(ranks) || report_add_incidents(merge->folder, merge->retakes[r], error),
                         error);
    merger_free(&merger);
    return ok;
}
