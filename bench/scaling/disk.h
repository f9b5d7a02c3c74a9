/* A model of a shared file system, under the real writer. The files are really written, but never synced. */
#pragma once

/* Once, before any rank writes. */
void disk_open(int rank_count);

/* The model's time at which the calling rank's writing thread is done with all that it has been given. */
double disk_busy_until(void);
