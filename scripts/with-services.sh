#!/bin/sh
# Runs a command with a temporary PostgreSQL, Redis and Temporal, and removes them afterwards.
set -eu

reckon="$(dirname "$0")/../bin/reckon"
[ $# -gt 0 ] || { echo "usage: $0 COMMAND [ARGUMENT...]" >&2; exit 2; }
[ -x "$reckon" ] || { echo "$reckon is missing: run make build" >&2; exit 2; }

dir=$(mktemp -d)
pid=
cleanup() {
	trap '' INT TERM HUP
	if [ -n "$pid" ]; then
		kill "$pid" 2>/dev/null || true
		wait "$pid" || true
	fi
	rm -rf "$dir"
}
trap cleanup EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

(
	# The caller's own settings could point at real data.
	for name in $(env | sed -n 's/^\(RECKON_[A-Z0-9_]*\)=.*/\1/p'); do
		unset "$name"
	done
	exec "$reckon" up --dir "$dir" --free-ports
) >"$dir/up.log" 2>&1 &
pid=$!

remaining_polls=1800
until [ -s "$dir/env" ]; do
	remaining_polls=$((remaining_polls - 1))
	if [ "$remaining_polls" -eq 0 ] || ! kill -0 "$pid" 2>/dev/null; then
		echo "reckon up did not become ready:" >&2
		cat "$dir/up.log" >&2
		exit 1
	fi
	sleep 0.1
done

for name in RECKON_DATABASE_URL RECKON_REDIS_URL RECKON_TEMPORAL_ADDRESS RECKON_TEMPORAL_UI_URL; do
	export "$name=$(sed -n "s/^$name=//p" "$dir/env")"
done

"$@"
