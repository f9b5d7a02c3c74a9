#include "cloth/constraints/schedule.h"

#include "core/memory.h"

/* The square of the most radians through which a vibration may turn between two measurements. Leapfrog is stable up to
 * 4 / (1 + 2 x the look ahead x (1 - memory) / (1 + memory)). */
static const double PASS_BOUND = 2.05, BEND_BOUND = 2.5;
/* At twice this, cloth that is stretched over a standing body trembles a fifth more. Free cloth gets none: it would
 * settle less calmly, and spend on searches what it spared. */
static const double MOST_MEMORY = 0.2;
/* How much the iterations are damped. With much less of this or of the look ahead, cloth that is knocked hard can gain
 * energy. */
static const double STEADYING = 1.5;
/* Stretch always has room for this share of its stiffness as damping. */
static const double LEAST_STRETCH_DAMPING = 0.02;
/* Bending that acts as a load takes this share of its own squared radians from the bound of a pass. */
static const double LOAD_SHARE = 0.5;
/* Squared radians in a pass at which stretch is as stiff as one sweep over the ropes. */
static const double ROPE_STIFFNESS = 5;
/* Seconds: a pass of the default step. Edges change less in shorter ones, so they need not be watched more closely. */
static const double WATCHING_TIME = 1.0 / 1920;
static const double MOST_ITERATIONS_PER_SECOND = 250000;
enum { MOST_DEPTH = 8 };

/* Damping is a spring to the strain at the start of the step, which is on average half a step old. */
static double damped_frequency2(Vibrations vibrations, double least_damping, double step_seconds) {
    return vibrations.elastic + fmax(2 * vibrations.viscous / step_seconds, least_damping * vibrations.elastic);
}

/* Fits the polynomial to a bound on what it leaves. Returns the most squared radians that it can take. */
static double fit_polynomial(Schedule *schedule, double bound) {
    double centre = 1 + STEADYING * STEADYING / (2.0 * schedule->iterations * schedule->iterations);
    double value[2] = {1, centre}, derivative[2] = {0, 1};
    for (int degree = 2; degree <= schedule->iterations; degree++) {
        int last = (degree - 1) % 2, next = degree % 2;
        derivative[next] = 2 * (value[last] + centre * derivative[last]) - derivative[next];
        value[next] = 2 * centre * value[last] - value[next];
    }
    schedule->centre = centre;
    schedule->slope = (1 + value[schedule->iterations % 2]) / (bound * derivative[schedule->iterations % 2]);
    return (1 + centre) / schedule->slope;
}

/* How many times the bound grows with a memory, and the inverse of that. */
static double gain_with(double memory) {
    return (1 + 2 * STRETCH_LOOK_AHEAD) / (1 + 2 * STRETCH_LOOK_AHEAD * (1 - memory) / (1 + memory));
}

static double memory_for(double gain) {
    double ahead = (1 + 2 * STRETCH_LOOK_AHEAD) / gain - 1;
    return (2 * STRETCH_LOOK_AHEAD - ahead) / (2 * STRETCH_LOOK_AHEAD + ahead);
}

/* Returns what the fewest iterations that take `wanted` squared radians, or the most that are allowed, can take. */
static double choose_iterations(Schedule *schedule, double wanted, double bound, double pass_seconds, bool worn) {
    double most = ceil(MOST_ITERATIONS_PER_SECOND * pass_seconds), most_gain = worn ? gain_with(MOST_MEMORY) : 1;
    schedule->iterations = (int)clamp(sqrt(wanted / (most_gain * bound)), 1, most);
    while (most_gain * fit_polynomial(schedule, bound) < wanted && schedule->iterations < most) schedule->iterations++;
    double gain = wanted / fit_polynomial(schedule, bound);
    schedule->softened = gain > most_gain;
    gain = clamp(gain, 1, most_gain);
    schedule->memory = gain > 1 ? (float)memory_for(gain) : 0;
    return fit_polynomial(schedule, gain * bound);
}

/* Frequencies of stretch fall with the scale, and those of bending with its square. */
Schedule schedule_for(Vibrations stretch, Vibrations bend, double scale, double step_seconds, bool worn) {
    double seconds = step_seconds / MATERIAL_PASSES, per_stretch = seconds * seconds / (scale * scale),
           per_bend = per_stretch / (scale * scale);
    double stretching = per_stretch * damped_frequency2(stretch, LEAST_STRETCH_DAMPING, step_seconds),
           bending = per_bend * damped_frequency2(bend, 0, step_seconds);
    double rope_pass = fmax(seconds, WATCHING_TIME) / scale;
    Schedule schedule = {.passes_per_bend = MATERIAL_PASSES / 2,
                         .passes_per_check = (int)clamp(WATCHING_TIME / seconds + 0.01, 1, MATERIAL_PASSES),
                         .stiffer_than_ropes = rope_pass * rope_pass * stretch.elastic > ROPE_STIFFNESS};
    while (schedule.passes_per_bend && bending * schedule.passes_per_bend * schedule.passes_per_bend > BEND_BOUND)
        schedule.passes_per_bend /= 2;
    if (schedule.passes_per_bend) {
        bending = fmin(BEND_BOUND / (schedule.passes_per_bend * schedule.passes_per_bend), fmax(1.2 * bending, 0.1));
        stretching = choose_iterations(&schedule, stretching, PASS_BOUND - LOAD_SHARE * bending, seconds, worn);
    } else {
        /* Where there is too little room, bending must not crowd out the stretch that holds the triangles' shapes. */
        double room = choose_iterations(&schedule, stretching + bending, PASS_BOUND, seconds, worn);
        stretching = fmax(stretching * room / (stretching + bending), fmin(stretching, room / 2));
        bending = room - stretching;
    }
    schedule.stretch_frequency2 = (float)(stretching / per_stretch);
    schedule.bend_frequency2 = (float)(bending / per_bend);
    return schedule;
}

int schedule_depth(const Schedule *schedule) {
    int exchanges = (schedule->iterations + MOST_DEPTH - 1) / MOST_DEPTH;
    return schedule->passes_per_bend ? (schedule->iterations + exchanges - 1) / exchanges : 1;
}

void schedule_iterations(const Schedule *schedule, Iteration *iterations) {
    double before = 1, now = schedule->centre, move = schedule->slope / now, reach = move;
    iterations[0] = (Iteration){0, (float)move, (float)reach};
    for (int k = 1; k < schedule->iterations; k++) {
        double next = 2 * schedule->centre * now - before, gain = 2 * schedule->slope * now / next;
        move = before / next * move + gain;
        reach += move;
        iterations[k] = (Iteration){(float)(before / next), (float)gain, (float)reach};
        before = now;
        now = next;
    }
}
