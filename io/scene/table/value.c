#include "io/scene/table/value.h"

#include "core/hash.h"
#include "io/names.h"
#include "io/text.h"
#include "scene/scene.h"

typedef struct {
    const Field *field;
    double unit;
    Value *value;
    Error *error;
} Reading;

static bool wrong_form(const Reading *reading, const Node *node, const char *wanted) {
    const char *name = reading->field->name;
    if (node->kind == NODE_TEXT && *node->text)
        return node_fail(node, reading->error, "%s: needs %s, not `%.60s`", name, wanted, node->text);
    return node_fail(node, reading->error, "%s: needs %s", name, wanted);
}

static bool is_among(const char *text, const char *const *words) {
    while (*words && !text_same(text, *words)) words++;
    return *words;
}

/* What turns a number with this unit after it into SI; 0 for a unit that does not fit. */
static double factor_of(Quantity quantity, const char *suffix, double unit) {
    bool has_length = quantity == QUANTITY_LENGTH || quantity == QUANTITY_SPEED || quantity == QUANTITY_ACCELERATION;
    if (!*suffix) return has_length ? unit : 1;
    if (quantity == QUANTITY_TIME) return is_among(suffix, WORDS("s", "sec", "seconds"));
    if (quantity == QUANTITY_ANGLE) return is_among(suffix, WORDS("°", "deg", "degrees"));
    const char *const *per_time = quantity == QUANTITY_LENGTH  ? WORDS("")
                                  : quantity == QUANTITY_SPEED ? WORDS("", "/s")
                                                               : WORDS("", "/s2", "/s^2", "/s²");
    for (Units units = UNITS_M; has_length && units <= UNITS_FT; units++) {
        size_t length = strlen(units_name(units));
        if (g_ascii_strncasecmp(suffix, units_name(units), length) == 0 && is_among(suffix + length, per_time))
            return units_in_metres(units);
    }
    return 0;
}

static bool check_range(const Reading *reading, const Node *node, double number) {
    const Field *field = reading->field;
    if (number >= field_low(field) && number <= field_high(field) && (number > 0 || !field->positive)) return true;
    char *range = field_range_words(field);
    node_fail(node, reading->error, "%s: %.60s is out of range; the range is %s", field->name, node->text, range);
    free(range);
    return false;
}

static bool push(const Reading *reading, double number) {
    reading->value->numbers[reading->value->count++] = number;
    return true;
}

static bool read_number(const Reading *reading, const Node *node) {
    const Field *field = reading->field;
    bool whole = field->type == FIELD_INTEGER || field->type == FIELD_COUNTS;
    const char *wanted = whole                                ? "a whole number"
                         : field->quantity == QUANTITY_LENGTH ? "a length: a number, alone or with m, cm, mm, in or ft"
                                                              : "a number";
    if (node->kind != NODE_TEXT) return wrong_form(reading, node, wanted);
    if (field->type == FIELD_SPAN && is_among(node->text + (*node->text == '-'), WORDS(".inf", "inf")))
        return push(reading, *node->text == '-' ? -INFINITY : INFINITY);
    double number = 0;
    const char *suffix = text_leading_number(node->text, &number);
    if (suffix && *suffix == ',' && !whole) wanted = "a number with a decimal point and no comma";
    double factor = suffix ? factor_of(field->quantity, text_skip_blanks(suffix), reading->unit) : 0;
    if (factor == 0 || (whole && number != floor(number))) return wrong_form(reading, node, wanted);
    return check_range(reading, node, number * factor) && push(reading, number * factor);
}

static bool read_numbers(const Reading *reading, const Node *node, int count, const char *form) {
    if (node_length(node) != count) return wrong_form(reading, node, form);
    for (int n = 0; n < count; n++)
        if (!read_number(reading, &node->items[n])) return false;
    return true;
}

/* Fails unless each number of the value's first half is at most its partner in the second. */
static bool check_order(const Reading *reading, const Node *node, const char *remedy) {
    int half = reading->value->count / 2;
    for (int n = 0; n < half; n++)
        if (reading->value->numbers[n] > reading->value->numbers[half + n])
            return node_fail(node, reading->error, "%s: %s", reading->field->name, remedy);
    return true;
}

static bool read_box(const Reading *reading, const Node *node) {
    static const char form[] = "two corners, as in [[0, 0, 0], [1, 2, 1]]";
    if (node_length(node) != 2) return wrong_form(reading, node, form);
    return read_numbers(reading, &node->items[0], 3, form) && read_numbers(reading, &node->items[1], 3, form) &&
           check_order(reading, node, "the first corner must be the low one in x, y and z");
}

static bool read_repeated(const Reading *reading, const Node *node, int count) {
    if (!read_number(reading, node)) return false;
    while (reading->value->count < count) push(reading, reading->value->numbers[0]);
    return true;
}

static bool read_range(const Reading *reading, const Node *node) {
    static const char form[] = "a number or {between: [a, b]}";
    if (node->kind == NODE_TEXT) return read_repeated(reading, node, 2);
    const Node *ends = node_get(node, "between");
    if (!ends || node->count != 2) return wrong_form(reading, node, form);
    return read_numbers(reading, ends, 2, form) && check_order(reading, ends, "put the smaller end first");
}

