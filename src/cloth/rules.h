/* What the scene's `self_collision` settings mean for two garments. */
#pragma once

#include "cloth/contacts.h"

bool garments_meet(const Island *island, const IslandGarment *first, const IslandGarment *second);
ContactRule contact_rule(const Island *island, const IslandGarment *first, const IslandGarment *second);

/* Takes the thickness from those of the contacts within one garment, from `first_line` on, that `mesh_ring` excludes.
 * They still keep a fold from closing altogether. */
void exclude_neighbours(const Island *island, PairKind kind, const IslandGarment *garment, Columns *contacts,
                        int64_t first_line);

static inline int collision_runs(const SelfCollision *settings) {
    return settings->enabled && settings->mode == COLLISION_ADVANCED ? settings->collision_substeps : 1;
}

/* The weights of the four vertices of a near pair or a contact; see cloth/pair_wide.h. */
void line_weights(PairKind kind, const Columns *table, int64_t line, double weights[4]);

static inline Vec3 line_normal(const Columns *table, int64_t line) {
    return (Vec3){*columns_float(table, NEAR_NORMAL, line), *columns_float(table, NEAR_NORMAL + 1, line),
                  *columns_float(table, NEAR_NORMAL + 2, line)};
}

/* The sum of the line's four rows with those weights. */
Vec3 line_between(PairKind kind, const Columns *table, int64_t line, const Row *rows);
