/* Finds the pairs of beads that are near each other. Which pairs those are depends on the two beads alone.
 *
 * Space is cut into pencils, long in x and one cell wide in y and z, and beads are sorted along them, so that the
 * candidates for a bead are five short runs of consecutive numbers. Only pencils that hold a bead exist. */
#pragma once

#include "core/sort.h"
#include "grains/grain.h"
#include "grains/pass.h"

/* How finely beads are sorted along a pencil. */
enum { BINS_PER_CELL = 8 };

/* Beads in sorted order. The arrays have room for a batch beyond the end. */
typedef struct {
    Indices bead; /* by its offset */
    Indices x, y, z, bin;
    ARRAY(float) reach;   /* in quanta; two beads are near within the sum of theirs */
    ARRAY(Keyed) pencils; /* by z, then y: the first of each one's beads; the last is an end mark */
    int64_t origin[3];    /* the lowest bin, y and z */
} Pencils;

/* A zeroed search is ready. It keeps its memory from call to call. */
typedef struct {
    Pencils small, large; /* beads much larger than usual would make every cell too crowded */
    Indices places_taken; /* by new place: the old one */
    Indices places_given; /* by old place: the new one */
    int32_t owned_large;
    const Keyed *next, *above; /* among the small pencils: the next to be searched, and the first that it may meet */
    int32_t covered;           /* the owned beads before that one */
} Search;

typedef struct {
    const Grain *grains;
    const ParticleSystem *systems;
    int32_t count, owned;
    double quantum;
    double range;          /* in contact distances, */
    double margin;         /* and metres beyond that */
    double usual, largest; /* no usual pair, and no pair at all, is in range beyond these distances */
} SearchQuery;

/* Gives each owned bead a new place: the large ones first, and each kind in sorted order. Ghosts keep theirs. The
 * caller must move them there before it goes on. `scratch` has room for two items a bead. */
void search_sort(Search *search, const SearchQuery *query, Keyed *scratch);
void search_begin(Search *search, const SearchQuery *query, const BeadPlace *places);

/* How far a search has come, among the owned beads. */
typedef struct {
    int32_t covered; /* pairs that are yet to come have none before this one, */
    int32_t reached; /* and those just found have none from this one on */
    bool done;
} SearchProgress;

/* Appends to `pairs` those of about `least` more beads. */
SearchProgress search_next(Search *search, Simd simd, const SearchQuery *query, int32_t least, NearPairs *pairs);
void search_free(Search *search);

/* Sorted beads from `first` up to `end`. */
typedef struct {
    const Pencils *pencils;
    int32_t first, end;
} Run;

/* Runs of one set of pencils that are searched side by side, since each step along one waits for the step before. */
typedef struct {
    const Pencils *pencils;
    int count;
    int32_t first[5], end[5];
} Runs;

/* Adds the near pairs between `ones` and `others`, of which the first may be `ones` again. The bins of `others` are
 * offset by `shift` from those of `ones`, and near beads are at most `bins` apart. */
SIMD_DECLARE(void, search_runs, Run ones, Runs *others, int32_t shift, int32_t bins, NearPairs *pairs);
