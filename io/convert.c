#include "io/convert.h"

#include "io/folder.h"
#include "io/record/constants.h"
#include "io/record/frame_writer.h"
#include "io/record/xdmf.h"
#include "io/report.h"
#include "io/shot/retake.h"

/* The context of a list of parts. */
typedef struct {
    const Surface *surface;
    int32_t *numbers; /* by mesh of the shot. They are given as the meshes are met, and count from 1 */
} PartSource;

typedef struct {
    const Shot *shot;
    const Conversion *conversion;
    ShotTarget target;
    Catalogue catalogue;
    PartSource garments, bodies;
    ShotContents contents;
} Converter;

static int32_t mesh_of(void *context, int64_t row) {
    const PartSource *source = context;
    return source->numbers[source->surface->parts.items[row].mesh] - 1;
}

static PartFacts facts_of(void *source, int64_t row) {
    const Part *part = &((const PartSource *)source)->surface->parts.items[row];
    return (PartFacts){memory_format("%s", part->name), part->place, part->layer, part->groups};
}

/* Format 1 has no rest shape for a body, so its first pose stands in. */
static bool read_mesh(const Shot *shot, const Part *part, ShotMesh *mesh, Error *error) {
    if (!shot_read_mesh(shot, part->mesh, mesh, error)) return false;
    if (mesh->points.count) return true;
    MomentReader reader = moment_open(shot, shot->moments.items);
    moment_positions(&reader, part, &mesh->points);
    return moment_close(&reader, error);
}

static bool list_parts(const Shot *shot, PartSource *source, Catalogue *catalogue, PartList *list, Error *error) {
    *list = (PartList){source->surface->parts.count, mesh_of, facts_of, source};
    ARRAY_EACH (part, source->surface->parts) {
        if (source->numbers[part->mesh]) continue;
        ARRAY_PUSH(catalogue->meshes, (ShotMesh){0});
        source->numbers[part->mesh] = (int32_t)catalogue->meshes.count;
        if (!read_mesh(shot, part, &catalogue->meshes.items[catalogue->meshes.count - 1], error)) return false;
    }
    return true;
}

static bool read_catalogue(Converter *converter, Error *error) {
    const Shot *shot = converter->shot;
    Catalogue *catalogue = &converter->catalogue;
    converter->garments = (PartSource){&shot->cloth, NEW(int32_t, shot->meshes.count)};
    converter->bodies = (PartSource){&shot->bodies, converter->garments.numbers};
    return list_parts(shot, &converter->garments, catalogue, &catalogue->garments, error) &&
           list_parts(shot, &converter->bodies, catalogue, &catalogue->bodies, error);
}

static Rows own_share(const Ranks *ranks, int64_t total) {
    return rows_share(total, ranks_self(ranks), ranks_count(ranks));
}

/* Collective. False, on all ranks, if any cannot open the file; otherwise all see the same datasets in it. */
static bool all_can_read(Ranks *ranks, const char *path, Error *error) {
    Reader *reader = reader_open(path);
    Texts names = reader_datasets(reader);
    texts_free(&names);
    return ranks_agree(ranks, reader_close(reader, error), error);
}

/* All ranks go through the same writes, whatever each has failed to read. */
static void copy_dataset(Ranks *ranks, Reader *reader, const char *name, Store *store) {
    RowShape shape = reader_shape(reader, name);
    int64_t facts[] = {shape.type, shape.columns, reader_row_count(reader, name)};
    ranks_reduce_integers(ranks, REDUCE_MAX, facts, COUNT_OF(facts));
    shape = (RowShape){(StoreType)facts[0], (int)facts[1]};
    if (!shape.columns) return;
    Rows share = own_share(ranks, facts[2]);
    store_write_slab(store, name, shape, share, facts[2], reader_records(reader, name, row_size(shape), &share, 1));
}

static void copy_other_constants(Ranks *ranks, const Shot *shot, Store *store) {
    char *path = folder_scene_path(shot->folder);
    Reader *reader = reader_open(path);
    free(path);
    Texts names = reader_datasets(reader);
    int64_t frames = reader_integer(reader, "frames", 0), count = names.count;
    store_put_integer(store, "frames", frames);
    ranks_reduce_integers(ranks, REDUCE_MIN, &count, 1);
    for (int64_t i = 0; i < count; i++)
        if (!catalogue_writes(names.items[i])) copy_dataset(ranks, reader, names.items[i], store);
    texts_free(&names);
    Error error;
    if (!reader_close(reader, &error)) store_fail(store, &error);
}

static bool write_constants(const Converter *converter, Error *error) {
    const Shot *shot = converter->shot;
    Store *store = constants_begin(&converter->target, &converter->catalogue, shot->fps, shot->up);
    copy_other_constants(converter->target.ranks, shot, store);
    return store_close(store, error);
}

