#include "io/xdmf.h"

#include "io/file.h"
#include "io/folder.h"

#include <glib.h>
#include <inttypes.h>

/* One dataset of a file. No name that a user chose appears in the XML. */
typedef struct {
    const char *file, *group, *name, *type;
    int bytes, columns;
    int64_t rows;
} Item;

static void write_item(FILE *to, Item item) {
    fprintf(to, "<DataItem Format=\"HDF\" NumberType=\"%s\" Precision=\"%d\" Dimensions=\"%" PRId64 "%s\">", item.type,
            item.bytes, item.rows, item.columns == 3 ? " 3" : "");
    fprintf(to, "%s:/%s/%s</DataItem>", item.file, item.group, item.name);
}

static void write_attribute(FILE *to, Item points, const char *name, const char *type, int bytes, int columns) {
    fprintf(to, "     <Attribute Name=\"%s\" Center=\"Node\" AttributeType=\"%s\">", name,
            columns == 3 ? "Vector" : "Scalar");
    write_item(to, (Item){points.file, points.group, name, type, bytes, columns, points.rows});
    fputs("</Attribute>\n", to);
}

static void begin_grid(FILE *to, Item points, const char *shape, Item cells) {
    fprintf(to, "    <Grid Name=\"%s\" GridType=\"Uniform\">\n", points.group);
    fprintf(to, "     <Topology TopologyType=\"%s\" NumberOfElements=\"%" PRId64 "\" NodesPerElement=\"%d\">", shape,
            cells.rows, cells.columns);
    write_item(to, cells);
    fputs("</Topology>\n     <Geometry GeometryType=\"XYZ\">", to);
    write_item(to, points);
    fputs("</Geometry>\n", to);
}

static void write_mesh(FILE *to, const char *file, const char *group, XdmfMesh mesh, int bytes, bool has_velocity) {
    if (!mesh.triangles) return;
    Item points = {file, group, "position", "Float", bytes, 3, mesh.vertices};
    begin_grid(to, points, "Triangle", (Item){"scene.h5", group, "triangles", "Int", 8, 3, mesh.triangles});
    if (has_velocity) write_attribute(to, points, "velocity", "Float", bytes, 3);
    fputs("    </Grid>\n", to);
}

/* ParaView needs each point listed as a cell, and cannot read a grid without any. */
static void write_particles(FILE *to, const char *file, int64_t count, int bytes) {
    if (!count) return;
    Item points = {file, "particles", "position", "Float", bytes, 3, count};
    begin_grid(to, points, "Polyvertex", (Item){file, "particles", "row", "Int", 4, 1, count});
    write_attribute(to, points, "velocity", "Float", bytes, 3);
    write_attribute(to, points, "radius", "Float", bytes, 1);
    write_attribute(to, points, "id", "Int", 8, 1);
    write_attribute(to, points, "system", "Int", 4, 1);
    write_attribute(to, points, "asleep", "UChar", 1, 1);
    fputs("    </Grid>\n", to);
}

static void write_moment(FILE *to, const XdmfShot *shot, int64_t moment) {
    char *file = folder_frame_name(moment / shot->samples, (int)(moment % shot->samples));
    char time[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(time, sizeof time, (double)moment / shot->samples / shot->fps);
    int bytes = shot->double_precision ? 8 : 4;
    fputs("   <Grid Name=\"frame\" GridType=\"Collection\" CollectionType=\"Spatial\">\n", to);
    fprintf(to, "    <Time Value=\"%s\"/>\n", time);
    write_mesh(to, file, "cloth", shot->cloth, bytes, true);
    write_mesh(to, file, "bodies", shot->bodies, bytes, false);
    write_particles(to, file, shot->particle_counts->items[moment], bytes);
    fputs("   </Grid>\n", to);
    free(file);
}

bool xdmf_write(const char *folder, const XdmfShot *shot, Error *error) {
    char *path = memory_format("%s/run.xdmf", folder);
    FileDraft draft;
    bool ok = file_begin(&draft, path, error);
    free(path);
    if (!ok) return false;
    fputs("<?xml version=\"1.0\"?>\n<Xdmf Version=\"3.0\">\n <Domain>\n"
          "  <Grid Name=\"shot\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
          draft.stream);
    for (int64_t moment = 0; moment < shot->particle_counts->count; moment++) write_moment(draft.stream, shot, moment);
    fputs("  </Grid>\n </Domain>\n</Xdmf>\n", draft.stream);
    return file_commit(&draft, error);
}
