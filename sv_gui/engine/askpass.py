"""Run by ssh for each of its questions. It passes the question to the app, and prints the answer."""

import os
import socket
import sys


def main() -> int:
    with socket.socket(socket.AF_UNIX) as app:
        app.connect(os.environ["SV_GUI_ASKPASS_SOCKET"])
        app.sendall(os.fsencode(f"{os.environ.get('SSH_ASKPASS_PROMPT', '')}\n{sys.argv[1]}\0"))
        answer = app.makefile("rb").readline()
    sys.stdout.buffer.write(answer)
    return 0 if answer else 1


if __name__ == "__main__":
    sys.exit(main())
