// SPDX-License-Identifier: GPL-2.0-only
#include "loose_json.h"

#include <stdlib.h>
#include <string.h>

#include <line_reader.h>
#include <trace_fail.h>
#include <json_escape.h>

#define HINT_SYNTAX "Correct the JSON there. Comments, trailing commas and repeated keys are fine."

#define DIGITS	"0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

struct parser {
	char *at;
	const char *end;
	uint32_t line;
	struct loose_node *nodes;
	uint32_t nr_nodes, capacity;
	struct trace_error *error;
};

#define fail(parser, ...) trace_fail((parser)->error, (parser)->line, HINT_SYNTAX, __VA_ARGS__)

static bool expected(struct parser *parser, const char *what)
{
	unsigned char found = *parser->at;

	if (parser->at == parser->end)
		return fail(parser, "expected %s, but the file ends", what);
	if (found < ' ' || found > '~')
		return fail(parser, "expected %s, not the byte 0x%02x", what, found);
	return fail(parser, "expected %s, not '%c'", what, found);
}

static bool accept(struct parser *parser, const char *word)
{
	size_t length = strlen(word);

	if (*parser->at != *word || strncmp(parser->at, word, length) != 0)
		return false;
	parser->at += length;
	return true;
}

static void skip_byte(struct parser *parser)
{
	char byte = *parser->at++;

	parser->line += byte == '\n' || (byte == '\r' && *parser->at != '\n');
}

static bool skip_block_comment(struct parser *parser)
{
	uint32_t first_line = parser->line;

	while (!accept(parser, "*/")) {
		if (parser->at == parser->end)
			return trace_fail(parser->error, first_line, HINT_SYNTAX,
					  "this comment never ends");
		skip_byte(parser);
	}
	return true;
}

static bool skip_blanks(struct parser *parser)
{
	for (;;) {
		if (*parser->at && strchr(" \t\r\n\f\v", *parser->at))
			skip_byte(parser);
		else if (accept(parser, "//"))
			parser->at += strcspn(parser->at, "\r\n");
		else if (!accept(parser, "/*"))
			return true;
		else if (!skip_block_comment(parser))
			return false;
	}
}

/* Returns 0, which no string may hold, if the escape is bad. */
static uint32_t parse_escape(struct parser *parser)
{
	uint32_t code;
	size_t length;

	if (accept(parser, "\\'"))
		return '\'';
	length = json_read_escape(parser->at, parser->end - parser->at, &code);
	parser->at += length;
	return !length || (is_high_surrogate(code) && accept(parser, "\\u")) ? 0 : code;
}

static bool at_string(const struct parser *parser)
{
	return *parser->at == '"' || *parser->at == '\'';
}

static bool parse_string(struct parser *parser, const char **string)
{
	char quote = *parser->at++;
	char *out = parser->at;

	*string = out;
	while (*parser->at != quote) {
		uint32_t code;

		if (!*parser->at || *parser->at == '\n' || *parser->at == '\r')
			return fail(parser, "a string has no closing quote");
		if (*parser->at != '\\') {
			*out++ = *parser->at++;
			continue;
		}
		code = parse_escape(parser);
		if (!code)
			return fail(parser, "a string has a bad escape sequence");
		out = put_utf8(out, code);
	}
	parser->at++;
	*out = '\0';
	return true;
}

/* The word moves back over the blank, brace or comma before it, to make room for a NUL. */
static bool parse_unquoted_key(struct parser *parser, const char **key)
{
	size_t length = strspn(parser->at, LETTERS DIGITS "-.");
	char *start = parser->at - 1;

	if (!length || !strchr(LETTERS, *parser->at))
		return expected(parser, "a key or '}'");
	*key = memmove(start, parser->at, length);
	start[length] = '\0';
	parser->at += length;
	return true;
}

static bool parse_number(struct parser *parser, double *number)
{
	/* strtod() alone would also take hexadecimal, "inf" and "nan". */
	size_t length = strspn(parser->at, DIGITS "+-.eE");
	char *end;

	if (!length || *parser->at == 'e' || *parser->at == 'E')
		return expected(parser, "a value");
	*number = strtod(parser->at, &end);
	if (end != parser->at + length)
		return fail(parser, "'%.*s' is not a decimal number",
			    (int)strspn(parser->at, LETTERS DIGITS "+-."), parser->at);
	parser->at = end;
	return true;
}

