"""Small programs that play, for the tests."""

import json
import sys
import textwrap
from pathlib import Path

_SCRIPT = """\
import json, os, random, subprocess, sys, time
with open("starts.log", "a") as log:
    print(os.getpid(), file=log)
for number, line in enumerate(sys.stdin):
    request = json.loads(line)
    answer = {{"id": request["id"], "action": "play", **request["legal"][0]}}
{body}
    print(json.dumps(answer), flush=True)
"""
AT_RANDOM = 'answer |= random.choice(request["legal"])'
KEEPS_AT_RANDOM = f"""
{AT_RANDOM}
if request["can_keep"] and random.random() < 0.5:
    answer = {{"action": "keep"}}
"""


def bot(body="", folder="bot", settings=""):
    """Write a program that plays as `greedy` does, unless `body` changes its `answer`."""
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "play.py").write_text(_SCRIPT.format(body=textwrap.indent(body, "    ")))
    return program([sys.executable, "-S", "play.py"], f"{folder}/bot.toml", settings)


def program(command, path="bot.toml", settings=""):
    Path(path).write_text(f"command = {json.dumps(command)}\n{settings}")
    return path


def started(folder="bot"):
    """The ids of the processes that have run the bot."""
    log = Path(folder, "starts.log")
    return list(map(int, log.read_text().split())) if log.exists() else []
