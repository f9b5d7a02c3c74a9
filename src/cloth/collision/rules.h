/* What the scene's `self_collision` settings mean for two garments. */
#pragma once

#include "cloth/collision/contacts.h"

/* The share of its search radius by which a vertex may stray before it is searched again. */
#define SLACK_SHARE 0.85f

/* Half of the search range between two vertices of this garment. */
float search_radius(const SelfCollision *settings, const IslandGarment *garment);
bool garments_meet(const IslandLayout *layout, const IslandGarment *first, const IslandGarment *second);
ContactRule contact_rule(const SelfCollision *settings, const IslandGarment *first, const IslandGarment *second);

/* Takes the thickness from those of the contacts within one garment, from `first_line` on, that `mesh_ring` excludes
 * in advanced mode, beyond those an edge apart. They still keep a fold from closing altogether. */
void exclude_neighbours(Columns *contacts, int64_t first_line, const IslandLayout *layout, PairKind kind,
                        const IslandGarment *garment);

/* The rule's distance is for the thickest part of each garment. Where thickness is painted, this gives the contacts
 * from `first_line` on that of their own points. */
void apply_painted_thickness(Columns *contacts, int64_t first_line, const IslandLayout *layout, PairKind kind);

static inline int collision_substeps(const SelfCollision *settings) {
    return settings->enabled && settings->mode == COLLISION_ADVANCED ? settings->collision_substeps : 1;
}
