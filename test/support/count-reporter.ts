/** Ends the output with `N passed, N failed`. A file that could not run, and an error outside any test, count as failed. */
export default class CountReporter {
  onTestRunEnd(modules, errors) {
    const states = modules.flatMap((module) => [...module.children.allTests()].map((test) => test.result().state));
    const amount = (state) => states.filter((other) => other === state).length;
    const broken = modules.filter(
      (module) => module.state() === 'failed' && [...module.children.allTests('failed')].length === 0,
    );
    const skipped = amount('skipped') > 0 ? `, ${amount('skipped')} skipped` : '';
    const line = `${amount('passed')} passed, ${amount('failed') + broken.length + errors.length} failed${skipped}`;
    process.once('exit', () => console.log(line));
  }
}
