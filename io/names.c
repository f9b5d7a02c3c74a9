#include "io/names.h"

#include "core/hash.h"
#include "core/vec.h"
#include "io/text.h"

/* The tables hold a name's place plus one, or AMBIGUOUS. */
enum { AMBIGUOUS = -1, LONGEST_COMPARED = 64, MOST_SUGGESTED = 4 };

static guint hash_any_case(gconstpointer name) {
    uint64_t hash = 0;
    for (const char *c = name; *c; c++) hash = hash_with(hash, (unsigned char)g_ascii_tolower(*c));
    return (guint)hash;
}

static gboolean same_in_any_case(gconstpointer a, gconstpointer b) { return text_same(a, b); }

static int32_t look_up(GHashTable *table, const char *name) {
    return table ? GPOINTER_TO_INT(g_hash_table_lookup(table, name)) : 0;
}

static void insert(GHashTable *table, const char *name, int64_t entry) {
    g_hash_table_insert(table, (gpointer)name, GINT_TO_POINTER(entry));
}

bool names_add(Names *names, const char *name) {
    if (!names->exact) {
        names->exact = g_hash_table_new(hash_any_case, g_str_equal);
        names->any_case = g_hash_table_new(hash_any_case, same_in_any_case);
    }
    ARRAY_PUSH(names->list, name);
    if (look_up(names->exact, name)) return false;
    insert(names->exact, name, names->list.count);
    insert(names->any_case, name, look_up(names->any_case, name) ? AMBIGUOUS : names->list.count);
    return true;
}

int32_t names_find_exact(const Names *names, const char *name) { return look_up(names->exact, name) - 1; }

int32_t names_find(const Names *names, const char *name) {
    int32_t entry = look_up(names->exact, name);
    if (!entry) entry = look_up(names->any_case, name);
    return entry > 0 ? entry - 1 : -1;
}

void names_free(Names *names) {
    g_clear_pointer(&names->exact, g_hash_table_destroy);
    g_clear_pointer(&names->any_case, g_hash_table_destroy);
    ARRAY_FREE(names->list);
}

/* Letters to insert, drop, change or swap to turn one word into the other. */
static int edit_distance(const char *a, const char *b) {
    int rows = (int)strnlen(a, LONGEST_COMPARED), columns = (int)strnlen(b, LONGEST_COMPARED);
    int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (int i = 0; i <= rows; i++) cost[i][0] = i;
    for (int j = 0; j <= columns; j++) cost[0][j] = j;
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= columns; j++) {
            int changed = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            int best = MIN(changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            cost[i][j] = swapped ? MIN(best, cost[i - 2][j - 2] + 1) : best;
        }
    return cost[rows][columns];
}

static void append(Hint *hint, const char *text) { g_strlcat(hint->text, text, sizeof hint->text); }

static Hint list_of(const char *opening, const char *const *names, int64_t count, const char *last_joint) {
    Hint hint = {0};
    append(&hint, opening);
    for (int64_t n = 0; n < count; n++) {
        if (strlen(hint.text) + strlen(names[n]) + 32 > sizeof hint.text) {
            append(&hint, " and more");
            break;
        }
        append(&hint, n == 0 ? "`" : n < count - 1 ? ", `" : last_joint);
        append(&hint, names[n]);
        append(&hint, "`");
    }
    return hint;
}

/* The nearest names if they are a slip of the finger away, and else those that hold the word or that it holds. */
static int near_names(const Names *names, const char *unknown, const char **near) {
    int count = 0, least = 1 + (int)strnlen(unknown, LONGEST_COMPARED) / 5;
    ARRAY_EACH (name, names->list) {
        int distance = edit_distance(unknown, *name);
        if (distance < least) count = 0, least = distance;
        if (distance == least && count < MOST_SUGGESTED) near[count++] = *name;
    }
    if (count || strlen(unknown) < 3) return count;
    ARRAY_EACH (name, names->list)
        if (strcasestr(*name, unknown) || (strlen(*name) >= 3 && strcasestr(unknown, *name))) {
            if (count == MOST_SUGGESTED) return 0;
            near[count++] = *name;
        }
    return count;
}

Hint names_hint(const Names *names, const char *unknown) {
    if (!names->list.count) return (Hint){.text = "there are none"};
    const char *near[MOST_SUGGESTED];
    int count = near_names(names, unknown, near);
    if (!count)
        return list_of(names->list.count > 1 ? "known are " : "known is ", names->list.items, names->list.count,
                       " and `");
    Hint hint = list_of("did you mean ", near, count, " or `");
    append(&hint, "?");
    hint.is_near = true;
    return hint;
}
