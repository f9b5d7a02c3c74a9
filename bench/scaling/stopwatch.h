/* Measures what each rank computes between its MPI calls, by the thread's CPU clock, and has the model spend that time.
 * It also stands in for the clock of the phase timers. All of these calls are for the calling rank. */
#pragma once

#include <stdbool.h>

/* Once, before any rank starts. */
void stopwatch_open(int rank_count);

/* Only what lies between these is measured. The times are left in the working folder, and a later run there takes the
 * lesser for each stretch between two calls, which leaves out this machine's interruptions. False if its calls differ.
 */
void stopwatch_start(void);
bool stopwatch_stop(void);

/* The model's seconds, with the computation that it has yet to spend. */
double stopwatch_now(void);
/* Brings the model's clock up to date, and on to `time` if that is later. Other ranks run meanwhile. */
void stopwatch_wait_until(double time);

/* Forgets what has been computed since the model's clock read `time`. Other ranks must not have run meanwhile. */
void stopwatch_set_back(double time);

/* The calls so far at which all ranks of a communicator meet. */
long stopwatch_collectives(void);
