#include "cloth/constraints/strength.h"

#include "cloth/constraints/pin_speed.h"
#include "cloth/constraints/schedule.h"
#include "core/trig.h"

/* The share of their length by which ropes may be drawn out in a pass, and still hold. */
static const double ROPE_DRAW = 0.1;
/* Over the tension that the mean load gives. Pressure needs more, since it grows with the area as edges give. */
static const double AIR_MARGIN = 1.6, PRESSURE_MARGIN = 5.4;
/* Of a garment's width. Tethers take the load off pins that hold less than this. */
static const double LEAST_HELD = 0.25;

double bearable_tension(const ClothModel *model, double scale, double pass_seconds) {
    double per_pass2 = scale * scale / (pass_seconds * pass_seconds), elastic = INFINITY;
    double most_strain = MOST_TENSION * per_pass2 / (model->lattice.stretch.elastic + 1);
    ARRAY_EACH (material, model->garment->materials) {
        double stretch = fmin(material->stretch.warp, material->stretch.weft);
        elastic = fmin(elastic, stretch * fmin(material->stretch_limit, most_strain));
    }
    return elastic + ROPE_DRAW * model->whole_mass / model->topology->slot_count * per_pass2;
}

/* Laplace's law, for a ball of the same area. */
double tension_per_pressure(const ClothModel *model, double scale) {
    return PRESSURE_MARGIN * scale * sqrt(model->whole_area / (4 * PI)) / 2;
}

static double fastest_flow(const ClothModel *model, const AirSettings *air, Span frame) {
    double fastest = pins_speed_in(model, air_settings_wind(air, frame.to), frame);
    ARRAY_EACH (jet, air->jets)
        if (span_holds(jet->active, frame.to)) fastest = fmax(fastest, vec_length(jet->velocity));
    return fastest + air->turbulence;
}

/* As if the air met all of it squarely. A flag takes less, but needs as much for its whipping. */
double tension_from_air(const ClothModel *model, const AirSettings *air, Span frame) {
    if (!model->pinned.count) return 0;
    double speed = fastest_flow(model, air, frame), drag = 0;
    ARRAY_EACH (material, model->garment->materials) drag = fmax(drag, material->drag);
    double force = 0.5 * air->density * speed * speed * PRESSURE_DRAG * drag * model->whole_area;
    double width = sqrt(model->whole_area);
    return AIR_MARGIN * force / clamp((double)model->pinned.count * model->spacing, LEAST_HELD * width, 4 * width);
}
