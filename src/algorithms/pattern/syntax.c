/* A parser by recursive descent, of this grammar:
 *
 *   either    sequence ('|' sequence)*
 *   sequence  element ('/' element)*
 *   element   '^'? (name | '!' others | '(' either ')') ('*' | '+' | '?')?
 *   others    '^'? name | '(' ('^'? name ('|' '^'? name)*)? ')' */
#include "src/algorithms/pattern/syntax.h"

#include <ctype.h>

enum { MOST_BRACKETS = 64, MOST_NAME_BYTES = 4096, SHOWN_BYTES = 40 };

struct parser {
  const spate_graph *graph;
  const char *text;
  const char *at;
  struct pattern *pattern;
  uint32_t names;
  uint32_t brackets; /* that are open */
};

static bool continues_character(char c) {
  return (c & 0xc0) == 0x80;
}

/* Puts the parser's place before the latest message. */
static spate_status fail_here(const struct parser *parser) {
  uint64_t character = 1;
  for (const char *c = parser->text; c < parser->at; c++)
    character += !continues_character(*c);
  const char *start = parser->at - min_u64((uint64_t)(parser->at - parser->text), SHOWN_BYTES);
  const char *end = parser->at + strnlen(parser->at, SHOWN_BYTES);
  while (start > parser->text && continues_character(*start))
    start--;
  while (continues_character(*end))
    end++;
  return FAIL(SPATE_ERROR_INPUT, "the pattern, at character %ju (%s%.*s[here]%.*s%s): %s",
              (uintmax_t)character, start > parser->text ? "..." : "", (int)(parser->at - start),
              start, (int)(end - parser->at), parser->at, *end ? "..." : "", spate_error_message());
}

#define FAIL_HERE(parser, ...) (error_set(__VA_ARGS__), fail_here(parser))

static char peek(struct parser *parser) {
  while (isspace((unsigned char)*parser->at))
    parser->at++;
  return *parser->at;
}

static bool takes(struct parser *parser, char mark) {
  bool is_next = peek(parser) == mark;
  parser->at += is_next;
  return is_next;
}

static uint32_t latest_term(const struct parser *parser) {
  return parser->pattern->term_count - 1;
}

static spate_status add_term(struct parser *parser, struct term term) {
  struct pattern *pattern = parser->pattern;
  parser->names += term.type == TERM_KIND || term.type == TERM_OTHER_KIND;
  if (parser->names > MOST_PATTERN_NAMES)
    return FAIL_HERE(parser, "it is past the limit of %d names", MOST_PATTERN_NAMES);
  if (pattern->term_count == MOST_TERMS)
    return FAIL_HERE(parser, "it is past the limit of %d names and operators", MOST_TERMS);
  pattern->terms[pattern->term_count++] = term;
  return SPATE_OK;
}

static spate_status apply(struct parser *parser, enum term_type type) {
  return add_term(parser, (struct term){type, latest_term(parser)});
}

static spate_status join(struct parser *parser, enum term_type type, uint32_t left) {
  return add_term(parser, (struct term){type, left, latest_term(parser)});
}

/* The end of the text counts too. */
static bool ends_name(char c) {
  return strchr("/|*+?^!() \t\n\v\f\r", c) != NULL;
}

/* A bare name comes without its escapes. One in angle brackets comes as it stands, with them, and
 * ends at the first '>' that could end it. */
static spate_status read_name(struct parser *parser, char buffer[MOST_NAME_BYTES],
                              struct text *name) {
  bool is_bracketed = peek(parser) == '<';
  const char *at = parser->at;
  *name = (struct text){buffer};
  for (; is_bracketed ? *at && !(*at == '>' && ends_name(at[1])) : !ends_name(*at); at++) {
    if (name->length + 3 > MOST_NAME_BYTES)
      return FAIL_HERE(parser, "the name is past the limit of %d bytes", MOST_NAME_BYTES - 2);
    at += !is_bracketed && at[0] == '\\' && at[1];
    buffer[name->length++] = *at;
  }
  if (is_bracketed && !*at)
    return FAIL_HERE(parser, "this '<' has no '>'");
  if (is_bracketed)
    buffer[name->length++] = *at++;
  if (at == parser->at && *at == '/')
    return FAIL_HERE(parser, "expected a name; one that has a '/' goes in brackets, as <a/b>");
  if (at == parser->at)
    return FAIL_HERE(parser, "expected a name%s", *at ? "" : ", but the pattern ends");
  parser->at = at;
  return SPATE_OK;
}

/* A graph from N-Triples keeps the brackets in its names. */
static spate_status find_kind(const spate_graph *graph, struct text name, bool is_bracketed,
                              uint32_t *kind) {
  struct text other = {0};
  if (is_bracketed) {
    other = name;
    name = (struct text){name.start + 1, name.length - 2};
  } else if (text_equals(name, whole_text("a"))) {
    other = whole_text("<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>");
  }
  bool is_other = other.start && !graph_has_kind(graph, name) && graph_has_kind(graph, other);
  return graph_find_kind(graph, is_other ? other : name, kind);
}

