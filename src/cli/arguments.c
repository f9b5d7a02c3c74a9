#include "cli/command.h"

#include <glib.h>
#include <inttypes.h>

static bool spells(const char *name, const char *word, size_t length) {
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

static int find_option(const Command *command, const char *word, size_t length) {
    for (int i = 0; i < MOST_OPTIONS; i++)
        if (spells(command->options[i].name, word, length) || spells(command->options[i].alias, word, length)) return i;
    return -1;
}

static const char *shortest_name(const Option *option) { return option->alias ? option->alias : option->name; }

/* Moves `at` past the option's value where that is the next word. */
static bool take_option(Arguments *arguments, int count, char **words, int *at, Error *error) {
    const char *word = words[*at];
    size_t length = strcspn(word, "=");
    int index = find_option(arguments->command, word, length);
    if (index < 0) return error_set(error, STATUS_BAD_INPUT, "unknown option %s", word);
    const Option *option = &arguments->command->options[index];
    const char *value = word[length] ? word + length + 1 : NULL;
    if (!option->value && value) return error_set(error, STATUS_BAD_INPUT, "%s takes no value", option->name);
    if (option->value && !value && *at + 1 < count) value = words[++*at];
    if (option->value && (!value || !*value))
        return error_set(error, STATUS_BAD_INPUT, "%.*s must be followed by %s", (int)length, word, option->value);
    if (option->value && !option->repeatable && arguments->values[index].count)
        return error_set(error, STATUS_BAD_INPUT, "%.*s is given twice", (int)length, word);
    ARRAY_PUSH(arguments->values[index], value);
    return true;
}

static bool take_operand(Arguments *arguments, const char *word, Error *error) {
    for (int i = 0; i < MOST_OPERANDS && arguments->command->operands[i]; i++) {
        if (arguments->operands[i]) continue;
        arguments->operands[i] = word;
        return true;
    }
    return error_set(error, STATUS_BAD_INPUT, "unexpected argument \"%s\"", word);
}

static bool check_complete(const Arguments *arguments, Error *error) {
    const Command *command = arguments->command;
    for (int i = 0; i < MOST_OPERANDS; i++)
        if (command->operands[i] && !arguments->operands[i])
            return error_set(error, STATUS_BAD_INPUT, "%s is missing", command->operands[i]);
    for (int i = 0; i < MOST_OPTIONS; i++) {
        const Option *option = &command->options[i];
        if (option->required && !arguments->values[i].count)
            return error_set(error, STATUS_BAD_INPUT, "%s %s is missing", shortest_name(option), option->value);
    }
    return true;
}

bool arguments_parse(Arguments *arguments, const Command *command, int count, char **words, Error *error) {
    *arguments = (Arguments){.command = command};
    bool ok = true, options_ended = false;
    for (int at = 0; ok && at < count; at++) {
        if (options_ended || words[at][0] != '-')
            ok = take_operand(arguments, words[at], error);
        else if (strcmp(words[at], "--") == 0)
            options_ended = true;
        else
            ok = take_option(arguments, count, words, &at, error);
    }
    if (ok && check_complete(arguments, error)) return true;
    const Error cause = *error;
    char *usage = command_usage(command);
    error_set(error, STATUS_BAD_INPUT, "%s\nusage: %s", cause.message, usage);
    free(usage);
    return false;
}

void arguments_free(Arguments *arguments) {
    for (int i = 0; i < MOST_OPTIONS; i++) ARRAY_FREE(arguments->values[i]);
}

const Words *arguments_all(const Arguments *arguments, const char *option) {
    static const Words none;
    int index = find_option(arguments->command, option, strlen(option));
    return index < 0 ? &none : &arguments->values[index];
}

bool arguments_flag(const Arguments *arguments, const char *option) { return arguments_all(arguments, option)->count; }

const char *arguments_text(const Arguments *arguments, const char *option) {
    const Words *values = arguments_all(arguments, option);
    return values->count ? values->items[0] : NULL;
}

bool arguments_integer(const Arguments *arguments, const char *option, int64_t low, int64_t high, int64_t *value,
                       Error *error) {
    const char *text = arguments_text(arguments, option);
    if (!text || g_ascii_string_to_signed(text, 10, low, high, value, NULL)) return true;
    return error_set(error, STATUS_BAD_INPUT, "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                     option, low, high, text);
}

char *command_usage(const Command *command) {
    GString *usage = g_string_new("throng ");
    g_string_append(usage, command->name);
    for (int i = 0; i < MOST_OPERANDS && command->operands[i]; i++)
        g_string_append_printf(usage, " %s", command->operands[i]);
    for (int i = 0; i < MOST_OPTIONS && command->options[i].name; i++) {
        const Option *option = &command->options[i];
        g_string_append_printf(usage, " %s%s", option->required ? "" : "[", shortest_name(option));
        if (option->value) g_string_append_printf(usage, " %s", option->value);
        g_string_append_printf(usage, "%s%s", option->required ? "" : "]", option->repeatable ? "..." : "");
    }
    return g_string_free(usage, false);
}
