# Every reviewer here is a SCRIPT that looks for one text, not a model. They show the workflow, and need no key.
agents:
  scripted-spec: { kind: command, run: node agents/reviewer.js 'db.get(' }
  scripted-security: { kind: command, run: "node agents/reviewer.js 'name = ?'" }
review:
  seats:
    - { agent: scripted-spec, lens: spec }
    - { agent: scripted-security, lens: security }
