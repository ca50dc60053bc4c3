#!/bin/sh
# Sets SV GUI up, adds it to your Applications folder, and opens it. Finder runs this in Terminal.
exec sh "$(dirname -- "$0")/setup-linux.sh" --here
