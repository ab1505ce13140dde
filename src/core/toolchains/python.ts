/** uv, Poetry and pip. Each installs into `.venv`, whose programs come first on the PATH in a worktree. */
import {
  formatSelfIgnoreCommand,
  hasEntry,
  hasVersionedEntry,
  isIgnored,
  isWorkspaceMember,
  listAncestry,
  quoteArgument,
  type Shell,
  type SourceDirectory,
  type ToolchainDetector,
} from './toolchain';

const REQUIREMENTS_FILES = [
  'requirements.txt',
  'requirements-dev.txt',
  'requirements_dev.txt',
  'dev-requirements.txt',
  'requirements-test.txt',
  'test-requirements.txt',
  'requirements/base.txt',
  'requirements/dev.txt',
  'requirements/test.txt',
];
const CONFIG_FILES = ['pyproject.toml', 'setup.cfg', 'tox.ini', ...REQUIREMENTS_FILES];
/** Extras and dependency groups that hold the tools of the project's checks. */
const DEVELOPMENT_GROUPS = ['dev', 'test', 'tests', 'testing', 'lint', 'typing'];

export const detectPython: ToolchainDetector = (directory, shell) => {
  const root = findUvWorkspaceRoot(directory);
  const config = [...CONFIG_FILES.map((name) => directory.readFile(name)), root.readFile('pyproject.toml')].join('\n');
  const checks = {
    test: hasEntry(directory, 'pytest.ini', 'conftest.py') || /\bpytest\b/.test(config) ? 'pytest' : undefined,
    lint:
      hasEntry(directory, 'ruff.toml', '.ruff.toml') || /^\[tool\.ruff/m.test(config)
        ? 'ruff check --no-fix'
        : undefined,
    typecheck: hasEntry(directory, 'mypy.ini') || /^\[(tool\.)?mypy/m.test(config) ? 'mypy .' : undefined,
  };
  const command = formatSetup(root, shell, checks.test !== undefined);
  return { ...checks, setup: command && { directory: root, command } };
};

function formatSetup(root: SourceDirectory, shell: Shell, usesPytest: boolean): string | undefined {
  const pyproject = root.readFile('pyproject.toml');
  const extras = listDevelopmentGroups(pyproject, 'project.optional-dependencies');
  const groups = listDevelopmentGroups(pyproject, 'dependency-groups');
  const requirementsFiles = REQUIREMENTS_FILES.filter((name) => /^[ \t]*[^#\s]/m.test(root.readFile(name)));
  const isWorkspace = getTable(pyproject, 'tool.uv.workspace') !== '';
  const hasDependencies =
    isWorkspace || [...extras, ...groups, ...requirementsFiles].length > 0 || declaresDependencies(root);
  if (!hasDependencies) return undefined;

  if (hasVersionedEntry(root, 'uv.lock'))
    return [
      'uv sync --locked',
      ...(isWorkspace ? ['--all-packages'] : []),
      ...extras.map((name) => `--extra ${name}`),
      ...groups.filter((name) => name !== 'dev').map((name) => `--group ${name}`),
    ].join(' ');
  if (hasEntry(root, 'poetry.lock') || /^\[tool\.poetry\b/m.test(pyproject))
    return formatPoetrySetup(root, shell, extras);

  const isInstallable = hasEntry(root, 'setup.py') || /^\[(project|build-system)\]/m.test(pyproject);
  const declarations = [
    pyproject.replace(/^\[tool\.pytest.*/gm, ''),
    ...requirementsFiles.map((name) => root.readFile(name)),
  ];
  const installArguments = [
    ...requirementsFiles.map((name) => `-r ${name}`),
    ...(isInstallable ? [`-e ${extras.length > 0 ? quoteArgument(`.[${extras.join(',')}]`, shell) : '.'}`] : []),
    ...groups.map((name) => `--group ${name}`),
    // A pytest that is installed outside .venv could not import the dependencies.
    ...(usesPytest && !/\bpytest\b/.test(declarations.join('\n')) ? ['pytest'] : []),
  ].join(' ');
  if (installArguments === '') return undefined;
  // `uv sync` would create uv.lock.
  if (hasEntry(root, 'uv.lock') || /^\[tool\.uv\b/m.test(pyproject))
    return `uv venv --clear .venv && uv pip install --python .venv ${installArguments}`;

  const [systemPython, python] = shell === 'cmd' ? ['py', '.venv\\Scripts\\python'] : ['python3', '.venv/bin/python'];
  const pipInstall = `${python} -m pip install --no-input --disable-pip-version-check`;
  return [
    // pip never uninstalls a dependency that was removed, so the environment is recreated.
    `${systemPython} -m venv --clear .venv`,
    ...(isIgnored(root, '.venv') ? [] : [formatSelfIgnoreCommand('.venv', shell)]),
    // --group needs pip 25.1.
    ...(groups.length > 0 ? [`${pipInstall} ${quoteArgument('pip>=25.1', shell)}`] : []),
    `${pipInstall} ${installArguments}`,
  ].join(' && ');
}

function formatPoetrySetup(root: SourceDirectory, shell: Shell, extras: string[]): string {
  const isLocked = hasVersionedEntry(root, 'poetry.lock');
  // `poetry sync` also uninstalls removed dependencies, and exists since Poetry 2.
  const subcommand =
    isLocked && /^lock-version = "(?!1\.|2\.0")/m.test(root.readFile('poetry.lock')) ? 'sync' : 'install';
  const install = [`poetry ${subcommand} --no-interaction`, ...extras.map((name) => `--extras ${name}`)].join(' ');
  if (shell === 'cmd') return install;
  // Poetry installs into an activated environment in preference to .venv.
  const command = `env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true ${install}`;
  // Poetry has no option to install without writing a lock file.
  return isLocked ? command : `([ -e poetry.lock ] || trap 'rm -f poetry.lock' EXIT; ${command})`;
}

function declaresDependencies(directory: SourceDirectory): boolean {
  const pyproject = directory.readFile('pyproject.toml').replace(/^[ \t]*#.*/gm, '');
  const poetryTables = [...pyproject.matchAll(/^\[(tool\.poetry\.[\w.-]*dependencies)\]/gm)];
  return (
    /^(dev-)?dependencies *= *(\[\s*[^\s\]]|\{)/m.test(pyproject) ||
    poetryTables.some(([, name = '']) => /^(?!python\b)["\w]/m.test(getTable(pyproject, name))) ||
    /\binstall_requires\b/.test(directory.readFile('setup.py') + directory.readFile('setup.cfg'))
  );
}

/** Returns the body of the TOML table `name`, or `''` if there is none. */
function getTable(toml: string, name: string): string {
  const table = toml.split(/^(?=\[)/m).find((section) => section.startsWith(`[${name}]`));
  return table?.slice(name.length + 2) ?? '';
}

function listDevelopmentGroups(pyproject: string, tableName: string): string[] {
  const table = getTable(pyproject, tableName);
  return DEVELOPMENT_GROUPS.filter((name) => new RegExp(`^"?${name}"? *= *\\[\\s*[^\\s\\]]`, 'm').test(table));
}

/** Returns the nearest ancestor whose uv workspace includes `directory`, or else `directory`. */
function findUvWorkspaceRoot(directory: SourceDirectory): SourceDirectory {
  if (!hasEntry(directory, 'pyproject.toml')) return directory;
  const includesDirectory = (ancestor: SourceDirectory): boolean => {
    const table = getTable(ancestor.readFile('pyproject.toml'), 'tool.uv.workspace');
    const listStrings = (key: string): string[] => {
      const array = new RegExp(`^${key} *= *\\[([^\\]]*)`, 'm').exec(table)?.[1] ?? '';
      return [...array.matchAll(/["']([^"'\n]+)["']/g)].map(([, value = '']) => value);
    };
    const patterns = [...listStrings('members'), ...listStrings('exclude').map((pattern) => `!${pattern}`)];
    return isWorkspaceMember(ancestor, directory, patterns);
  };
  return listAncestry(directory).slice(1).find(includesDirectory) ?? directory;
}
