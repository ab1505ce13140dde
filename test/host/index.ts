/** The one suite that runs in the extension host, of desktop VS Code and of code-server alike. */
import Mocha from 'mocha';
import { appendFileSync } from 'node:fs';

export async function run() {
  const mocha = new Mocha({ timeout: 30_000, reporter: 'min' });
  mocha.suite.emit('pre-require', globalThis, 'extension', mocha);
  await import('./extension.suite');
  const report = (line: string) => appendFileSync(process.env.HOST_SUITE_REPORT!, `${line}\n`);
  const failures = await new Promise<number>((resolve) =>
    mocha
      .run(resolve)
      .on('pass', (test) => report(`✔ ${test.title}`))
      .on('fail', (test, error) => report(`✗ ${test.title}\n${error.stack}`)),
  );
  if (failures > 0) throw new Error(`${failures} failed`);
}
