#!/bin/sh
# Sets SV GUI up, adds it to the applications menu, and opens it.
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 1

# A file manager starts this with no terminal, and minutes of downloads should be seen.
if [ ! -t 0 ] && [ ! -t 2 ] && [ -n "$DISPLAY$WAYLAND_DISPLAY" ] && [ "$1" != --here ]; then
    for terminal in "x-terminal-emulator -e" "gnome-terminal --" "ptyxis --" "konsole -e" "xfce4-terminal -x" "xterm -e"; do
        if command -v "${terminal% *}" >/dev/null; then
            # shellcheck disable=SC2086
            exec $terminal sh "$here/setup-linux.sh" --here
        fi
    done
fi

fail() {
    echo "$1" >&2
    if [ -t 0 ]; then
        echo "Press Enter to close." >&2
        read -r _
    fi
    exit 1
}

for python in python3 python3.14 python3.13 python3.12 python3.11; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        "$python" "$here/bootstrap.py" --shortcut || fail "The set-up did not finish: see the message above."
        exit 0
    fi
done
fail "SV GUI needs Python 3.11 or later. Install it with your package manager or from python.org, and start this again."
