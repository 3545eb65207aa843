#!/bin/sh
# Runs a command, and fails if it changed, added or removed a source file.
set -eu
cd "$(dirname "$0")/.."

compute_checksums() {
	find . \( -name '.?*' -o -path ./bin -o -path ./dist \) -prune -o -type f -exec cksum {} + | sort
}

before=$(compute_checksums)
"$@"
changed=$(printf '%s\n%s\n' "$before" "$(compute_checksums)" | sort | uniq -u | cut -d ' ' -f 3- | sort -u)
if [ -n "$changed" ]; then
	printf 'These files were out of date and have been rewritten; commit them:\n%s\n' "$changed" >&2
	exit 1
fi
