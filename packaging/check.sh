#!/bin/sh
# Checks a release from outside the checkout, as far as this machine can run it.
set -eu
checkout=$PWD
host=$(go env GOOS)-$(go env GOARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go run ./tools/release -o "$work/first" >/dev/null
go run ./tools/release -o "$work/second" >/dev/null
cmp "$work/first/SHA256SUMS" "$work/second/SHA256SUMS"
GOBIN=$work/installed go install ./cmd/ngarp
commit=$(git rev-parse HEAD)

cd "$work"
(cd first && sha256sum -c --quiet SHA256SUMS)
tar -xzf first/ngarp-*-"$host".tar.gz
for program in ngarp-*/ngarp installed/ngarp; do
	"./$program" list --from "$checkout/testdata/dumps/edge" 100.64.1.2 | grep -q 'subscriber-0001.*epair0a:100.11'
done
ngarp-*/ngarp --version | grep -q "$commit"

# The completions read the help, so a change in its layout would silence them.
completions() {
	PATH=$work/installed:$PATH bash -c '. ngarp-*/completions/ngarp.bash
		COMP_WORDS=(ngarp "$@") COMP_CWORD=$#; _ngarp; echo "${COMPREPLY[*]}"' bash "$@"
}
test "$(completions --from file iface des)" = destroy
test "$(completions list show --outp)" = --output
test "$(completions apply --max-r)" = --max-remove
test "$(completions top --by t)" = "tag trunk"
test "$(completions check --skip silent)" = "silent-tag silent-circuit"

# The package holds the links, and nothing outside /usr/local.
tar -tzPf first/ngarp-*-freebsd-amd64.pkg >listing
grep -qx /usr/local/libexec/ngarp/arp listing
grep -qx /usr/local/etc/newsyslog.conf.d/ngarp.conf listing
for service in ngarp_apply ngarp_watch; do
	tar -tvzPf first/ngarp-*-freebsd-amd64.pkg | grep -q "^-rwxr-xr-x.* /usr/local/etc/rc.d/$service\$"
done
if grep -v -e '^/usr/local/' -e '^+' listing || grep 'bin/\(arp\|ndp\)$' listing; then exit 1; fi
echo "the release is reproducible, and runs"
