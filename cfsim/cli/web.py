from typing import Annotated

from cfsim.cli.options import option, switch
from cfsim.errors import notice

_HIGHEST_PORT = 65_535


def web(
    port: Annotated[
        str | None, option("--port", "N", "The port to listen on.  [default: any free one]")
    ] = None,
    no_browser: Annotated[bool, switch("--no-browser", "Only print the address.")] = False,
    lan: Annotated[
        bool, switch("--lan", "Also let in a phone on the same network, and print a QR code.")
    ] = False,
    folder: Annotated[
        str | None,
        option(
            "--folder", "DIR", "Where games and practice are kept.  [default: your data folder]"
        ),
    ] = None,
    allow: Annotated[
        list[str] | None,
        option(
            "--allow",
            "FILE",
            "A strategy or rules file that requests may name. Repeatable.",
        ),
    ] = None,
) -> None:
    """Play, review and practise in your browser, or get advice at a real table.

    \b
    For example: cfsim web --lan
    """
    import sys
    import threading
    import webbrowser
    from contextlib import redirect_stdout

    import segno

    from cfsim.files.values import whole_number
    from cfsim.web import listening
    from cfsim.web.services import Services, data_folder

    number = whole_number(port or 0, "The port", 0, _HIGHEST_PORT)
    hosts = listening.lan_addresses() if lan else []
    with redirect_stdout(sys.stderr):  # a strategy may print as it loads
        services = Services(data_folder(folder), allow or [])
    server = listening.WebServer(services, number, hosts)
    for host in listening.LOOPBACK, *hosts:
        print(server.address(host), flush=True)
    if hosts:
        notice(f"On a phone, scan this code for {hosts[0]}. Anyone who has it can use your games.")
        segno.make(server.address(hosts[0])).terminal(compact=True)
        sys.stdout.flush()
    notice(f"Games are saved in {services.games.folder}. Press Ctrl-C to stop.")
    threading.Thread(target=services.warm_up, daemon=True).start()
    if not no_browser:  # some browsers do not return until they are closed
        address = server.one_time_address()
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
