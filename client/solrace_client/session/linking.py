"""What to do with a link code, on each kind of device."""

import shlex

from solrace.protocol import Rejected
from solrace_client.session.login import asks_for_a_code
from solrace_client.target import Target


def link_command(code: str, name: str, url: str) -> str:
    return f"solrace identity link {code} --name {shlex.quote(name)} --server {Target(url)}"


def ways_to_link(code: str, name: str, url: str, ssh_command: str) -> list[tuple[str, str]]:
    ways = [
        ("In a terminal", link_command(code, name, url)),
        ("In a browser", f"open {Target(url).link} and give your name and the code"),
    ]
    if ssh_command:
        ways.append(("Over SSH", f"{ssh_command} -l {shlex.quote(name)} link {code}"))
    return ways


def where_a_code_goes(refusal: Rejected, name: str, url: str) -> str:
    """An ending for the refusal's sentence, if a code would help."""
    return (
        f"; to use a code, run: {link_command('CODE', name, url)}"
        if asks_for_a_code(refusal)
        else ""
    )
