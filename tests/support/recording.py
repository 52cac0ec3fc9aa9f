"""Playing short recorded matches, and reading their files."""

import json

from players import Between, Duel

from gamesearch import (
    match,
)
from gamesearch.arena.records import read_results


def games_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def duel(path, a=None, game=None, **options):
    options = {"games": 6, "opening": 0} | options
    return match(game or Duel(), a or Between(20), Between(), record=path, **options)


def tallied(*paths):
    return [results.standings() for results in read_results(paths, [])]


def fixtures_in(path):
    return [json.loads(line).get("fixture") for line in path.read_text("utf-8-sig").splitlines()]
