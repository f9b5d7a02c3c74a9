/* A temporary folder for a test program. It and all the paths below go when the program ends. */
#pragma once

/* A path in the folder; nothing is made. */
const char *scratch_path(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Writes a file and gives its path. */
const char *scratch_write(const char *name, const char *text);
/* Writes a flat square OBJ of `side` x `side` vertices, `size` wide, centred in the xz plane. */
const char *scratch_sheet(const char *name, int side, double size);
/* Formats a text that lasts as long as the paths. */
const char *scratch_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A file's content, as such a text; empty if there is no such file. */
const char *scratch_read(const char *path);
/* A path in the source tree. */
const char *source_path(const char *name);
