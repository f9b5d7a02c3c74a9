/* Every agent, filed under the cell of space that it is in during a window of time. It takes under five bytes an agent,
 * and all that look for agents share it; see body/nearby.h. */
#pragma once

#include "body/agents.h"
#include "core/row_order.h"

/* The window for an interval. All that start in the same half second and last no more than a few frames have one. */
Span filing_window(const Scene *scene, Span interval);
/* Holds the agent's skin and its offset. Empty if it is off stage throughout the window. */
Box filing_bounds(const Cast *cast, int64_t agent, Span window);

Filings *filings_create(void);
void filings_destroy(Filings *filings);

/* Replaces `agents` by some that include all whose filing_bounds overlap the box. One may come more than once. */
void filing_list(const Cast *cast, Span window, Box box, Indices *agents);

/* With these, several ranks can each find the cells of some agents. Without them, the first query finds all. */
typedef uint32_t FilingCell;

/* False for the last two windows whose cells were given. */
bool filing_wants_cells(const Cast *cast, Span window);
void filing_find_cells(const Cast *cast, Span window, Rows agents, FilingCell *cells);
/* One for each agent. */
void filing_take_cells(const Cast *cast, Span window, const FilingCell *cells);
/* Frees the filings of windows that start before this one. */
void filing_drop_before(const Cast *cast, Span window);
