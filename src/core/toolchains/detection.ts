/** Detects a project's profile from its manifests. */
import { BUILD_OUTPUTS, type Profile, type ProfileCommandName } from '../../model/profile';
import { detectCargo } from './cargo';
import { detectGo } from './go';
import { detectGradle, detectMaven } from './jvm';
import { detectCMake, detectMake } from './native';
import { detectNode } from './node';
import { detectPython } from './python';
import { isIgnored, quoteArgument, type LocatedCommand, type Shell, type SourceDirectory } from './toolchain';

/** In order of precedence. Every matching toolchain contributes its setup; other commands come from the first. */
const LANGUAGE_DETECTORS = [detectNode, detectCargo, detectGo, detectPython, detectGradle, detectMaven];
/** Beside a language's manifest these usually wrap its tools, so they apply only if it gives no command. */
const FALLBACK_DETECTORS = [detectCMake, detectMake];

/** `repositories` are the project's registered repositories, which add their setup and build commands. */
export function detectProfile(project: SourceDirectory, repositories: SourceDirectory[], shell: Shell): Profile {
  const findProjectCommands = detectCommands(project, shell);
  const finders = [findProjectCommands, ...repositories.map((repository) => detectCommands(repository, shell))];
  const composeCommand = (name: ProfileCommandName): string =>
    joinCommands(
      finders.flatMap((findCommands) => findCommands(name)),
      shell,
    );
  return {
    commands: {
      setup: composeCommand('setup'),
      build: composeCommand('build'),
      test: joinCommands(findProjectCommands('test'), shell),
      lint: joinCommands(findProjectCommands('lint'), shell),
      typecheck: joinCommands(findProjectCommands('typecheck'), shell),
    },
    copy: [],
    scratch: BUILD_OUTPUTS.filter((name) => isIgnored(project, name)),
    custom: false,
  };
}

/** Returns a function that lists the commands of `directory` for one name. */
function detectCommands(directory: SourceDirectory, shell: Shell): (name: ProfileCommandName) => LocatedCommand[] {
  const [languages = [], fallbacks = []] = [LANGUAGE_DETECTORS, FALLBACK_DETECTORS].map((detectors) =>
    detectors
      .map((detect) => detect(directory, shell) ?? {})
      .filter((commands) => Object.values(commands).some(Boolean)),
  );
  const toolchains = languages.length > 0 ? languages : fallbacks.slice(0, 1);
  return (name) => {
    const commands = toolchains.flatMap(({ [name]: command }) =>
      !command ? [] : typeof command === 'string' ? { directory, command } : command,
    );
    return name === 'setup' ? commands : commands.slice(0, 1);
  };
}

function joinCommands(commands: LocatedCommand[], shell: Shell): string {
  return [...new Set(commands.map((command) => formatCommand(command, shell)))].join(' && ');
}

function formatCommand({ directory: { path }, command }: LocatedCommand, shell: Shell): string {
  if (path === '.') return command;
  // Parentheses start no subshell in cmd.exe.
  if (shell === 'cmd') return `pushd ${quoteArgument(path.replaceAll('/', '\\'), shell)} && ${command} && popd`;
  return `(cd ${quoteArgument(path.startsWith('-') ? `./${path}` : path, shell)} && ${command})`;
}
