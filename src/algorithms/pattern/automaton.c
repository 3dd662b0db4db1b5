/* Glushkov's automaton has a state for each *position*, which is a name in the pattern, and one for
 * the start. Positions that the same others may follow are then merged, as in Ilie and Yu's follow
 * automaton. So `(a|b)*` has one state. */
#include "src/algorithms/pattern/automaton.h"

/* Sets of positions have a bit for each. */
struct positions {
  const spate_searcher *searcher;
  const struct pattern *pattern;
  uint32_t count;
  uint32_t classes[MOST_STATES];
  bool against[MOST_STATES];
  uint64_t followers[MOST_STATES];
};

/* With which positions a term's walks may start and end. */
struct ends {
  uint64_t first;
  uint64_t last;
  bool may_be_empty;
};

static uint32_t classes_of_term(const struct positions *positions, const struct term *term) {
  const spate_searcher *searcher = positions->searcher;
  bool is_numbered = searcher->graph->edges.numbers_kinds;
  uint32_t classes = is_numbered ? term->named : 0;
  for (uint32_t left = term->named; !is_numbered && left; left &= left - 1)
    classes |= 1U << positions->pattern->kinds[lowest_bit(left)];
  return (term->type == TERM_KIND ? classes : ~classes) &
         (is_numbered ? UINT32_MAX : searcher->query.filter.allow_mask);
}

static struct ends add_position(struct positions *positions, const struct term *term,
                                bool is_inverse) {
  const spate_searcher *searcher = positions->searcher;
  uint32_t position = positions->count++;
  positions->classes[position] = classes_of_term(positions, term);
  positions->against[position] = !searcher->sharded.undirected &&
                                 is_inverse != (searcher->direction == SPATE_DIRECTION_REVERSE);
  return (struct ends){1ULL << position, 1ULL << position};
}

static void let_follow(struct positions *positions, uint64_t earlier, uint64_t later) {
  for (; earlier; earlier &= earlier - 1)
    positions->followers[lowest_state(earlier)] |= later;
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_TERMS bounds it */
static struct ends add_term(struct positions *positions, uint32_t place, bool is_inverse) {
  const struct term *term = &positions->pattern->terms[place];
  if (term->type == TERM_KIND || term->type == TERM_OTHER_KIND)
    return add_position(positions, term, is_inverse);
  if (term->type == TERM_INVERSE)
    return add_term(positions, term->left, !is_inverse);
  if (term->type != TERM_SEQUENCE && term->type != TERM_EITHER) {
    struct ends ends = add_term(positions, term->left, is_inverse);
    if (term->type != TERM_OPTION)
      let_follow(positions, ends.last, ends.first);
    ends.may_be_empty |= term->type != TERM_PLUS;
    return ends;
  }
  struct ends one = add_term(positions, is_inverse ? term->right : term->left, is_inverse);
  struct ends other = add_term(positions, is_inverse ? term->left : term->right, is_inverse);
  if (term->type == TERM_EITHER)
    return (struct ends){one.first | other.first, one.last | other.last,
                         one.may_be_empty || other.may_be_empty};
  let_follow(positions, one.last, other.first);
  return (struct ends){one.first | (one.may_be_empty ? other.first : 0),
                       other.last | (other.may_be_empty ? one.last : 0),
                       one.may_be_empty && other.may_be_empty};
}

/* Those to one state become one. */
static struct move_run add_moves(const struct positions *positions, const uint32_t *state_of,
                                 uint64_t followers, bool against, struct automaton *automaton) {
  struct move_run run = {0, (uint16_t)automaton->move_count, (uint16_t)automaton->move_count};
  for (; followers; followers &= followers - 1) {
    uint32_t position = lowest_state(followers);
    if (positions->against[position] != against || !positions->classes[position])
      continue;
    uint32_t k = run.first;
    while (k < run.end && automaton->moves[k].to != state_of[position])
      k++;
    if (k == run.end)
      automaton->moves[run.end++] = (struct move){0, state_of[position]};
    automaton->moves[k].classes |= positions->classes[position];
    run.classes |= positions->classes[position];
  }
  automaton->move_count = run.end;
  return run;
}

void automaton_build(const spate_searcher *searcher, const struct pattern *pattern,
                     struct automaton *automaton) {
  struct positions positions = {searcher, pattern, 1};
  bool is_inverse =
      (searcher->direction == SPATE_DIRECTION_REVERSE) != searcher->query.given.inverts_pattern;
  struct ends ends = add_term(&positions, pattern->term_count - 1, is_inverse);
  positions.followers[0] = ends.first;
  ends.last |= ends.may_be_empty;

  uint32_t state_of[MOST_STATES] = {0};
  uint64_t followers[MOST_STATES] = {0};
  automaton->states = automaton->move_count = 0;
  automaton->accepting = 0;
  for (uint32_t position = 0; position < positions.count; position++) {
    uint64_t accepts = ends.last >> position & 1;
    uint32_t state = 0;
    while (state < automaton->states && (followers[state] != positions.followers[position] ||
                                         (automaton->accepting >> state & 1) != accepts))
      state++;
    state_of[position] = state;
    followers[state] = positions.followers[position];
    automaton->accepting |= accepts << state;
    automaton->states += state == automaton->states;
  }
  for (uint32_t state = 0; state < automaton->states; state++)
    for (int against = 0; against < 2; against++)
      automaton->runs[state][against] =
          add_moves(&positions, state_of, followers[state], against, automaton);
}
