const { reporters } = require('mocha');

/** The spec reporter, closing with one plain line that CI can read. */
module.exports = class Reporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.on('retry', (test, error) => console.log(`    Trying "${test.title}" again, after: ${error.stack}`));
  }

  epilogue() {
    super.epilogue();
    console.log(`${this.stats.passes} passed, ${this.stats.failures} failed, ${this.stats.pending} skipped`);
  }
};
