/* The bodies that cloth, particles or air may meet. */
#pragma once

#include "step/world.h"

/* Collective. Has the agents filed for an interval of time (body/filing.h), with each rank bounding a share of them. */
void bystanders_prepare(const World *world, Span time);
