"""TAG's player classes: each one's keys and defaults, and the parameters that they become."""

import math
from dataclasses import dataclass, field
from typing import Any

from sushisweep.agents.parameters import UNTRIED_FIRST

BASIC_MCTS = "players.basicMCTS.BasicMCTSParams"
FULL_MCTS = "players.mcts.MCTSParams"
RHEA = "players.rhea.RHEAParams"
RANDOM_PLAYER = "players.simple.RandomPlayer"
FIRST_ACTION = "players.simple.FirstActionPlayer"
FILE_KEY = "heuristic-file"  # in our exports; no keyword can have this name
WITHOUT_KEY = "heuristic-without"  # beside it, the functions that the agent leaves out
TAGS_OWN_KEYS = (
    "class",
    "args",
    "K",
    "rolloutLength",
    "maxTreeDepth",
    "heuristic",
    "budgetType",
    "budget",
    "breakMS",
    "epsilon",
    "randomSeed",
    "resetSeedEachGame",
    "python",
)
HEURISTICS = {
    "default": "players.heuristics.GameDefaultHeuristic",
    "score": "players.heuristics.ScoreHeuristic",
    "leader": "players.heuristics.LeaderHeuristic",
    "win_only": "players.heuristics.WinOnlyHeuristic",
    "pure_score": "players.heuristics.PureScoreHeuristic",
    "win_plus": "players.heuristics.WinPlusHeuristic",
    "ordinal": "players.heuristics.OrdinalPosition",
}


@dataclass(frozen=True)
class Key:
    parameter: str
    default: Any  # TAG's
    words: dict[str, Any] = field(default_factory=dict)  # our value for each of TAG's that we model
    is_optional: bool = False  # an export has it only where the agent changes it


@dataclass(frozen=True)
class PlayerClass:
    search: str
    keys: dict[str, Key]
    ignored: tuple[str, ...] = ()  # keys that change nothing in TAG's play of this game
    only: dict[str, tuple[Any, ...]] = field(default_factory=dict)  # keys modelled at these values


def _words(tags: str, ours: str) -> dict[str, str]:
    return dict(zip(tags.split(), ours.split(), strict=True))


