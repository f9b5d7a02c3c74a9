/* The points of a skin that the faces of cloth are kept clear of: its vertices, thinned out where they crowd, and
 * points along long edges that stand out as ridges. */
#pragma once

#include "body/surface.h"

/* It lies a share of the way between two skin points. One row, for kernels. */
typedef struct {
    int32_t from, to, site;
    float share;
} SkinSample;

/* Whole batches, each of which lies close together and starts with the sample nearest to its middle. The room after the
 * count repeats the last one. */
typedef ARRAY(SkinSample) SkinSamples;

/* The faces must know their sites. */
SkinSamples skin_samples_create(SkinMesh mesh, const Face *faces);
