/* A list of names that can be searched, and that says what was probably meant when a name is not in it. */
#pragma once

#include "core/memory.h"

#include <glib.h>
#include <stdbool.h>

/* Zeroed, it is empty. It borrows the texts. */
typedef struct {
    ARRAY(const char *) list;
    GHashTable *exact, *any_case;
} Names;

/* Appends the name. False if it was there already; searches then go on finding the first. */
bool names_add(Names *names, const char *name);
/* The name's place, or -1. */
int32_t names_find_exact(const Names *names, const char *name);
/* The same, but a name in another letter case is found where only one fits. */
int32_t names_find(const Names *names, const char *name);
void names_free(Names *names);

typedef struct {
    char text[1024];
    bool is_near; /* it suggests a name, and does not just list them */
} Hint;

/* "did you mean `cotton`?" where a name is near, and else "known are `a`, `b` and `c`". */
Hint names_hint(const Names *names, const char *unknown);
