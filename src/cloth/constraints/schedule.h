/* How much work a garment's material needs in one step. It depends on nothing but the garment, its wearer's scale and
 * the length of the step.
 *
 * A step has a fixed number of passes, and in each the forces move the cloth on by the leapfrog rule. Cloth is too
 * stiff for that by itself, so the forces are first filtered by a Chebyshev polynomial of the stiffness, with one
 * evaluation for each degree (the leapfrog-Chebyshev method). That leaves every equilibrium and every slow motion as it
 * is, and only slows the vibrations that are too fast for a pass. */
#pragma once

#include "cloth/model/vibrations.h"

enum { MATERIAL_PASSES = 16 };

/* Forces are measured where vertices will be after this share of the time between two measurements. That damps fast
 * vibrations, and keeps the damping of the others stable. */
#define STRETCH_LOOK_AHEAD 0.4f
#define BEND_LOOK_AHEAD 0.2f

/* Where a pass is long for the mesh, tension could outdo any contact. So a triangle is elastic only while its strain
 * times the squared radians of its vibration in a pass is under this: for cotton on a 5 mm mesh, up to 2 %. */
#define MOST_TENSION 10.0f

typedef struct {
    int iterations; /* in each pass */
    /* Soft bending acts as a load, once in this many passes. 0 for stiff bending, which acts in every iteration. */
    int passes_per_bend;
    float stretch_frequency2, bend_frequency2; /* the most that an element may have, with its damping */
    int passes_per_check;                      /* of the laws of stretch, against the shape of the cloth */
    /* Stretch looks ahead by a running mean of the velocity, which keeps this share in each pass. That makes room for
     * stiffness, and hardly changes how slow vibrations are damped. It is 0 unless it spares an iteration. */
    float memory;
    bool stiffer_than_ropes;
    bool softened;        /* to fit the most iterations that are allowed */
    double centre, slope; /* the polynomial's argument is `centre` less `slope` times the squared radians in a pass */
} Schedule;

Schedule schedule_for(Vibrations stretch, Vibrations bend, double scale, double step_seconds, bool worn);

/* How many iterations ranks and tiles should take between exchanges. Each costs a ring of vertices that is repeated. */
int schedule_depth(const Schedule *schedule);

/* One iteration moves a trial offset by `momentum` times its last move, plus `gain` times the acceleration, in units of
 * the pass's length. The filtered acceleration is the last offset over its `reach`. */
typedef struct {
    float momentum, gain, reach;
} Iteration;

void schedule_iterations(const Schedule *schedule, Iteration *iterations);