/* With the kinds E and E+, nobody can tell what `E+` is meant for. */
static spate_status refuse_longer_kind(const struct parser *before, const char *end) {
  enum { LONGEST = 256 };
  for (struct text longer = {before->at, (size_t)(end - before->at)};
       longer.start[longer.length] && longer.length++ < LONGEST;)
    if (ends_name(longer.start[longer.length]) && graph_has_kind(before->graph, longer))
      return FAIL_HERE(before,
                       "'%.*s' is the name of a kind; write <%.*s> for that, or start with <%.*s>",
                       QUOTED(longer), QUOTED(longer), (int)(end - before->at), before->at);
  return SPATE_OK;
}

static spate_status add_name(struct parser *parser, uint32_t *named) {
  struct pattern *pattern = parser->pattern;
  char buffer[MOST_NAME_BYTES];
  struct text name;
  uint32_t kind;
  peek(parser);
  struct parser before = *parser;
  TRY(read_name(parser, buffer, &name));
  if (*before.at != '<')
    TRY(refuse_longer_kind(&before, parser->at));
  buffer[name.length] = '\0';
  if (find_kind(parser->graph, name, *before.at == '<', &kind) != SPATE_OK)
    return FAIL_HERE(&before, "%s%s", spate_error_message(),
                     strpbrk(buffer, ":*{")
                         ? "; a pattern has no prefixes, wildcards or counts, and an IRI goes in <>"
                         : "");
  uint32_t place = 0;
  while (place < pattern->kind_count && pattern->kinds[place] != kind)
    place++;
  uint32_t most = MOST_NAMED_KINDS - parser->graph->edges.numbers_kinds;
  if (place == most)
    return FAIL_HERE(&before, "it is past the limit of %u different kinds", most);
  pattern->kinds[place] = kind;
  pattern->kind_count += place == pattern->kind_count;
  *named |= 1U << place;
  return SPATE_OK;
}

static spate_status close_bracket(struct parser *parser, const char *others) {
  return takes(parser, ')') ? SPATE_OK : FAIL_HERE(parser, "expected %s or ')'", others);
}

/* As in SPARQL, it goes each way for which it has a name. */
static spate_status parse_others(struct parser *parser) {
  uint32_t named[2] = {0};
  bool is_list = takes(parser, '(');
  if (!is_list || peek(parser) != ')') {
    do
      TRY(add_name(parser, &named[takes(parser, '^')]));
    while (is_list && takes(parser, '|'));
  }
  if (is_list)
    TRY(close_bracket(parser, "'|'"));
  if (named[0] || !named[1])
    TRY(add_term(parser, (struct term){TERM_OTHER_KIND, .named = named[0]}));
  if (!named[1])
    return SPATE_OK;
  uint32_t along = latest_term(parser);
  TRY(add_term(parser, (struct term){TERM_OTHER_KIND, .named = named[1]}));
  TRY(apply(parser, TERM_INVERSE));
  return named[0] ? join(parser, TERM_EITHER, along) : SPATE_OK;
}

static spate_status parse_list(struct parser *parser, enum term_type type);

/* NOLINTBEGIN(misc-no-recursion): MOST_BRACKETS bounds it */
static spate_status parse_element(struct parser *parser) {
  bool is_inverse = takes(parser, '^');
  if (takes(parser, '!')) {
    TRY(parse_others(parser));
  } else if (takes(parser, '(')) {
    if (++parser->brackets > MOST_BRACKETS)
      return FAIL_HERE(parser, "it is past the limit of %d open brackets", MOST_BRACKETS);
    TRY(parse_list(parser, TERM_EITHER));
    TRY(close_bracket(parser, "'/', '|'"));
    parser->brackets--;
  } else {
    struct term term = {TERM_KIND};
    TRY(add_name(parser, &term.named));
    TRY(add_term(parser, term));
  }
  if (takes(parser, '*'))
    TRY(apply(parser, TERM_STAR));
  else if (takes(parser, '+'))
    TRY(apply(parser, TERM_PLUS));
  else if (takes(parser, '?'))
    TRY(apply(parser, TERM_OPTION));
  return is_inverse ? apply(parser, TERM_INVERSE) : SPATE_OK;
}

static spate_status parse_list(struct parser *parser, enum term_type type) {
  bool is_either = type == TERM_EITHER;
  for (bool is_first = true; is_first || takes(parser, is_either ? '|' : '/'); is_first = false) {
    uint32_t left = latest_term(parser);
    TRY(is_either ? parse_list(parser, TERM_SEQUENCE) : parse_element(parser));
    if (!is_first)
      TRY(join(parser, type, left));
  }
  return SPATE_OK;
}
/* NOLINTEND(misc-no-recursion) */

spate_status pattern_parse(const spate_graph *graph, const char *text, struct pattern *pattern) {
  struct parser parser = {graph, text, text, pattern};
  pattern->term_count = pattern->kind_count = 0;
  TRY(parse_list(&parser, TERM_EITHER));
  if (peek(&parser) == ')')
    return FAIL_HERE(&parser, "this ')' has no '('");
  return peek(&parser) ? FAIL_HERE(&parser, "expected '/', '|' or the end") : SPATE_OK;
}
