/* The one error type. A function that can fail returns false (or NULL) and fills its last argument. */
#pragma once

#include <stdbool.h>

/* The values are the command's exit statuses. */
typedef enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_BAD_INPUT = 2, STATUS_STOPPED = 75 } Status;

typedef struct {
    Status status;
    char message[2048];
} Error;

/* Always returns false, so that a failing function can end with `return error_set(...)`. */
bool error_set(Error *error, Status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Puts context, such as a file and line, in front of the message. Always returns false. */
bool error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
