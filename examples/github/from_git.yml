# Comments on each pull request with the lab's verdict. docs/ci.md says how to set it up.
name: Performance
on: pull_request
permissions:
  contents: read
  pull-requests: write
env:
  MARKER: <!-- jitlab mycc -->
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      # A pull request is checked out as its merge commit, so HEAD~1 is the target branch.
      # The lab knows a clone of the compiler by its first commit, so the whole history is fetched.
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false, submodules: recursive}
      - run: pipx install "$JITLAB"
        env: {JITLAB: "${{ vars.JITLAB }}"}
      - run: |
          if [ -z "$LAB_TOKEN" ]; then
            lab subject add-git mycc . --config mycc.toml
            lab corpus add c-tests tests --files
          fi
          lab compare --subject mycc --corpus c-tests --rev "$GITHUB_SHA" --base HEAD~1 --format markdown > "$RUNNER_TEMP/comment.md"
        env:
          LAB_URL: ${{ secrets.LAB_TOKEN && vars.LAB_URL }}
          LAB_TOKEN: ${{ secrets.LAB_TOKEN }}
      - if: ${{ !cancelled() }}
        run: |
          test -s "$RUNNER_TEMP/comment.md" || printf '%s\n\nNo job could be run. The log says why.\n' "$MARKER" > "$RUNNER_TEMP/comment.md"
          cat "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
      # The marker opens every report, so the earlier comment is found and updated.
      - if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        run: |
          comments="repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments"
          own='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .url'
          url=$(gh api --paginate "$comments" --jq "$own" | tail -n 1)
          gh api --silent --method "$([ -n "$url" ] && echo PATCH || echo POST)" "${url:-$comments}" --field body=@"$RUNNER_TEMP/comment.md"
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