CLASSES = {
    BASIC_MCTS: PlayerClass(
        "mcts",
        {
            "K": Key("k", math.sqrt(2)),
            "rolloutLength": Key("rollout_length", 10),
            "maxTreeDepth": Key("max_depth", 100),
            "heuristic": Key("evaluation", HEURISTICS["default"]),
        },
    ),
    FULL_MCTS: PlayerClass(
        "tag_mcts",
        {
            "K": Key("k", 1.0),
            "rolloutLength": Key("rollout_length", 1000),
            "maxTreeDepth": Key("max_depth", 1000),
            "heuristic": Key("evaluation", HEURISTICS["default"]),
            "information": Key(
                "information_set", "Information_Set", {"Information_Set": True, "Open_Loop": False}
            ),
            "treePolicy": Key(
                "tree_policy", "UCB", _words("UCB UCB_Tuned AlphaGo", "ucb ucb_tuned alpha_go")
            ),
            "normaliseRewards": Key("normalise_rewards", True),
            "selectionPolicy": Key(
                "final_choice", "SIMPLE", _words("SIMPLE ROBUST", "simple robust")
            ),
            "opponentTreePolicy": Key(
                "opponent_tree",
                "OneTree",
                _words("OneTree SelfOnly MultiTree", "one_tree self_only multi_tree"),
            ),
            "paranoid": Key("paranoid", False),
            "rolloutLengthPerPlayer": Key("rollout_per_player", False),
            "rolloutIncrementType": Key(
                "rollout_unit", "TICK", _words("TICK TURN ROUND", "pick turn round")
            ),
            "rolloutTermination": Key(
                "rollout_termination",
                "EXACT",
                _words(
                    "EXACT END_TURN END_ROUND END_ACTION START_ACTION",
                    "exact end_turn end_round end_action start_action",
                ),
            ),
            "FPU": Key("first_play_urgency", UNTRIED_FIRST, is_optional=True),
            "rolloutType": Key(
                "rollout_type",
                "RANDOM",
                _words("RANDOM MAST DEFAULT", "random mast random"),
                is_optional=True,
            ),
            "oppModelType": Key(
                "opponent_rollout_type",
                "DEFAULT",
                _words("DEFAULT RANDOM MAST", "same random mast"),
                is_optional=True,
            ),
            # Once something uses MAST, TAG takes None for Both.
            "MAST": Key("mast", "None", _words("Both Rollout Tree None", "both rollout tree both")),
            "MASTBoltzmann": Key("mast_temperature", 0.1),
            "MASTDefaultValue": Key("mast_default", 0.0),
            "MASTGamma": Key("mast_decay", 0.0),
        },
        ignored=(
            "useMASTAsActionHeuristic",
            "exp3Boltzmann",
            "exploreEpsilon",
            "progressiveWideningExponent",
            "omaVisits",
            "actionHeuristicRecalculation",
            "useActionHeuristicForMoveOrdering",
            "maintainMasterState",
            "discardStateAfterEachIteration",
            "MCGSStateKey",
            "MCGSExpandAfterClash",
            "rolloutClass",
            "oppModelClass",
            "rolloutPolicyParams",
            "opponentModelParams",
            "perfectInformationPolicy",
        ),
        only={
            "MASTActionKey": (None,),
            "progressiveBias": (0,),
            "progressiveWideningConstant": (0,),
            "pUCTTemperature": (10_001,),
            "initialiseVisits": (0,),
            "opponentModel": (None, {"class": RANDOM_PLAYER}),
            "actionHeuristic": (None,),
            "reuseTree": (False,),
            "numDeterminizations": (1,),
            "instantiationClass": ("players.mcts.MCTSPlayer",),
            # These two act only under the `backupPolicy` in BACKUP_KEYS.
            "backupLambda": (1,),
            "maxBackupThreshold": (1_000_000,),
            "backupPolicy": ("MonteCarlo", "Lambda", "MaxLambda", "MaxMC"),
        },
    ),
    RHEA: PlayerClass(
        "rhea",
        {
            "horizon": Key("horizon", 10),
            "discountFactor": Key("discount", 0.9),
            "populationSize": Key("population_size", 10),
            "eliteCount": Key("elite_count", 2),
            "childCount": Key("child_count", 10),
            "mutationCount": Key("mutation_count", 1),
            "selectionType": Key(
                "parent_selection", "TOURNAMENT", _words("TOURNAMENT RANK", "tournament rank")
            ),
            "tournamentSize": Key("tournament_size", 4),
            "crossoverType": Key(
                "crossover",
                "UNIFORM",
                _words("UNIFORM ONE_POINT TWO_POINT NONE", "uniform one_point two_point none"),
            ),
            "shiftLeft": Key("shift_left", False),
            "heuristic": Key("evaluation", HEURISTICS["pure_score"]),
        },
        only={"useMAST": (False,)},
    ),
}
MAST_KEYS = ("MAST", "MASTBoltzmann", "MASTDefaultValue", "MASTGamma", "MASTActionKey")
# These act only with an action heuristic, and then only outside these ranges.
ACTION_HEURISTIC_KEYS = {
    "progressiveBias": (-math.inf, 0),
    "progressiveWideningConstant": (-math.inf, math.nextafter(1, 0)),
    "pUCTTemperature": (10_000, math.inf),
    "initialiseVisits": (-math.inf, 0),
}
BACKUP_KEYS = {"backupLambda": ("Lambda", "MaxLambda"), "maxBackupThreshold": ("MaxMC",)}
# A player's own class takes no settings from the file.
BARE_PLAYERS = {
    "players.basicMCTS.BasicMCTSPlayer": BASIC_MCTS,
    "players.mcts.MCTSPlayer": FULL_MCTS,
}
_ONE_STEP = "one pick reveals no card, so one-step look-ahead finds all picks equal"
_HILL_CLIMBER = "RMHC's plan ends when an opponent is to pick, so no mutant beats the first plan"
RANDOM_IN_EFFECT = {
    "players.simple.OSLAPlayer": _ONE_STEP,
    "players.simple.OSLAHeuristic": _ONE_STEP,
    "players.rmhc.RMHCParams": _HILL_CLIMBER,
    "players.rmhc.RMHCPlayer": _HILL_CLIMBER,
}
