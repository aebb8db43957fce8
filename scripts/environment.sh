# Sourced by the other scripts. Sets $root and defines `environment` and `networks`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The newest Python that ONNX Runtime has wheels for. `.ci/run` tests on it, and the README names it.
newest_python=3.14

find_python() {
    local supported="import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (${newest_python/./, }))"
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c "$supported" 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    echo "eigenfaces needs Python 3.11 to $newest_python; name one in PYTHON." >&2
    return 1
}

# environment FOLDER PIP_ARGUMENT...
# Installs the locked versions into a virtual environment, unless that is done, and puts it on PATH.
environment() {
    local venv=$root/$1 python stamp
    shift
    stamp=$venv/installed-$({ echo "$root $*"; cat "$root"/{pyproject.toml,requirements.lock}; } | cksum | cut -d' ' -f1)
    if [ ! -e "$stamp" ]; then
        echo "Installing into $venv ..." >&2
        python=$(find_python) || return
        [ -x "$venv/bin/pip" ] || "$python" -m venv "$venv"
        "$venv/bin/python" -m pip install --quiet --upgrade 'pip>=25.1'
        (cd "$root" && "$venv/bin/python" -m pip install --quiet --constraint requirements.lock "$@")
        touch "$stamp"
    fi
    export PATH=$venv/bin:$PATH
}

# Points EIGENFACES_NETWORKS at copies of the pretrained networks, unless it is set. Call it after
# `environment`. If they cannot be fetched, whatever does not need them still runs.
networks() {
    if [ -z "${EIGENFACES_NETWORKS:-}" ]; then
        export EIGENFACES_NETWORKS=$root/.networks
        python "$root/scripts/fetch_networks.py" "$EIGENFACES_NETWORKS" ||
            echo "Going on without the pretrained networks." >&2
    fi
}
