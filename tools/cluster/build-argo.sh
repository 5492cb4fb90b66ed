#!/usr/bin/env bash
# Builds Argo Workflows from its Go module, as a test fixture: no image registry is needed.
# Leaves the two programs in $CACHE/bin and the manifests in $CACHE/argo/manifests.
set -euo pipefail
source "$(dirname "$0")/../common.sh"

module=github.com/argoproj/argo-workflows/v4
version=v4.0.5
folder=$CACHE/argo

[ "$(cat "$folder/.version" 2>/dev/null)" != "$version" ] || exit 0
PATH=$PATH:$CACHE/conda/compilers-go/bin
have go || die "Go is needed to build Argo Workflows"
echo "building Argo Workflows $version; this happens once" >&2

rm -rf "$folder"
(cd / && go mod download "$module@$version")
cp -r --no-preserve=mode "$(go env GOMODCACHE)/$module@$version" "$folder"
cd "$folder"
# Module archives drop symbolic links, which this file is upstream.
cp workflow/executor/osspecific/signal_{darwin,linux}.go

# Unoptimised code compiles faster, and a fixture's speed does not matter.
CGO_ENABLED=0 go build -gcflags 'all=-N -l -dwarf=false' -o "$CACHE/bin/" \
  -ldflags "-s -w -X $module.version=$version -X $module.gitTag=$version -X $module.gitTreeState=clean" \
  ./cmd/workflow-controller ./cmd/argoexec
echo "$version" >.version
