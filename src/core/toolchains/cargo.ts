import { hasEntry, hasVersionedEntry, listAncestry, type ToolchainDetector } from './toolchain';

export const detectCargo: ToolchainDetector = (directory) => {
  if (!hasEntry(directory, 'Cargo.toml')) return undefined;
  const root =
    listAncestry(directory).find(
      (ancestor) => hasEntry(ancestor, 'Cargo.lock') || /^\[workspace\b/m.test(ancestor.readFile('Cargo.toml')),
    ) ?? directory;
  // Without a lock file, `cargo fetch` would create one. Only registry and git packages have a `source`.
  const needsFetch = hasVersionedEntry(root, 'Cargo.lock') && /^source = /m.test(root.readFile('Cargo.lock'));
  return { setup: needsFetch ? 'cargo fetch --locked' : undefined, build: 'cargo build', test: 'cargo test' };
};