static void copy_rows(const Converter *converter, MomentReader *reader, Dataset dataset, FrameWriter *writer) {
    const DatasetInfo *info = &DATASETS[dataset];
    Ranks *ranks = converter->target.ranks;
    int64_t total = frame_file_has(&reader->file, info) ? frame_file_rows(&reader->file, info) : NONE, held = 0;
    ranks_reduce_integers(ranks, REDUCE_MAX, &total, 1);
    if (total == NONE) return;
    Blocking blocking = dataset_blocking(info);
    if (blocking == BY_GARMENT || blocking == BY_BODY)
        total = (blocking == BY_BODY ? &converter->shot->bodies : &converter->shot->cloth)->vertex_count;
    if (dataset == DATA_GARMENT_ACTIVE) total = converter->shot->cloth.parts.count;
    Rows share = own_share(ranks, total);
    void *rows =
        frame_file_append(&reader->file, info, share, memory_zeroed(share.count, row_size(info->given)), &held);
    if (held < share.count)
        rows = memset(memory_resize(rows, share.count, row_size(info->given)), 0,
                      (size_t)share.count * row_size(info->given));
    const Conversion *conversion = converter->conversion;
    Error error;
    if (conversion->amend && !conversion->amend(conversion->context, reader->moment, dataset, share, rows, &error))
        store_fail(writer->store, &error);
    writer->sink.order(&writer->sink, rows_by_rank(share.count));
    writer->sink.put(&writer->sink, dataset, rows);
    free(rows);
}

static bool convert_moment(Converter *converter, const Moment *moment, Error *error) {
    const Shot *shot = converter->shot;
    if (!all_can_read(converter->target.ranks, moment->path, error)) return false;
    MomentReader reader = moment_open(shot, moment);
    double time = reader_number(reader.file.reader, "time", moment_in_frames(shot, moment) / shot->fps);
    FrameWriter writer = frame_writer_begin(&converter->target, moment->frame, moment->sample, time, false);
    copy_rows(converter, &reader, DATA_GARMENT_ACTIVE, &writer);
    for (Dataset dataset = 0; dataset < FRAME_DATASET_COUNT; dataset++)
        if (dataset != DATA_GARMENT_ACTIVE) copy_rows(converter, &reader, dataset, &writer);
    if (!moment_close(&reader, error)) store_fail(writer.store, error);
    while (converter->contents.count < moment->frame * shot->samples + moment->sample)
        ARRAY_PUSH(converter->contents, (FrameContents){0});
    ARRAY_PUSH(converter->contents, writer.contents);
    return frame_writer_end(&writer, error);
}

/* On rank 0. */
static bool write_index(const Converter *converter, Error *error) {
    const Shot *shot = converter->shot;
    const char *folder = converter->target.folder;
    return report_copy(folder, shot->folder, error) &&
           xdmf_write(folder, shot->fps, shot->samples, &converter->catalogue, &converter->contents, error) &&
           folder_sync(folder, error);
}

static bool write_all(Converter *converter, Error *error) {
    ShotTarget *target = &converter->target;
    target_open(target, &converter->catalogue);
    bool ok = write_constants(converter, error);
    ARRAY_EACH (moment, converter->shot->moments) ok = ok && convert_moment(converter, moment, error);
    ok = ok && queue_drain(target->queue, error) &&
         ranks_agree(target->ranks, ranks_self(target->ranks) != 0 || write_index(converter, error), error);
    target_close(target);
    return ok;
}

/* On rank 0. */
static bool claim_folder(const Shot *shot, const Conversion *conversion, int *lock, Error *error) {
    if (same_folder(shot->folder, conversion->folder))
        return error_set(error, STATUS_BAD_INPUT, "%s is the shot that is being read; write into another folder",
                         conversion->folder);
    return folder_claim(conversion->folder, conversion->replace, lock, error);
}

bool convert_shot(Ranks *ranks, const Shot *shot, const Conversion *conversion, Error *error) {
    Converter converter = {shot, conversion,
                           .target = {ranks, conversion->folder, shot->units, 1, .output = conversion->output}};
    converter.target.output.samples = shot->samples;
    int lock = -1;
    bool ok = ranks_agree(ranks, read_catalogue(&converter, error), error) &&
              ranks_agree(ranks, ranks_self(ranks) != 0 || claim_folder(shot, conversion, &lock, error), error) &&
              write_all(&converter, error);
    folder_unlock(lock);
    ARRAY_EACH (mesh, converter.catalogue.meshes) shot_mesh_free(mesh);
    ARRAY_FREE(converter.catalogue.meshes);
    free(converter.garments.numbers);
    ARRAY_FREE(converter.contents);
    return ok;
}
