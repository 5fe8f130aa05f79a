export CGO_ENABLED := "0"

# The linter's cache holds absolute paths, so each place that a checkout stands in gets its own.
# A shared cache replays another checkout's findings, and misses their nolint lines once it is gone.
export GOLANGCI_LINT_CACHE := justfile_directory() / ".cache/lint" / sha256(justfile_directory())

# The tag drops urfave/cli's Markdown renderer, which would run at every start.
build_flags := "-trimpath -tags urfave_cli_no_docs -ldflags '-s -w'"

# Show the recipes.
default:
    @just --list

# Run the tests.
test:
    go test ./...

# Run the tests with the race detector, which cannot see into the plugin's wasm.
race:
    CGO_ENABLED=1 go test -race -timeout 40m $(go list ./... | grep -v /cmd/ngarp-plugin)

# Check that the public packages' own tests cover 95% of their statements.
cover:
    go test -cover ./parse ./join ./ngbridge | awk '{ print } $1 != "ok" || $5 + 0 < 95 { bad = 1 } END { exit bad || NR != 3 }'

# Check the metrics, the alert rules and the dashboard with promtool, which must be installed.
prometheus:
    go test -count=1 ./packaging/prometheus -promtool

# Run gofmt, go vet and golangci-lint for each system, and mandoc on the manual page.
lint:
    test -z "$(gofmt -l . | tee /dev/stderr)"
    for goos in linux freebsd; do GOOS=$goos go vet ./... && GOOS=$goos golangci-lint run || exit; done
    GOOS=wasip1 GOARCH=wasm go vet ./cmd/ngarp-plugin
    mandoc -Tlint packaging/ngarp.8

# Build ngarp for this machine, into dist.
build:
    go build {{ build_flags }} -o dist/ ./cmd/ngarp

# Compile every package for every supported system.
cross:
    for target in freebsd/amd64 freebsd/arm64 freebsd/386 freebsd/arm linux/amd64 darwin/arm64 windows/amd64; do \
        GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath ./... || exit; done

# Run each fuzz target for a time. A failure prints the command that replays it.
fuzz time="10s":
    #!/bin/sh
    set -eu
    targets=$(go test ./fuzz -list '^Fuzz' | grep '^Fuzz')
    for target in $targets; do
        echo "$target"
        if log=$(go test ./fuzz -run '^$' -fuzz "^$target\$" -fuzztime {{ time }} -fuzzminimizetime 20x 2>&1); then
            printf '%s\n' "$log" | tail -n 3
        # Go 1.26 can take the end of the time for a failure, with no input (go.dev/issue/75804).
        elif [ "$(printf '%s\n' "$log" | sed -n '/^--- FAIL/,/^FAIL/{/^ /p;}')" != "    context deadline exceeded" ]; then
            printf '%s\n' "$log" "replay it with: go test ./fuzz -run '^$target\$'" >&2
            exit 1
        else
            echo "no finding; the fuzzer only tripped over its own deadline"
        fi
    done

# Run the offline benchmarks.
bench:
    go test -run '^$' -bench Scanner ./parse
    go test -run '^$' -bench . -benchtime 3x -timeout 30m ./cmd/ngarp

# Build dist/benchlive, one program to run as root on a FreeBSD machine.
bench-live arch="amd64":
    GOOS=freebsd GOARCH={{ arch }} go build {{ build_flags }} -o tools/benchlive/payload/ngarp ./cmd/ngarp
    GOOS=freebsd GOARCH={{ arch }} go build {{ build_flags }} -o dist/benchlive ./tools/benchlive

# Build the live tests, and on FreeBSD run them. They need root, and create interfaces.
live-test *flags="-test.short":
    GOOS=freebsd go build {{ build_flags }} -o dist/live/ngarp ./cmd/ngarp
    GOOS=freebsd go test -c -o dist/live/live.test ./test/live
    @if [ "$(uname)" = FreeBSD ]; then NGARP_LIVE="$PWD/dist/live/ngarp" dist/live/live.test -test.v {{ flags }}; \
    else echo 'Not run. Copy dist/live to FreeBSD, and there as root: NGARP_LIVE=$PWD/ngarp ./live.test -test.v {{ flags }}'; fi

# Build the archives, packages, wasm files and checksums, into dist.
release:
    go run ./tools/release

# Check that a release is reproducible, and that it and go install work outside the checkout.
release-check:
    sh packaging/check.sh
