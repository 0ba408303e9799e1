#!/bin/sh
# Double-click this file to set facespace up and open its app.
if python3 -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null; then
    exec python3 "$(dirname "$0")/start.py" app "$@"
fi
echo "facespace needs Python 3.9 or later. Install it from python.org, and double-click again."
exit 1
