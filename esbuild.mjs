import { build } from 'esbuild';
import { chmod, mkdir, rm } from 'node:fs/promises';
import { buildLibraries, onFirstUse } from './scripts/on-first-use.mjs';
import { writeSchemas } from './scripts/schemas.mjs';

const shared = { bundle: true, minify: true, logLevel: 'warning', outdir: 'dist', legalComments: 'none' };
const forNode = {
  ...shared,
  platform: 'node',
  target: 'node22',
  mainFields: ['module', 'main'],
  minify: !process.env.READABLE_BUILD,
  // V8 builds the sets of a literal such as /\p{L}/u as it reads the file, even in code that never runs.
  supported: { 'dynamic-import': false, 'regexp-unicode-property-escapes': false },
};

const PROGRAMS = {
  extension: 'src/editor/main.ts',
  editor: 'src/editor/extension.ts',
  cli: 'src/cli/main.ts',
  'cli-tasks': 'src/cli/task-program.ts',
  'cli-all': 'src/cli/whole-program.ts',
  runner: 'src/runner/main.ts',
  hook: 'src/hooks/main.ts',
  'hook-tasks': 'src/hooks/program.ts',
  'hook-layouts': 'src/hooks/with-layouts.ts',
};

/** Each is one file, which Node loads far sooner than many. A module behind `import()` runs only once it is asked for. */
async function buildPrograms() {
  await build({ ...forNode, entryPoints: PROGRAMS, plugins: [onFirstUse] });
  await chmod('dist/cli.js', 0o755);
}

function buildWebview() {
  return build({
    ...shared,
    entryPoints: { webview: 'src/webview/main.tsx' },
    target: 'chrome128',
    loader: { '.ttf': 'file' },
  });
}

await rm('dist', { recursive: true, force: true });
await mkdir('dist');
await Promise.all([buildPrograms(), buildLibraries(forNode), buildWebview(), writeSchemas('dist')]);
