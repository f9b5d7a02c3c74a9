#include "support/scratch.h"

#include "core/memory.h"

#include <ftw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

static char *folder;
static ARRAY(char *) texts;

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void clean_up(void) {
    if (getenv("THRONG_KEEP_SCRATCH"))
        printf("kept %s\n", folder);
    else
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *kept(char *text) {
    ARRAY_PUSH(texts, text);
    return text;
}

const char *scratch_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return kept(text);
}

const char *scratch_path(const char *format, ...) {
    if (!folder) {
        folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
        if (!folder) abort();
        atexit(clean_up);
    }
    va_list arguments;
    va_start(arguments, format);
    const char *name = kept(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    return scratch_text("%s/%s", folder, name);
}

const char *scratch_write(const char *name, const char *text) {
    const char *path = scratch_path("%s", name);
    if (!g_file_set_contents(path, text, -1, NULL)) abort();
    return path;
}

const char *scratch_sheet(const char *name, int side, double size) {
    GString *obj = g_string_new("");
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            g_string_append_printf(obj, "v %.9g 0 %.9g\n", size * (column / (side - 1.0) - 0.5),
                                   size * (row / (side - 1.0) - 0.5));
    for (int v = 1; v <= side * (side - 1); v++)
        if (v % side)
            g_string_append_printf(obj, "f %d %d %d\nf %d %d %d\n", v, v + side, v + 1, v + 1, v + side, v + side + 1);
    return scratch_write(name, kept(g_string_free(obj, false)));
}

const char *scratch_read(const char *path) {
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? kept(text) : "";
}

const char *source_path(const char *name) {
    const char *root = getenv("THRONG_SOURCE");
    return scratch_text("%s/%s", root ? root : ".", name);
}
