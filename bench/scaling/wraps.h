/* Defines what the linker, given --wrap=NAME, calls in place of a function; real_NAME is the function itself. */
#pragma once

#define WRAPS(Result, name, ...)                                                                                       \
    Result real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                          \
    Result wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                                       \
    Result wrapped_##name(__VA_ARGS__)
