#!/bin/sh
# What ssh runs, as SSH_ASKPASS, to put a question to the user.
exec "$SV_GUI_ASKPASS_PYTHON" -I -S "$(dirname "$0")/askpass.py" "$1"
