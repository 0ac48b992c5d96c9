/** Ends the run with one `N passed, N failed` line. A file that cannot load counts as a failure. */
export default class SummaryReporter {
  onTestRunEnd(modules, unhandledErrors) {
    const count = (state) => modules.flatMap((module) => [...module.children.allTests(state)]).length;
    const broken = modules
      .flatMap((module) => [module, ...module.children.allSuites()])
      .filter((s) => s.errors().length);
    const line = `${count('passed')} passed, ${count('failed') + broken.length + unhandledErrors.length} failed`;
    process.once('exit', () => console.log(line));
  }
}
