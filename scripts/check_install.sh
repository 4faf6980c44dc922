#!/usr/bin/env bash
# Install the committed tree outside the checkout, from a git URL and as a wheel, and filter a document with each.
# Usage: scripts/check_install.sh [PYTHON]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
"${1:-python3}" -m venv env
pip=(env/bin/python -m pip --quiet)
echo '{"id": "grain", "keywords": "wheat harvest"}' > profile.json

delivers() {
  echo '{"id": "rain", "text": "Rain delays the wheat harvest"}' | env/bin/starsieve filter - --profiles profile.json > out
  grep -q '"doc_id":"rain"' out
  env/bin/python -c 'import starsieve_agents.worker.service, starsieve_agents.embedded.service'
  echo "$1: installs and runs"
}

"${pip[@]}" install --no-compile --constraint "$checkout/constraints.txt" "git+file://$checkout"
delivers "git URL"
"${pip[@]}" wheel --no-deps --wheel-dir dist "$checkout"
"${pip[@]}" install --no-deps --force-reinstall dist/starsieve-*.whl
delivers "wheel"
