/** What the user's settings and this machine give a run to work with. */
import { t } from '@vscode/l10n';
import { spawnSync } from 'node:child_process';
import type { Settings } from '../formats/config-files';
import { findProgram } from '../platform/find-program';
import { asksBeforeEditing, resolveAgent, type Agent } from './agents';
import { BUBBLEWRAP_ISOLATION } from './bubblewrap';
import { SEATBELT } from './seatbelt';

export interface Sandbox {
  kind: 'bubblewrap' | 'Seatbelt';
  program: string;
}

export type SandboxProbe = { sandbox: Sandbox; reason?: undefined } | { sandbox?: undefined; reason: string };

let probed: SandboxProbe | undefined;

/** Installed is not enough: some systems forbid the user namespaces that bubblewrap needs. */
function probe(): SandboxProbe {
  if (process.platform !== 'linux' && process.platform !== 'darwin')
    return { reason: t('there is none for this system') };
  const [kind, name, args] =
    process.platform === 'linux'
      ? (['bubblewrap', 'bwrap', BUBBLEWRAP_ISOLATION] as const)
      : (['Seatbelt', SEATBELT, ['-p', '(version 1)(allow default)']] as const);
  const program = findProgram(name);
  if (program === undefined) return { reason: t('{0} is not installed', kind) };
  const { status, stderr } = spawnSync(program, [...args, '/bin/sh', '-c', ':'], { encoding: 'utf8', timeout: 10_000 });
  return status === 0
    ? { sandbox: { kind, program } }
    : { reason: t('{0} does not work here: {1}', kind, stderr.trim()) };
}

export function sandboxUnder(settings: Settings): SandboxProbe {
  return settings.sandbox === 'off' ? { reason: t('it is turned off in settings.json') } : (probed ??= probe());
}

export function agentUnder(settings: Settings, choice = settings.agent): Agent {
  return resolveAgent(choice, sandboxUnder(settings).sandbox !== undefined, settings.billing);
}

/** Which layers of confinement hold, in a sentence. */
export function describeConfinement(settings: Settings): string {
  const { sandbox, reason } = sandboxUnder(settings);
  const layers = [
    t('warnings in the editor'),
    ...(asksBeforeEditing(settings.agent, sandbox !== undefined) ? [t('refused edits')] : []),
    ...(sandbox ? [t('the {0} sandbox', sandbox.kind)] : []),
    t('an audit of every turn and check'),
  ].join(', ');
  return sandbox ? t('Confined by {0}.', layers) : t('Confined by {0}. No sandbox: {1}.', layers, reason);
}
