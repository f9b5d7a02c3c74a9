#include "io/text.h"

#include <glib.h>
#include <math.h>

static bool starts_with(const Bytes *bytes, const char *mark) {
    return bytes->count >= (int64_t)strlen(mark) && memcmp(bytes->items, mark, strlen(mark)) == 0;
}

bool text_decode(Bytes *bytes, Error *error) {
    if (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff")) {
        gsize size = 0;
        char *converted = g_convert((const char *)bytes->items, bytes->count, "UTF-8", "UTF-16", NULL, &size, NULL);
        if (!converted) return error_set(error, STATUS_BAD_INPUT, "this is damaged UTF-16; save it as UTF-8");
        bytes->count = 0;
        bytes_append(bytes, converted, size);
        g_free(converted);
    }
    if (starts_with(bytes, "\xef\xbb\xbf")) {
        bytes->count -= 3;
        COPY(bytes->items, bytes->items + 3, bytes->count);
    }
    ARRAY_RESERVE(*bytes, bytes->count + 1);
    bytes->items[bytes->count] = 0;
    if ((int64_t)strlen((const char *)bytes->items) < bytes->count)
        return error_set(error, STATUS_BAD_INPUT, "this is not a text file: it holds zero bytes; save it as UTF-8");
    return true;
}

char *lines_next(Lines *lines) {
    char *line = lines->next;
    if (!*line) return NULL;
    char *end = line + strcspn(line, "\r\n");
    lines->next = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    lines->number++;
    *end = 0;
    return line;
}

char *text_next_word(char **rest) {
    char *word = *rest;
    while (g_ascii_isspace(*word)) word++;
    char *end = word;
    while (*end && !g_ascii_isspace(*end)) end++;
    *rest = end + (*end != 0);
    *end = 0;
    return *word ? word : NULL;
}

static const char no_break[] = "\xc2\xa0";

const char *text_skip_blanks(const char *text) {
    while (g_ascii_isspace(*text) || strncmp(text, no_break, 2) == 0) text += *text == no_break[0] ? 2 : 1;
    return text;
}

char *text_trim(char *text) {
    text += text_skip_blanks(text) - text;
    for (size_t length = strlen(text); length > 0; text[length] = 0) {
        if (g_ascii_isspace(text[length - 1]))
            length--;
        else if (length > 1 && strcmp(text + length - 2, no_break) == 0)
            length -= 2;
        else
            break;
    }
    return text;
}

bool text_same(const char *a, const char *b) { return g_ascii_strcasecmp(a, b) == 0; }

const char *text_leading_number(const char *text, double *number) {
    static const char typeset_minus[] = "\xe2\x88\x92";
    bool negative = strncmp(text, typeset_minus, 3) == 0;
    const char *start = negative ? text + 3 : text;
    char *end = NULL;
    *number = g_ascii_strtod(start, &end);
    if (end == start || !isfinite(*number) || memchr(start, 'x', (size_t)(end - start))) return NULL;
    if (negative) *number = -*number;
    return end;
}

bool text_number(const char *text, double *number) {
    const char *rest = text_leading_number(text, number);
    return rest && !*rest;
}
