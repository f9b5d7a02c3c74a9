#include "io/shot/reader.h"

#include <glib.h>
#include <hdf5.h>
#include <stdarg.h>

struct Reader {
    hid_t file;
    char *path, *fault;
};

Reader *reader_open(const char *path) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true); /* whole files never change, and cluster file systems may not lock */
    Reader *reader = NEW(Reader, 1);
    *reader = (Reader){H5Fopen(path, H5F_ACC_RDONLY, access), memory_format("%s", path), NULL};
    H5Pclose(access);
    if (reader->file < 0) reader_fail(reader, "it cannot be opened as an HDF5 file");
    return reader;
}

bool reader_close(Reader *reader, Error *error) {
    bool sound = reader_sound(reader);
    if (!sound) error_set(error, STATUS_BAD_INPUT, "%s is damaged or not Throng's: %s", reader->path, reader->fault);
    if (reader->file >= 0) H5Fclose(reader->file);
    g_free(reader->fault);
    free(reader->path);
    free(reader);
    return sound;
}

bool reader_sound(const Reader *reader) { return !reader->fault; }

void reader_fail(Reader *reader, const char *format, ...) {
    if (reader->fault) return;
    va_list arguments;
    va_start(arguments, format);
    reader->fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

/* A dataset that is absent has a negative id and no rows. */
typedef struct {
    hid_t id, space, type;
    int64_t rows, columns;
} Dataset;

static Dataset dataset_open(const Reader *reader, const char *name) {
    Dataset set = {.id = reader->fault ? H5I_INVALID_HID : H5Dopen2(reader->file, name, H5P_DEFAULT)};
    if (set.id < 0) return set;
    set.space = H5Dget_space(set.id);
    set.type = H5Dget_type(set.id);
    hsize_t extent[H5S_MAX_RANK] = {0, 1};
    int dimensions = H5Sget_simple_extent_dims(set.space, extent, NULL);
    set.rows = (int64_t)MIN(extent[0], INT64_MAX);
    set.columns = dimensions <= 2 ? (int64_t)extent[1] : 0;
    return set;
}

static void dataset_close(const Dataset *set) {
    if (set->id < 0) return;
    H5Tclose(set->type);
    H5Sclose(set->space);
    H5Dclose(set->id);
}

bool reader_has(Reader *reader, const char *name) {
    return !reader->fault && H5Oexists_by_name(reader->file, name, H5P_DEFAULT) > 0;
}

int64_t reader_row_count(Reader *reader, const char *name) {
    Dataset set = dataset_open(reader, name);
    dataset_close(&set);
    return set.rows;
}

size_t reader_value_size(Reader *reader, const char *name) {
    Dataset set = dataset_open(reader, name);
    size_t size = set.id < 0 ? 0 : H5Tget_size(set.type);
    dataset_close(&set);
    return size;
}

static bool dataset_read(const Dataset *set, hid_t type, int64_t first, int64_t count, void *into) {
    hsize_t start[2] = {(hsize_t)first, 0}, extent[2] = {(hsize_t)count, (hsize_t)set->columns};
    hid_t memory = H5Screate_simple(H5Sget_simple_extent_ndims(set->space), extent, NULL);
    bool read = H5Sselect_hyperslab(set->space, H5S_SELECT_SET, start, NULL, extent, NULL) >= 0 &&
                H5Dread(set->id, type, memory, set->space, H5P_DEFAULT, into) >= 0;
    H5Sclose(memory);
    return read;
}

void *reader_append(Reader *reader, const char *name, ReadType type, int columns, int64_t first, int64_t count,
                    void *rows, int64_t *held) {
    if (count == 0) return rows;
    hid_t native = (hid_t[]){H5T_NATIVE_INT32, H5T_NATIVE_INT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE}[type];
    size_t row_size = H5Tget_size(native) * (size_t)columns;
    Dataset set = dataset_open(reader, name);
    bool read = set.columns == columns && first >= 0 && count > 0 && count <= set.rows - first;
    if (read) {
        rows = memory_resize(rows, *held + count, row_size);
        read = dataset_read(&set, native, first, count, (char *)rows + (size_t)*held * row_size);
    }
    dataset_close(&set);
    if (read) *held += count;
    if (!read) reader_fail(reader, "/%s is missing, cut short or of the wrong shape", name);
    return rows;
}

int64_t *reader_column(Reader *reader, const char *name, int64_t count, int64_t absent) {
    int64_t held = 0, *column = NEW(int64_t, count);
    if (reader_has(reader, name)) column = reader_append(reader, name, READ_INT64, 1, 0, count, column, &held);
    for (; held < count; held++) column[held] = absent;
    return column;
}

/* Copies one string, of fixed or variable length, out of what HDF5 read. */
static char *text_taken(hid_t type, const char *cell) {
    if (H5Tis_variable_str(type) <= 0) return g_utf8_make_valid(cell, (gssize)strnlen(cell, H5Tget_size(type)));
    char *stored;
    memcpy(&stored, cell, sizeof stored);
    char *text = g_utf8_make_valid(stored ? stored : "", -1);
    H5free_memory(stored);
    return text;
}

Texts reader_texts(Reader *reader, const char *name) {
    Texts texts = {0};
    Dataset set = dataset_open(reader, name);
    if (set.rows > 0) {
        size_t size = H5Tget_size(set.type);
        char *cells = memory_zeroed(set.rows, size);
        if (H5Tget_class(set.type) != H5T_STRING || set.columns != 1 ||
            !dataset_read(&set, set.type, 0, set.rows, cells))
            reader_fail(reader, "/%s is not a list of names", name);
        for (int64_t row = 0; row < set.rows && !reader->fault; row++)
            ARRAY_PUSH(texts, text_taken(set.type, cells + (size_t)row * size));
        free(cells);
    }
    dataset_close(&set);
    return texts;
}

/* Negative unless the attribute holds exactly one value. */
static hid_t attribute_open(const Reader *reader, const char *name) {
    hid_t attribute = reader->fault ? H5I_INVALID_HID : H5Aopen(reader->file, name, H5P_DEFAULT);
    if (attribute < 0) return attribute;
    hid_t space = H5Aget_space(attribute);
    bool single = H5Sget_simple_extent_npoints(space) == 1;
    H5Sclose(space);
    if (!single) H5Aclose(attribute);
    return single ? attribute : H5I_INVALID_HID;
}

double reader_number(Reader *reader, const char *name, double absent) {
    hid_t attribute = attribute_open(reader, name);
    if (attribute < 0) return absent;
    double number = absent;
    if (H5Aread(attribute, H5T_NATIVE_DOUBLE, &number) < 0) reader_fail(reader, "its `%s` is not a number", name);
    H5Aclose(attribute);
    return number;
}

char *reader_text(Reader *reader, const char *name) {
    char *text = NULL;
    hid_t attribute = attribute_open(reader, name);
    if (attribute >= 0) {
        hid_t type = H5Aget_type(attribute);
        char *cell = memory_zeroed(1, H5Tget_size(type));
        if (H5Tget_class(type) == H5T_STRING && H5Aread(attribute, type, cell) >= 0) text = text_taken(type, cell);
        free(cell);
        H5Tclose(type);
        H5Aclose(attribute);
    }
    if (!text) reader_fail(reader, "it has no attribute `%s`", name);
    return text ? text : NEW(char, 1);
}
