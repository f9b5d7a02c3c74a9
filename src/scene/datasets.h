/* How solvers hand arrays to whoever stores them, and get them back. A solver names an array by its Dataset; its name
 * in a file, its type and its coding are one row of the table in io/shot/datasets.c. */
#pragma once

#include "core/row_order.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    /* In frames, in metres and seconds. Checkpoints note these by number, so a new one goes last. */
    DATA_CLOTH_POSITION,
    DATA_CLOTH_VELOCITY,
    DATA_GARMENT_ACTIVE,
    DATA_PARTICLE_ID,
    DATA_PARTICLE_SYSTEM,
    DATA_PARTICLE_RADIUS,
    DATA_PARTICLE_ASLEEP,
    DATA_PARTICLE_POSITION,
    DATA_PARTICLE_VELOCITY,
    DATA_BODY_POSITION,
    DATA_BODY_ACTIVE,
    DATA_COLLIDER_STATE,
    DATA_COLLIDER_ACTIVE,
    DATA_COLLIDER_POSITION,
    DATA_PARTICLE_ORIENTATION,
    DATA_PARTICLE_SPIN,
    DATA_PARTICLE_COLOUR,
    FRAME_DATASET_COUNT,

    /* In checkpoints, in any order. */
    SAVED_FRAME = FRAME_DATASET_COUNT,
    SAVED_CLOTH_VERTICES,
    SAVED_CLOTH_LOADS,
    SAVED_CLOTH_BURDENS,
    SAVED_CLOTH_TIME,
    SAVED_CLOTH_MOTION,
    SAVED_CLOTH_MOTION_CUT,
    SAVED_CLOTH_RESCUES,
    SAVED_CLOTH_OVERLAPS,
    SAVED_CLOTH_PAST_OVERLAPS,
    SAVED_AIR_CELLS,
    SAVED_AIR_TIME,
    SAVED_PARTICLES,
    SAVED_FIRST_CONTACTS,
    SAVED_CONTACT_TAGS,
    SAVED_CONTACTS,
    SAVED_PASS_CONTROL,
    SAVED_WAITING,
    SAVED_BACKLOG,
    SAVED_PARTICLE_COUNTS,
    SAVED_PARTICLE_SPINS,
    SAVED_CONTACT_ROLLS,
    SAVED_DROPPED,
    SAVED_FRAME_CONTENTS,
    SAVED_FRAME_PARTICLES, /* what format 1 has in place of the contents */
    DATASET_COUNT
} Dataset;

/* In place of the number of a checkpoint's array, where there is only one of its kind. */
enum { UNNUMBERED = -1 };

/* Takes the arrays of a frame, and copies them. Its calls are collective: all ranks give the same datasets in turn. */
typedef struct FrameSink FrameSink;
struct FrameSink {
    void (*order)(FrameSink *sink, RowOrder order); /* of the arrays that follow */
    void (*put)(FrameSink *sink, Dataset dataset, const void *rows);
};

/* The same for a checkpoint, whose rows are opaque records with zeroed padding. */
typedef struct StateSink StateSink;
struct StateSink {
    void (*order)(StateSink *sink, RowOrder order);
    void (*put)(StateSink *sink, Dataset dataset, int64_t number, size_t size, const void *records);
    void (*put_value)(StateSink *sink, Dataset dataset, double value); /* the same on all ranks */
};

/* A checkpoint being read. Its calls are not collective, and give records in new blocks. An array that the checkpoint
 * lacks fails the load, unless its row in the table is `optional`: then it has no rows, and ranges of it are zeros. */
typedef struct StateSource StateSource;
struct StateSource {
    /* The bytes in a stored record, by which an older layout is told; 0 if there is no such array. */
    size_t (*record_size)(StateSource *source, Dataset dataset, int64_t number);
    int64_t (*record_count)(StateSource *source, Dataset dataset, int64_t number);
    /* The records of the ranges, end to end. */
    void *(*ranges)(StateSource *source, Dataset dataset, int64_t number, size_t size, const Rows *ranges,
                    int64_t range_count);
    /* This rank's even share of the records; shares follow each other in rank order. */
    void *(*share)(StateSource *source, Dataset dataset, int64_t number, size_t size, int64_t *count);
    /* Fills in all `count` records of a small array. An absent optional one leaves them alone. */
    void (*fill)(StateSource *source, Dataset dataset, int64_t number, size_t size, void *records, int64_t count);
    double (*value)(StateSource *source, Dataset dataset); /* 0 for an absent optional one */
};
