#include "io/record/xdmf.h"

#include "io/file.h"
#include "io/folder.h"

#include <glib.h>
#include <inttypes.h>

/* One dataset of a file. No name that a user chose appears in the XML. */
typedef struct {
    const char *file, *name;
    RowShape shape;
    int64_t rows;
} Item;

typedef struct {
    const char *group, *topology;
    Dataset position;
    int64_t points;
    Item cells;
} Grid;

static void write_item(FILE *to, Item item) {
    fprintf(to, "<DataItem Format=\"HDF\" NumberType=\"%s\" Precision=\"%zu\" Dimensions=\"%" PRId64,
            (const char *[]){"UChar", "Int", "Int", "Float", "Float"}[item.shape.type],
            row_size((RowShape){item.shape.type, 1}), item.rows);
    if (item.shape.columns > 1) fprintf(to, " %d", item.shape.columns);
    fprintf(to, "\">%s:/%s</DataItem>", item.file, item.name);
}

static Item item_of(const char *file, FrameContents contents, Dataset dataset, int64_t rows) {
    RowShape shape = DATASETS[dataset].given;
    if (shape.type == STORE_DOUBLE && !(contents.in_double & dataset_bit(dataset))) shape.type = STORE_FLOAT;
    return (Item){file, DATASETS[dataset].name, shape, rows};
}

/* ParaView cannot read a grid with no cells. */
static void write_grid(FILE *to, const char *file, FrameContents contents, const Grid *grid) {
    if (!grid->cells.rows) return;
    fprintf(to, "    <Grid Name=\"%s\" GridType=\"Uniform\">\n", grid->group);
    fprintf(to, "     <Topology TopologyType=\"%s\" NumberOfElements=\"%" PRId64 "\" NodesPerElement=\"%d\">",
            grid->topology, grid->cells.rows, grid->cells.shape.columns);
    write_item(to, grid->cells);
    fputs("</Topology>\n     <Geometry GeometryType=\"XYZ\">", to);
    write_item(to, item_of(file, contents, grid->position, grid->points));
    fputs("</Geometry>\n", to);
    for (Dataset dataset = 0; dataset < FRAME_DATASET_COUNT; dataset++) {
        if (!(contents.present & dataset_bit(dataset)) || !dataset_is_in(dataset, grid->group) ||
            dataset == grid->position || dataset == DATA_BODY_ACTIVE)
            continue;
        Item item = item_of(file, contents, dataset, grid->points);
        const char *kind = item.shape.columns == 1 ? "Scalar" : item.shape.columns == 3 ? "Vector" : "Matrix";
        fprintf(to, "     <Attribute Name=\"%s\" Center=\"Node\" AttributeType=\"%s\">", strchr(item.name, '/') + 1,
                kind);
        write_item(to, item);
        fputs("</Attribute>\n", to);
    }
    fputs("    </Grid>\n", to);
}

static Grid mesh_grid(const Catalogue *catalogue, const PartList *parts, const char *group, const char *triangles,
                      Dataset position) {
    Grid grid = {group, "Triangle", position, 0, {"scene.h5", triangles, {STORE_INT64, 3}, 0}};
    for (int64_t part = 0; part < parts->count; part++) {
        const ShotMesh *mesh = listed_mesh(catalogue, parts, part);
        grid.points += mesh->points.count;
        grid.cells.rows += mesh->triangles.count;
    }
    return grid;
}

static void write_moment(FILE *to, const char *file, double seconds, FrameContents contents, const Grid meshes[2]) {
    char time[G_ASCII_DTOSTR_BUF_SIZE];
    fputs("   <Grid Name=\"frame\" GridType=\"Collection\" CollectionType=\"Spatial\">\n", to);
    fprintf(to, "    <Time Value=\"%s\"/>\n", g_ascii_dtostr(time, sizeof time, seconds));
    for (int i = 0; i < 2; i++) write_grid(to, file, contents, &meshes[i]);
    Item rows = {file, "particles/row", {STORE_INT32, 1}, contents.particles};
    write_grid(to, file, contents, &(Grid){"particles", "Polyvertex", DATA_PARTICLE_POSITION, rows.rows, rows});
    fputs("   </Grid>\n", to);
}

bool xdmf_write(const char *folder, double fps, int samples, const Catalogue *catalogue, const ShotContents *contents,
                Error *error) {
    bool any = false;
    ARRAY_EACH (frame, *contents) any |= frame->present != 0;
    if (!any) return true;
    char *path = memory_format("%s/run.xdmf", folder);
    FileDraft draft;
    bool ok = file_begin(&draft, path, error);
    free(path);
    if (!ok) return false;
    fputs("<?xml version=\"1.0\"?>\n<Xdmf Version=\"3.0\">\n <Domain>\n"
          "  <Grid Name=\"shot\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
          draft.stream);
    const Grid meshes[] = {mesh_grid(catalogue, &catalogue->garments, "cloth", "cloth/triangles", DATA_CLOTH_POSITION),
                           mesh_grid(catalogue, &catalogue->bodies, "bodies", "bodies/triangles", DATA_BODY_POSITION)};
    for (int64_t moment = 0; moment < contents->count; moment++) {
        if (!contents->items[moment].present) continue;
        char *file = folder_frame_name(moment / samples, (int)(moment % samples));
        write_moment(draft.stream, file, (double)moment / samples / fps, contents->items[moment], meshes);
        free(file);
    }
    fputs("  </Grid>\n </Domain>\n</Xdmf>\n", draft.stream);
    return file_commit(&draft, error);
}
