/* Lets the ranks share the work of finding out where all agents are. */
#pragma once

#include "body/nearby.h"
#include "step/world.h"

/* Collective. As nearby_prepare. */
void bystanders_prepare(const World *world, Nearby *nearby, Span time);
