#include "io/record/frame_writer.h"

#include "io/folder.h"
#include "io/record/coder.h"

void target_open(ShotTarget *target, const Catalogue *catalogue) {
    target->queue = queue_create(target->ranks);
    if (target->output.format == FORMAT_COMPACT) target->coder = frame_coder_create(target, catalogue);
}

void target_close(ShotTarget *target) {
    queue_destroy(target->queue);
    frame_coder_destroy(target->coder);
}

static void set_order(FrameSink *sink, RowOrder order) {
    FrameWriter *writer = (FrameWriter *)sink;
    const FrameCoder *coder = writer->target->coder;
    if (coder && order.kind == ROWS_BY_VERTEX) order.borders = frame_coder_garment_borders(coder);
    writer->order = store_order(writer->store, order);
}

static void put_plain(FrameWriter *writer, Dataset dataset, const void *rows) {
    const DatasetInfo *info = &DATASETS[dataset];
    RowShape shape = info->given;
    if (info->meaning == MEANS_NUMBER) {
        store_write(writer->store, info->name, shape.type, shape.columns, rows);
    } else if (info->meaning == MEANS_POSITION) {
        shape.type = write_positions(writer->target, writer->store, info->name, rows, writer->order->given);
    } else {
        shape.type = writer->target->output.precision == PRECISION_DOUBLE ? STORE_DOUBLE : STORE_FLOAT;
        store_write_reals(writer->store, info->name, shape, rows, writer->target->unit);
    }
    if (shape.type == STORE_DOUBLE) writer->contents.in_double |= dataset_bit(dataset);
}

/* ParaView wants the points of a cloud listed. */
static void list_particles(const FrameWriter *writer) {
    Rows slab = writer->order->slab;
    int32_t *rows = NEW(int32_t, slab.count);
    for (int64_t i = 0; i < slab.count; i++) rows[i] = (int32_t)(slab.first + i);
    store_write_slab(writer->store, "particles/row", (RowShape){STORE_INT32, 1}, slab, writer->order->total, rows);
}

static void put_owners(const FrameWriter *writer, const DatasetInfo *info) {
    const Order *order = writer->order;
    int32_t *senders = order_senders(writer->target->ranks, order);
    if (writer->target->coder)
        frame_coder_add(writer->target->coder, writer->owners, info, order, senders);
    else
        store_write_slab(writer->owners, info->name, info->given, order->slab, order->total, senders);
}

static void put(FrameSink *sink, Dataset dataset, const void *rows) {
    FrameWriter *writer = (FrameWriter *)sink;
    const ShotTarget *target = writer->target;
    const DatasetInfo *info = &DATASETS[dataset];
    if (info->meaning == MEANS_VELOCITY && !target->output.velocities) return;
    if (!target->coder) writer->contents.present |= dataset_bit(dataset);
    if (target->coder && dataset == DATA_GARMENT_ACTIVE) frame_coder_set_active(target->coder, writer->order, rows);
    if (target->coder && dataset_blocking(info) != NOT_CODED)
        frame_coder_add(target->coder, writer->store, info, writer->order,
                        order_slab(target->ranks, writer->order, rows, row_size(info->given)));
    else
        put_plain(writer, dataset, rows);
    if (dataset == DATA_PARTICLE_POSITION) writer->contents.particles = writer->order->total;
    if (dataset == DATA_PARTICLE_POSITION && !target->coder) list_particles(writer);
    if (writer->owners && dataset == DATA_CLOTH_POSITION) put_owners(writer, &CLOTH_OWNERS);
    if (writer->owners && dataset == DATA_PARTICLE_POSITION) put_owners(writer, &PARTICLE_OWNERS);
}

static Store *create_file(const ShotTarget *target, char *path) {
    Store *store = store_create(target->ranks, path, target->queue);
    free(path);
    return store;
}

FrameWriter frame_writer_begin(const ShotTarget *target, int64_t frame, int sample, double time, bool owners) {
    FrameWriter writer = {{set_order, put}, .target = target};
    writer.store = create_file(target, folder_frame_path(target->folder, frame, sample));
    if (owners) writer.owners = create_file(target, folder_ranks_path(target->folder, frame));
    store_put_integer(writer.store, "frame", frame);
    store_put_number(writer.store, "time", time);
    return writer;
}

bool frame_writer_end(FrameWriter *writer, Error *error) {
    if (writer->target->coder) frame_coder_flush(writer->target->coder);
    if (writer->owners && !store_close(writer->owners, error)) store_fail(writer->store, error);
    return store_close(writer->store, error);
}
