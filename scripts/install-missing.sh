#!/bin/sh
# Installs PostgreSQL and Redis with the system's package manager if they are missing.
# With --tests, also the independent programs that the tests check Reckon against.
set -eu

case "$*" in
'') dependencies='postgres redis' ;;
--tests) dependencies='postgres redis kcat hledger chromium curl jq' ;;
*) echo "usage: $0 [--tests]" >&2; exit 2 ;;
esac

is_on_path() {
	for program; do
		command -v "$program" >/dev/null && return
	done
	return 1
}

# Searches the same directories as internal/embedded/daemon.
has_postgres() {
	is_on_path initdb && is_on_path pgbench && return
	for bin in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /usr/lib/postgresql*/bin /usr/libexec/postgresql* \
		/opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin /home/linuxbrew/.linuxbrew/opt/postgresql*/bin \
		/Applications/Postgres.app/Contents/Versions/*/bin /usr/local/pgsql/bin; do
		[ -x "$bin/initdb" ] && [ -x "$bin/pgbench" ] && return
	done
	return 1
}

is_installed() {
	case $1 in
	postgres) has_postgres ;;
	redis) is_on_path redis-server valkey-server ;;
	chromium) is_on_path chromium chromium-browser google-chrome || [ -d '/Applications/Google Chrome.app' ] ;;
	*) is_on_path "$1" ;;
	esac
}

find_missing() {
	missing=
	for dependency in $dependencies; do
		is_installed "$dependency" || missing="$missing $dependency"
	done
}

list_packages() {
	case $manager:$1 in
	apt-get:postgres | pacman:postgres) echo postgresql ;;
	dnf:postgres | zypper:postgres) echo postgresql-server postgresql-contrib ;;
	apk:postgres) echo postgresql postgresql-contrib ;;
	brew:postgres) echo postgresql@17 ;;
	apt-get:redis) echo redis-server ;;
	brew:chromium) echo google-chrome ;;
	*) echo "$1" ;;
	esac
}

run_as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
	run_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "$@"
}

# Debian's packages would create a cluster and start servers that Reckon doesn't use.
# These two files prevent that, and are removed after the installation.
policy_file=/usr/sbin/policy-rc.d
cluster_config_file=/etc/postgresql-common/createcluster.d/reckon.conf
temporary_files=

write_temporary_file() {
	[ ! -e "$1" ] || return 0
	temporary_files="$temporary_files $1"
	run_as_root mkdir -p "$(dirname "$1")"
	printf '%b' "$3" | run_as_root tee "$1" >/dev/null
	run_as_root chmod "$2" "$1"
}

install_with_apt() {
	trap 'for file in $temporary_files; do run_as_root rm -f "$file"; done' EXIT
	trap 'exit 1' HUP INT TERM
	write_temporary_file "$policy_file" 755 '#!/bin/sh\nexit 101\n'
	is_installed postgres || write_temporary_file "$cluster_config_file" 644 'create_main_cluster = false\n'
	redis_is_new=false
	is_installed redis || redis_is_new=true

	run_as_root apt-get update -q
	apt_install "$@"

	# Also prevent Redis from starting at boot.
	if $redis_is_new; then
		run_as_root update-rc.d redis-server disable
		if is_on_path systemctl; then run_as_root systemctl disable redis-server; fi
	fi
}

find_missing
[ -n "$missing" ] || exit 0

for manager in apt-get dnf zypper pacman apk brew ''; do
	[ -z "$manager" ] || is_on_path "$manager" && break
done
if [ -z "$manager" ]; then
	echo "No known package manager was found. Please install:$missing" >&2
	exit 1
fi

set --
for dependency in $missing; do
	# shellcheck disable=SC2046 # One dependency may map to several packages.
	set -- "$@" $(list_packages "$dependency")
done

if [ "$manager" = brew ] || [ "$(id -u)" -eq 0 ]; then
	echo "Installing with $manager: $*"
elif is_on_path sudo; then
	echo "Installing with sudo $manager: $*"
else
	echo "There is no sudo here. Please have root install with $manager: $*" >&2
	exit 1
fi

case $manager in
apt-get) install_with_apt "$@" ;;
dnf) run_as_root dnf install -y "$@" ;;
zypper) run_as_root zypper --non-interactive install "$@" ;;
pacman) run_as_root pacman -S --needed --noconfirm "$@" ;;
apk) run_as_root apk add "$@" ;;
brew) brew install "$@" ;;
esac

find_missing
if [ -n "$missing" ]; then
	echo "Still not on PATH after the install:$missing" >&2
	exit 1
fi
