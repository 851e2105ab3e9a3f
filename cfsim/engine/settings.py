"""The rules as the engine holds them. Each is a field of its state, so none needs compiling."""

from cfsim.game.rules import LARGEST_PENALTY, MOST_PLAYERS, Rules, finish_penalty
from cfsim.simd.lanes import Range


def rule_numbers(rules: Rules, players: int) -> dict[str, tuple[int, Range]]:
    """The rules that are numbers, each with the range that it can take with this set."""
    count = len(rules.tiles)
    highest = rules.set
    deck_size = count - 1 if rules.opening == "set-aside" else count
    return {
        "deck_size": (deck_size, (0, count)),
        # The yard is "empty" once this many tiles have left the deck.
        "drawable": (max(deck_size - rules.yard_reserve, 0), (0, count)),
        "round_count": (rules.round_count, (1, 2 * highest + 1)),
        "opening_arms": (rules.opening_arms, (1, highest)),
        "toes": (rules.toes, (1, highest)),
        "passes_to_block": (1 if rules.round_ends == "first-pass" else players, (0, MOST_PLAYERS)),
        "double_finish": (finish_penalty(rules), (0, LARGEST_PENALTY)),
    }


def rule_flags(rules: Rules) -> dict[str, bool]:
    return {
        "draw_together": rules.opening == "draw-together",
        "set_aside": rules.opening == "set-aside",
        "highest_held": rules.opening == "highest-held",
        "next_lower": rules.opening == "next-lower",
        "until_fits": rules.draw == "until-fits",
        "drawn_tile_waits": rules.drawn_tile == "wait",
        "drawn_tile_optional": rules.drawn_tile == "optional",
        "dead_table": rules.round_ends == "dead-table",
        "going_out_pays": rules.double_finish_on != "none",
        "last_tile_pays": rules.double_finish_on == "last-tile-played",
    }
