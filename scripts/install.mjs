// Lets every npm script work on a fresh clone. It must import nothing that needs installing.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Plan Manager needs Node 20.19 or later; this is ${process.version}.`);
  process.exit(1);
}

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.log('Installing dependencies…');
  const { status } = spawnSync('npm ci --include=dev --ignore-scripts', { shell: true, stdio: 'inherit' });
  process.exit(status ?? 1);
}
