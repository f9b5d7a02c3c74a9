/* Measures what each rank computes between its MPI calls, and has the model spend that time.
 *
 * The ranks take turns on a machine whose speed varies, and all wait for the slowest; so one slow moment anywhere would
 * count against the whole cluster. A run is the same every time, so each stretch of computation is instead given the
 * least time that it has taken in this run and in those before. */
#pragma once

/* Once, before any rank starts. Takes the times of earlier runs from the file, if there is one. */
void stopwatch_open(const char *path, int rank_count);
/* Once, after all have stopped. */
void stopwatch_save(const char *path);

/* For the calling rank. Nothing is measured before the start, or after the stop. */
void stopwatch_start(void);
void stopwatch_stop(void);
/* Brings the model's clock up to date. */
void stopwatch_settle(void);
