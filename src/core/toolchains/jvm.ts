/**
 * Maven and Gradle. Neither has a setup command: both download dependencies during the build, and
 * `dependency:go-offline` fails on modules that depend on an unbuilt sibling.
 */
import {
  getPathBelow,
  hasEntry,
  listAncestry,
  quoteArgument,
  type Shell,
  type SourceDirectory,
  type ToolchainDetector,
} from './toolchain';

const GRADLE_SETTINGS_FILES = ['settings.gradle', 'settings.gradle.kts'];

export const detectMaven: ToolchainDetector = (directory, shell) => {
  if (!hasEntry(directory, 'pom.xml')) return undefined;
  let root = directory;
  for (const ancestor of listAncestry(directory).slice(1))
    if (ancestor.readFile('pom.xml').includes(`<module>${getPathBelow(ancestor, root)}</module>`)) root = ancestor;
  const selection = root === directory ? '' : ` -pl ${quoteArgument(getPathBelow(root, directory), shell)} -am`;
  const maven = `${findWrapper(root, 'mvnw', shell) ?? 'mvn'} --batch-mode${selection}`;
  return {
    // `target` survives in a pooled worktree for Cargo's sake, and Maven does not remove stale output from it.
    build: { directory: root, command: `${maven} -DskipTests clean package` },
    test: { directory: root, command: `${maven} test` },
  };
};

export const detectGradle: ToolchainDetector = (directory, shell) => {
  if (!hasEntry(directory, 'build.gradle', 'build.gradle.kts', ...GRADLE_SETTINGS_FILES)) return undefined;
  // A daemon that the user started runs outside the sandbox.
  const gradle = `${findWrapper(directory, 'gradlew', shell) ?? 'gradle'} --no-daemon --console=plain`;
  return { build: `${gradle} assemble`, test: `${gradle} test` };
};

/** Returns the relative path of the nearest wrapper script `name`. */
function findWrapper(directory: SourceDirectory, name: string, shell: Shell): string | undefined {
  const depth = listAncestry(directory).findIndex((ancestor) => hasEntry(ancestor, name));
  if (depth < 0) return undefined;
  const path = `${'../'.repeat(depth) || './'}${name}`;
  return shell === 'cmd' ? path.replaceAll('/', '\\') : path;
}
