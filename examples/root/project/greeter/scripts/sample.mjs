import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { greet } from '../src/greet.mjs';

const page = `# Sample\n\n${greet('World')}\n`;
if (process.argv.includes('--check')) {
  process.exitCode = readFileSync('docs/sample.md', 'utf8') === page ? 0 : 1;
} else {
  mkdirSync('docs', { recursive: true });
  writeFileSync('docs/sample.md', page);
}
