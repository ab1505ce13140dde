/** CMake and Make. */
import { formatSelfIgnoreCommand, hasEntry, isIgnored, listAncestry, type ToolchainDetector } from './toolchain';

const CMAKE_BUILD_DIRECTORIES = ['build', '_build', 'out'];
const FALLBACK_BUILD_DIRECTORY = '.cmake-build';

export const detectCMake: ToolchainDetector = (directory, shell) => {
  if (!hasEntry(directory, 'CMakeLists.txt')) return undefined;
  // A list file without `project()` is only valid through its parent's `add_subdirectory()`.
  const root =
    listAncestry(directory).find((ancestor) => /^[ \t]*project *\(/im.test(ancestor.readFile('CMakeLists.txt'))) ??
    directory;
  const ignoredDirectory = CMAKE_BUILD_DIRECTORIES.find((name) => isIgnored(root, name));
  const outputDirectory = ignoredDirectory ?? FALLBACK_BUILD_DIRECTORY;
  const build = [
    `cmake -S . -B ${outputDirectory}`,
    ...(ignoredDirectory ? [] : [formatSelfIgnoreCommand(outputDirectory, shell)]),
    `cmake --build ${outputDirectory}`,
  ].join(' && ');
  const hasTests = /^[ \t]*(enable_testing *\(|include *\( *CTest\b)/im.test(root.readFile('CMakeLists.txt'));
  // ctest does not rebuild, so alone it would test stale executables.
  const test = `${build} && ctest --test-dir ${outputDirectory} --output-on-failure`;
  return {
    build: { directory: root, command: build },
    test: hasTests ? { directory: root, command: test } : undefined,
  };
};

export const detectMake: ToolchainDetector = (directory) => {
  const name = ['GNUmakefile', 'makefile', 'Makefile'].find((candidate) => hasEntry(directory, candidate));
  if (name === undefined) return undefined;
  const makefile = directory.readFile(name);
  const targets = [...makefile.matchAll(/^([^\s#.:=][^\n#:=]*):(?!:*=)/gm)].flatMap(([, names = '']) =>
    names.trim().split(/\s+/),
  );
  const formatMake = (...candidates: string[]): string | undefined => {
    const target = candidates.find((candidate) => targets.includes(candidate));
    return target && `make ${target}`;
  };
  // In a Makefile that only lists tasks, the default target can be anything, such as a deployment.
  const compilesSources = /\$[({](CC|CXX)[)}]|\.(o|c|cc|cpp)\b/.test(makefile);
  return {
    build: formatMake('build', 'all') ?? (compilesSources ? 'make' : undefined),
    test: formatMake('test', 'check'),
    lint: formatMake('lint'),
    typecheck: formatMake('typecheck'),
  };
};
