#!/usr/bin/env bash
# Install the committed tree outside the checkout, from a git URL and as a wheel. It must filter, and both must be alike.
# Usage: scripts/check_install.sh [PYTHON [TESTS...]]
# The tests run against what is installed, with the packages in $TEST_TOOLS. $CONSTRAINTS replaces constraints.txt.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
constraints=${CONSTRAINTS:-$checkout/constraints.txt}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
"${1:-python3}" -m venv env
pip=(env/bin/python -m pip --quiet)
echo '{"id": "grain", "keywords": "wheat harvest"}' > profile.json

contents() {
  find env/lib/*/site-packages/starsieve{,_agents} -name __pycache__ -prune -o -type f -print | sort | xargs sha256sum
}

"${pip[@]}" install --no-compile --constraint "$constraints" "git+file://$checkout"
echo '{"id": "rain", "text": "Rain delays the wheat harvest"}' | env/bin/starsieve filter - --profiles profile.json > out
grep -q '"doc_id":"rain"' out
env/bin/python -c 'import starsieve_agents.worker.service, starsieve_agents.embedded.service'
contents > from-git
"${pip[@]}" wheel --no-deps --wheel-dir dist "$checkout"
"${pip[@]}" install --no-deps --force-reinstall dist/starsieve-*.whl
contents | diff from-git -
echo "It installs and runs, from a git URL and as a wheel."

if (($# > 1)); then
  "${pip[@]}" install --no-compile --constraint "$constraints" $TEST_TOOLS
  cd "$checkout"
  "$scratch/env/bin/python" -m pytest --quiet -p no:cacheprovider --basetemp "$scratch/tests" "${@:2}"
fi
