version: 1
rules:
  - name: list-the-workspace
    effect: allow
    class: SHELL_EXEC
    tool: /usr/bin/ls
    when: >-
      args.dir == "/srv/work" && size(args.env) == 0 && args.argv.all(a, a in ["-l", "-a"])
      && [args.stdin, args.stdout, args.stderr] == ["pipe", "pipe", "pipe"]