static bool parse_scalar(struct parser *parser, struct loose_node *node)
{
	if (at_string(parser)) {
		node->type = LOOSE_STRING;
		return parse_string(parser, &node->string);
	}
	if (accept(parser, "null")) {
		node->type = LOOSE_NULL;
		return true;
	}
	node->type = LOOSE_BOOL;
	node->number = accept(parser, "true");
	if (node->number || accept(parser, "false"))
		return true;
	node->type = LOOSE_NUMBER;
	return parse_number(parser, &node->number);
}

/* The node lasts until the next one is added. */
static struct loose_node *add_node(struct parser *parser)
{
	struct loose_node *nodes = parser->nodes;

	if (parser->nr_nodes == parser->capacity) {
		parser->capacity += parser->capacity / 2 + 64;
		nodes = reallocarray(nodes, parser->capacity, sizeof(*nodes));
		if (!nodes) {
			trace_fail(parser->error, 0, HINT_MEMORY, "out of memory");
			return NULL;
		}
		parser->nodes = nodes;
	}
	nodes[parser->nr_nodes] = (struct loose_node){ .line = parser->line, .size = 1 };
	return &nodes[parser->nr_nodes++];
}

static bool parse_item(struct parser *parser, bool has_key, unsigned int depth);

static bool parse_items(struct parser *parser, bool in_object, unsigned int depth)
{
	const char *closer = in_object ? "}" : "]";

	if (depth > LOOSE_MAX_DEPTH)
		return trace_fail(parser->error, parser->line, "A workload needs six levels.",
				  "the JSON is nested more than %d deep", LOOSE_MAX_DEPTH);
	do {
		if (!skip_blanks(parser))
			return false;
		if (accept(parser, closer))
			return true;
		if (!parse_item(parser, in_object, depth) || !skip_blanks(parser))
			return false;
	} while (accept(parser, ","));
	return accept(parser, closer) || expected(parser, in_object ? "',' or '}'" : "',' or ']'");
}

static bool parse_key(struct parser *parser, const char **key)
{
	return (at_string(parser) ? parse_string(parser, key) : parse_unquoted_key(parser, key)) &&
	       skip_blanks(parser);
}

static bool parse_item(struct parser *parser, bool has_key, unsigned int depth)
{
	uint32_t index = parser->nr_nodes;
	struct loose_node *node = add_node(parser);

	if (!node)
		return false;
	if (has_key) {
		if (!parse_key(parser, &node->key))
			return false;
		if (*parser->at == ',' || *parser->at == '}')
			return true;
		if (!accept(parser, ":"))
			return expected(parser, "':' after the key");
	}
	if (!skip_blanks(parser))
		return false;

	if (accept(parser, "{"))
		node->type = LOOSE_OBJECT;
	else if (accept(parser, "["))
		node->type = LOOSE_ARRAY;
	else
		return parse_scalar(parser, node);
	if (!parse_items(parser, node->type == LOOSE_OBJECT, depth + 1))
		return false;
	parser->nodes[index].size = parser->nr_nodes - index;
	return true;
}

struct loose_node *loose_json_parse(char *text, size_t length, struct trace_error *error)
{
	struct parser parser = { .at = text, .end = text + length, .line = 1, .error = error };

	while (accept(&parser, BYTE_ORDER_MARK))
		;
	if (skip_blanks(&parser) && parse_item(&parser, false, 0) && skip_blanks(&parser) &&
	    (parser.at == parser.end || expected(&parser, "the end of the file")))
		return parser.nodes;
	free(parser.nodes);
	return NULL;
}

const struct loose_node *loose_member(const struct loose_node *object, const char *key)
{
	const struct loose_node *last = NULL;

	loose_for_each(member, object) {
		if (member->key && strcmp(member->key, key) == 0)
			last = member;
	}
	return last;
}

const char *loose_type_name(enum loose_type type)
{
	static const char *const names[] = {
		[LOOSE_BARE] = "nothing",     [LOOSE_NULL] = "null",
		[LOOSE_BOOL] = "a boolean",   [LOOSE_NUMBER] = "a number",
		[LOOSE_STRING] = "a string",  [LOOSE_ARRAY] = "a list",
		[LOOSE_OBJECT] = "an object",
	};

	return names[type];
}
