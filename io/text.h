/* What all readers of text files share: decoding, lines, words and numbers. Nothing here depends on the locale. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

/* Turns a file's bytes into a C string in place: UTF-16 becomes UTF-8 and a byte order mark is dropped. */
bool text_decode(Bytes *bytes, Error *error);

/* Cuts a text into lines in place. Lines end in LF, CRLF or CR. */
typedef struct {
    char *next;
    int64_t number; /* of the line last returned, from 1 */
} Lines;

/* NULL after the last line. */
char *lines_next(Lines *lines);

/* Cuts the next blank-separated word off `*rest`; NULL when none is left. */
char *text_next_word(char **rest);

/* No-break spaces count as blanks in these two. Trimming works in place, on both ends. */
const char *text_skip_blanks(const char *text);
char *text_trim(char *text);

/* Equal but for the case of ASCII letters. */
bool text_same(const char *a, const char *b);

/* Reads a finite decimal number from the start of the text. Returns what follows it, or NULL. */
const char *text_leading_number(const char *text, double *number);
/* The same for a text that holds nothing else. */
bool text_number(const char *text, double *number);
