#!/usr/bin/env bash
# Installs into .tools/ the servers that tests/channels/test_real_servers.py runs. It needs micromamba and npm.
set -euo pipefail
cd "$(dirname "$0")/.."

for tool in micromamba npm; do
  command -v "$tool" >/dev/null || { echo "$0: $tool is not installed." >&2; exit 1; }
done
if [ ! -x .tools/ntfy/bin/ntfy ]; then
  micromamba create --quiet --yes --prefix "$PWD/.tools/ntfy" --override-channels --channel conda-forge ntfy=2.21.0
fi
if [ ! -d .tools/telegram-test-api/node_modules/telegram-test-api ]; then
  npm install --silent --ignore-scripts --no-audit --no-fund --prefix .tools/telegram-test-api telegram-test-api@4.2.1
fi
