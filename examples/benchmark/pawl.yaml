# pawl improving a benchmark instead of a site. From pawl's folder:
#   pawl evolve --repo examples/benchmark --iterations 5

goal: Make `topWords` faster without changing what it returns.

scope:
  allow: ["src/**"]

checks: [node check.js]

# Each sample is one run of the command. A gain in time must exceed 5%; the file's size may veto, but earns nothing.
fitness:
  command:
    run: node bench.js
    metrics:
      ms: { goal: min, tolerance: 5% }
      sourceBytes: { goal: min, role: guard, tolerance: 500 }

# A scripted stand-in, so that the example needs no model or key. For a real agent, use `{ kind: codex }`.
agents:
  scripted: { kind: command, run: node scripted-agent.js, family: scripted }
roles:
  builder: [scripted]

# Each of the script's edits builds on the one before.
parallel: 1
