name: dynlint
description: Find the lines that break torch.compile, torch.export and ONNX export.
branding:
  icon: zap
  color: orange

inputs:
  paths:
    description: >-
      Files and folders to lint, separated by white space. Quote a name that has spaces. By default,
      what the commands in the settings reach, or else the working directory.
    default: ""
  args:
    description: More flags for dynlint, written like paths. No shell expands them.
    default: ""
  since:
    description: >-
      A revision, such as a pull request's base. Only findings that are new since the fork from it
      are reported. The checkout needs its history, as with fetch-depth 0.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  summary:
    description: Whether to write the findings to the job summary, true or false.
    default: "true"
  sarif-file:
    description: Where to write a SARIF report, from the working directory. By default, nowhere.
    default: ""
  python-version:
    description: The Python that runs dynlint. The job's own Python stays as it is.
    default: "3.13"

runs:
  using: composite
  # Inputs reach the scripts only as environment variables, so none can become code.
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      name: Install dynlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # In a container job, Python finds its shared library only through this variable, which
        # setup-python does not set while it leaves the job's environment alone.
        libraries="$(dirname "$(dirname "$PYTHON")")/lib"
        export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        home=$(mktemp -d "$RUNNER_TEMP/dynlint.XXXXXX")
        "$PYTHON" -I -m venv "$home"
        bin="$home/bin"
        if [[ ! -d $bin ]]; then bin="$home/Scripts"; fi
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        printf '%s\n' "dynlint=$bin/dynlint" "libraries=$libraries" >>"$GITHUB_OUTPUT"

    - id: lint
      name: Run dynlint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        DYNLINT: ${{ steps.install.outputs.dynlint }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        if [[ $INPUT_SUMMARY != true && $INPUT_SUMMARY != false ]]; then
          echo "::error::dynlint: the summary input must be true or false"
          exit 2
        fi
        scratch=$(mktemp -d "$RUNNER_TEMP/dynlint.XXXXXX")
        export LD_LIBRARY_PATH="$LIBRARIES${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

        # xargs splits words and honours quotes as a shell does, but expands nothing.
        if ! printf '%s\n' "$INPUT_ARGS" -- "$INPUT_PATHS" |
          xargs printf '%s\0' >"$scratch/words"; then
          echo "::error::dynlint: the args or paths input has an unmatched quote"
          exit 2
        fi
        words=()
        while IFS= read -r -d '' word; do words+=("$word"); done <"$scratch/words"
        since=()
        if [[ -n $INPUT_SINCE ]]; then since=("--since=$INPUT_SINCE"); fi
        # In a container job another user owns the checkout, and git would refuse to read it.
        count=${GIT_CONFIG_COUNT:-0}
        export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$GITHUB_WORKSPACE"
        export GIT_CONFIG_COUNT=$((count + 1))

        # The runs after the first are answered from the cache.
        lint() { "$DYNLINT" check --cache-dir "$scratch/cache" "$@" "${words[@]}"; }

        status=0
        lint --output-format github "${since[@]}" || status=$?
        if ((status > 1)); then exit "$status"; fi
        if [[ $INPUT_SUMMARY == true ]]; then
          lint --exit-zero --output-format markdown "${since[@]}" >>"$GITHUB_STEP_SUMMARY"
        fi
        if [[ -n $INPUT_SARIF_FILE ]]; then
          # It gets no --since, as code scanning would close every alert that it left out.
          # SARIF holds findings, not tables. --require-ready analyses all that --readiness does.
          for index in "${!words[@]}"; do
            case ${words[index]} in
              --readiness) words[index]=--require-ready ;;
              --statistics) unset 'words[index]' ;;
              --) break ;;
            esac
          done
          lint --exit-zero --output-format sarif --output-file "$INPUT_SARIF_FILE"
        fi
        exit "$status"
