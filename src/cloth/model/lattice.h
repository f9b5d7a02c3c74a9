/* A garment's triangles, laid out in pairs on a narrow square lattice. There a vertex's neighbours lie at fixed
 * distances in memory, so a kernel streams through them and gathers nothing.
 *
 * The lattice is one sequence of sites. The cell at site s has the corners s, s + 1, s + LATTICE_WIDTH and one more.
 * Any mesh fits, as pieces that are cut along its edges; a vertex on a cut has a site in each piece. A regular mesh
 * takes about 1.2 sites a vertex, and an irregular one up to 3. */
#pragma once

#include "cloth/model/vibrations.h"

enum { WARP, WEFT, SHEAR, STRAINS };

enum { LATTICE_WIDTH = 8, CELL_REACH = LATTICE_WIDTH + 1 };

/* Bit 0 of a corner says right, and bit 1 says lower. */
enum { UPPER_LEFT, UPPER_RIGHT, LOWER_LEFT, LOWER_RIGHT, CELL_CORNERS };

static inline int32_t corner_site(int32_t cell_site, int corner) {
    return cell_site + (corner & 1) + (corner >> 1) * LATTICE_WIDTH;
}

static inline int diagonal_start(bool rising) { return rising ? LOWER_LEFT : UPPER_LEFT; }

/* Half 0 has the cell's upper side, and half 1 its lower. */
static inline int off_diagonal(bool rising, int half) { return 2 * half + (rising == half); }

/* The sides of a half. A site has one edge of each kind: its cell's upper side, left side and diagonal. */
enum { LEVEL, UPRIGHT, SLANT, SIDES };

/* A cell has two triangles of constant strain (Baraff and Witkin 1998), with a Poisson's ratio of zero: the one with
 * its upper side, and the one with its lower. Either may be zeroed. In each, the diagonal from left to right is the sum
 * of the level side and the upright one.
 *
 * Where the weave runs on from one to the other, the difference between their strains has only this share of its
 * stiffness, much as in a bilinear quad. An even strain is as stiff as ever, and the square of the fastest vibration
 * falls by as much. */
#define UNEVEN_SHARE 0.5f

/* Its members are all floats, so that it can be packed in batches. */
typedef struct {
    float axis[2][2]
              [2]; /* [half][warp or weft][level or upright]: the weights that make a unit vector of that thread */
    float own[2][STRAINS], shared[STRAINS]; /* moduli times areas: for each half's strain, and for the other's */
    float frequency2;                       /* see Oscillators; while the cell is flat */
    float relaxation, limit;
} CellMaterial;

typedef struct {
    float cos, sin;
} RestAngle;

/* From the angles at a triangle's sides to the moments there. Normals are a level side crossed with an upright one, as
 * those run to the right and downward. */
typedef struct {
    float stiffness[SIDES], coupling[SIDES]; /* the second is between the other two sides */
    float inverse_area2;                     /* 0 unless it resists bending */
    float frequency2, relaxation;            /* see Oscillators */
} HalfBending;

/* All floats too. */
typedef struct {
    HalfBending half[2];
    RestAngle rest[SIDES]; /* at the edges of its site, unless they are on a cut */
} CellBending;

typedef struct {
    int32_t site, side;
} SiteEdge;

/* Two triangles that share a side in the mesh, but not in the lattice. */
typedef struct {
    SiteEdge edge[2];
    int32_t slot[4]; /* the side's ends, anticlockwise around the first triangle, and the two far corners */
    RestAngle rest;
    float inverse_area2[2];
    float sign; /* -1 where the triangles' normals are on opposite faces of the cloth, else 1 */
} CutHinge;

typedef struct {
    CellMaterial material;
    CellBending bending;
    bool rising; /* the diagonal starts at the lower left */
} LatticeCell;

/* The first and the last CELL_REACH sites are empty. */
typedef struct {
    int32_t site_count, cell_count, cut_hinge_count;
    int32_t *slot_of_site, *cell_of_site; /* or NONE */
    LatticeCell *cells;
    int32_t *first_site, *sites; /* by slot: its sites, in the order in which their forces add up */
    CutHinge *cut_hinges;        /* by the site of their first edge */
    Vibrations stretch, bend;
} Lattice;
