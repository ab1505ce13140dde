import { posix } from 'node:path';
import { hasEntry, listAncestry, quoteArgument, type Shell, type ToolchainDetector } from './toolchain';

export const detectGo: ToolchainDetector = (directory, shell) => {
  const hasSources = directory.entryNames.some((name) => name.endsWith('.go'));
  const root = (hasSources ? listAncestry(directory) : [directory]).find((candidate) =>
    hasEntry(candidate, 'go.mod', 'go.work'),
  );
  if (!root) return undefined;
  const modulePaths = hasEntry(root, 'go.mod') ? ['.'] : listWorkspaceModules(root.readFile('go.work'));
  if (modulePaths.length === 0) return undefined;
  // In a workspace, `./...` matches nothing unless the directory is itself in a module.
  const packages = root === directory ? modulePaths.map((path) => formatPattern(path, shell)).join(' ') : './...';
  const hasRequirements = modulePaths.some((path) => /^require\b/m.test(root.readFile(`${path}/go.mod`)));
  const isVendored = root.readFile('vendor/modules.txt') !== '';
  return {
    setup: hasRequirements && !isVendored ? 'go mod download' : undefined,
    // Without -o, building a single main package leaves an executable in the checkout.
    build: `go build -o ${shell === 'cmd' ? 'NUL' : '/dev/null'} ${packages}`,
    test: `go test ${packages}`,
    lint: `go vet ${packages}`,
  };
};

function listWorkspaceModules(goWork: string): string[] {
  return [...goWork.replace(/\/\/.*/g, '').matchAll(/^use\b[ \t]*(?:\(([^)]*)\)|([^\s(].*))/gm)]
    .flatMap(([, block, single]) => (block ?? single ?? '').split('\n'))
    .map((line) => line.trim().replaceAll('"', ''))
    .filter(Boolean);
}

function formatPattern(modulePath: string, shell: Shell): string {
  const pattern = `./${posix.join(modulePath, '...')}`;
  return /^[\w./-]+$/.test(pattern) ? pattern : quoteArgument(pattern, shell);
}
