#include "step/world.h"

#include <stdarg.h>
#include <stdio.h>

void world_warn(const World *world, const char *format, ...) {
    if (!world->warn) return;
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    world->warn(world->listener, warning.message);
}