static bool read_flag(const Reading *reading, const Node *node) {
    if (node->kind == NODE_TEXT && is_among(node->text, WORDS("true", "yes", "on", "1"))) return push(reading, 1);
    if (node->kind == NODE_TEXT && is_among(node->text, WORDS("false", "no", "off", "0"))) return push(reading, 0);
    return wrong_form(reading, node, "true or false");
}

static bool read_choice(const Reading *reading, const Node *node) {
    const char *const *choices = reading->field->choices;
    for (int c = 0; node->kind == NODE_TEXT && choices[c]; c++)
        if (text_same(node->text, choices[c])) return push(reading, c);
    char *list = g_strjoinv(", ", (char **)choices), *wanted = memory_format("one of %s", list);
    wrong_form(reading, node, wanted);
    free(wanted);
    g_free(list);
    return false;
}

bool value_read(const Field *field, const Node *node, double unit, Value *value, Error *error) {
    *value = (Value){0};
    const Reading reading = {field, unit, value, error};
    switch (field->type) {
    case FIELD_FLAG:
        return read_flag(&reading, node);
    case FIELD_CHOICE:
        return read_choice(&reading, node);
    case FIELD_RANGE:
        return read_range(&reading, node);
    case FIELD_BOX:
        return read_box(&reading, node);
    case FIELD_PAIR:
    case FIELD_COUNTS:
        return read_numbers(&reading, node, 2, "two numbers, as in [2, 3]");
    case FIELD_VECTOR:
        return read_numbers(&reading, node, 3, "three numbers, as in [x, y, z]");
    case FIELD_SPAN:
        return read_numbers(&reading, node, 2, "two times, as in [from, to]") &&
               check_order(&reading, node, "it ends before it starts");
    case FIELD_SCALE:
        return node->kind == NODE_TEXT ? read_repeated(&reading, node, 3)
                                       : read_numbers(&reading, node, 3, "one number, or three as in [x, y, z]");
    default:
        return read_number(&reading, node);
    }
}

Node value_fallback(const Field *field, Node parts[3]) {
    Node node = {.kind = NODE_TEXT, .source = "the defaults", .text = field->fallback};
    if (field->type == FIELD_SECTION) return (Node){.kind = NODE_MAP, .source = node.source};
    if (field->type != FIELD_VECTOR) return node;
    parts[0] = parts[1] = parts[2] = node;
    return (Node){.kind = NODE_LIST, .source = node.source, .count = 3, .items = parts};
}

NodeList value_list(const Node *node) {
    if (node && node->kind == NODE_TEXT) return (NodeList){node, 1};
    return node_length(node) ? (NodeList){node->items, node->count} : (NodeList){0};
}

const Node *value_pick(const char *key, const Node *node, uint64_t draw) {
    draw = hash_text(draw, key);
    for (const Node *options; (options = node_get(node, "one_of"));)
        node = &options->items[(int64_t)hash_draw(&draw, 0, (double)options->count)];
    return node;
}

Value value_get(const Field *field, const Node *node, double unit, uint64_t draw) {
    Error unused;
    Value value, high;
    if (field->drawn) node = value_pick(field->name, node, draw);
    const Node *ends = field->drawn ? node_get(node, "between") : NULL;
    value_read(field, ends ? &ends->items[0] : node, unit, &value, &unused);
    if (!ends) return value;
    value_read(field, &ends->items[1], unit, &high, &unused);
    hash_between(draw, field->name, value.numbers, high.numbers, value.count, value.numbers);
    return value;
}

static void store(const Field *field, Value value, void *member) {
    if (field->type == FIELD_FLAG)
        *(bool *)member = value.numbers[0] != 0;
    else if (field->type != FIELD_INTEGER && field->type != FIELD_CHOICE)
        memcpy(member, value.numbers, field->size);
    else if (field->size == sizeof(int64_t))
        *(int64_t *)member = (int64_t)value.numbers[0];
    else
        memcpy(member, &(int32_t){(int32_t)value.numbers[0]}, sizeof(int32_t));
}

static bool is_inner_section(const Field *field) { return field->type == FIELD_SECTION && field->many == JUST_ONE; }

void section_fill_defaults(const Section *section, void *target) {
    for (int64_t f = 0; f < section->count; f++) {
        const Field *field = &section->fields[f];
        void *member = (char *)target + field->offset;
        if (field->size && field->type == FIELD_SPAN) *(Span *)member = span_always();
        if (!field->size || !field->fallback) continue;
        Node parts[3], node = value_fallback(field, parts);
        if (is_inner_section(field))
            section_fill_defaults(field->section, member);
        else
            store(field, value_get(field, &node, 1, 0), member);
    }
}

void section_fill(const Section *section, const Node *node, double unit, uint64_t draw, void *target) {
    for (int64_t f = 0; f < section->count; f++) {
        const Field *field = &section->fields[f];
        const Node *given = node_get(node, field->name);
        void *member = (char *)target + field->offset;
        if (!given) continue;
        if (is_inner_section(field)) {
            if (!field->size) section_fill_defaults(field->section, target);
            section_fill(field->section, given, unit, draw, member);
        } else if (field->size && !(field->section && given->kind == NODE_MAP)) {
            store(field, value_get(field, given, unit, draw), member);
        }
    }
}
