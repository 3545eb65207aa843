#!/bin/sh
# Writes the .env file that docker-compose.yml reads, with random secrets. It never replaces one.
set -eu
cd "$(dirname "$0")/.."
if [ -e .env ]; then
	echo ".env exists, and is left as it is"
	exit
fi
umask 077
for name in POSTGRES_PASSWORD BOOKS_PASSWORD TEMPORAL_PASSWORD REDIS_PASSWORD; do
	password=$(openssl rand -hex 24)
	echo "$name=$password"
done > .env.new
key=$(openssl rand -base64 32)
echo "PAYLOAD_KEYS=$key" >> .env.new
mv .env.new .env
echo "Wrote .env. Keep a copy: without PAYLOAD_KEYS, open workflows can't be read."
