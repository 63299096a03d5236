# Every agent here is a SCRIPT with canned answers, not a model. They show the workflow, and need no key.
scope: { allow: ["src/**"] }
agents:
  scripted-careful: { kind: command, run: node agents/drafter.js careful }
  scripted-hasty: { kind: command, run: node agents/drafter.js hasty }
  scripted-broken: { kind: command, run: node agents/drafter.js broken }
  scripted-judge: { kind: command, run: node agents/judge.js }
  scripted-validator: { kind: command, run: node agents/validator.js }
roles:
  judge: [scripted-judge]
  validator: [scripted-validator]
fusion:
  rungs:
    - panel: [scripted-careful, scripted-hasty, scripted-broken]
  test: node --test test/slug.js
  live: test "$(node cli.js 'Crème Brûlée')" = creme-brulee
