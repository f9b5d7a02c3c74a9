/* Running the built `throng`, or any command, as a user would, and comparing the frames that it wrote. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t id;
    const char *log;
} Process;

typedef struct {
    int status;         /* 128 plus the signal that ended it, if one did */
    const char *output; /* standard output and error together */
} Outcome;

/* $THRONG, which ctest sets; else build/throng. */
const char *throng_program(void);

/* The words end with NULL. More than one rank goes through mpirun. */
Process process_start(int ranks, const char *const *words);
Outcome process_finish(Process process);
/* False if the process ends before the file exists. */
bool process_wait_for_file(Process process, const char *path);

#define START_THRONG(ranks, ...) process_start(ranks, (const char *[]){throng_program(), __VA_ARGS__, NULL})
#define THRONG(ranks, ...) process_finish(START_THRONG(ranks, __VA_ARGS__))
#define COMMAND(...) process_finish(process_start(1, (const char *[]){__VA_ARGS__, NULL}))

/* True if the status is this one; otherwise it prints the output. */
bool ended_with(Outcome outcome, int status);

/* Runs a scene given as YAML, whose files are in the scratch folder, and gives the new folder of its frames. A failure
 * fails the test. */
const char *run_scene(int ranks, const char *yaml);

/* True if both folders hold the same frames and sub-frames, one at least, with the same bits in every dataset. */
bool same_frames(const char *folder, const char *other);

/* A dataset of a shot's file, as doubles in a new block; NULL if there is none. `count` is in values, not rows. */
double *read_numbers(const char *folder, const char *file, const char *dataset, int64_t *count);

/* Runs the current test program again on several ranks, for one of its cases. Use it as the first line of that case:
 *     if (relaunched(3, __func__)) return;
 * and take the ranks from launched_ranks(). */
bool relaunched(int ranks, const char *test);
struct Ranks *launched_ranks(void);
