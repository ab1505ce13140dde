import { t } from '@vscode/l10n';
import { chmod } from 'node:fs/promises';
import { delimiter, dirname } from 'node:path';
import * as v from 'valibot';
import { AGENT_PRESETS } from '../../formats/config-files';
import { formatRecord } from '../../formats/json-file';
import { Refusal } from '../../model/problem';
import type { ChangeSet } from '../../store/change-set';
import { realPath, statOf } from '../../store/disk';
import { launcherFile, launcherText, OWN_MARK, shortcutFile, shortcutText } from '../../store/launcher';
import { orProblem } from '../../store/scan';
import { choice } from '../inputs';
import { defineOperation, type Effect } from '../operation';
import { hookCommand, partsFor } from './layouts';
import { PartEditor, type Part } from './parts';
import { connectedAgents, RECORD, recordFile } from './record';

export const connectAgent = defineOperation({
  describe: () => t('Give an agent the MCP server, the skill and the hooks, for your own conversations with it'),
  input: () => v.object({ agent: choice(t('The agent'), AGENT_PRESETS) }),
  propose({ changes }, { agent }) {
    if (process.platform === 'win32') throw new Refusal(t('Connecting needs a POSIX shell. On Windows, use WSL.'));
    const record = changes.jsonOf(recordFile(agent), RECORD);
    const editor = new PartEditor(changes, new Set(record.made));
    const wanted = partsFor(agent);
    const isWanted = (old: Part): boolean => wanted.some((part) => JSON.stringify(part) === JSON.stringify(old));
    for (const old of record.parts) if (!isWanted(old)) editor.remove(old);
    const parts = wanted.filter((part) => editor.add(part));
    changes.write(recordFile(agent), formatRecord({ parts, made: [...editor.made] }));

    changes.write(launcherFile(), launcherText());
    const mayAddShortcut = !statOf(shortcutFile()) || isOurShortcut(changes);
    if (mayAddShortcut) changes.write(shortcutFile(), shortcutText());
    const details = [
      ...parts.map(placeOf),
      t('The hooks run: {0}', hookCommand(agent)),
      ...[
        ...wanted.filter((part) => !parts.includes(part)).map(placeOf),
        ...(mayAddShortcut ? [] : [shortcutFile()]),
      ].map((place) => t('You have your own, which stays: {0}', place)),
      ...(isOnPath(dirname(shortcutFile()))
        ? []
        : [t('{0} is not on your PATH. Add it, so that the agent can run plan-manager.', dirname(shortcutFile()))]),
      ...(agent === 'codex' ? [t('Codex skips the hooks until you approve them with /hooks.')] : []),
    ];
    const effects = [launcherFile(), ...(mayAddShortcut ? [shortcutFile()] : [])].flatMap(madeExecutable);
    return { summary: t('Connect {0}', agent), details, effects, isPrivate: true, result: { agent, details } };
  },
});

export const disconnectAgent = defineOperation({
  describe: () => t('Take out of an agent all that connecting put in'),
  input: () => v.object({ agent: choice(t('The agent'), AGENT_PRESETS) }),
  propose({ changes }, { agent }) {
    const { parts, made } = changes.jsonOf(recordFile(agent), RECORD);
    const editor = new PartEditor(changes, new Set(made));
    const details = parts.filter((part) => editor.has(part)).map(placeOf);
    for (const part of parts.toReversed()) editor.remove(part);
    changes.write(recordFile(agent), null);
    if (connectedAgents().every((other) => other === agent)) {
      changes.write(launcherFile(), null);
      if (isOurShortcut(changes)) changes.write(shortcutFile(), null);
    }
    return { summary: t('Disconnect {0}', agent), details, isPrivate: true, result: { agent, details } };
  },
});

function placeOf(part: Part): string {
  if (part.kind !== 'json') return part.file;
  return `${part.file}: ${[...part.path, part.key].filter(Boolean).join('.')}`;
}

/** A link is npm's, and a file that is not text is some other program. */
function isOurShortcut(changes: ChangeSet): boolean {
  const text = statOf(shortcutFile())?.isFile() ? orProblem([], () => changes.textOf(shortcutFile())) : undefined;
  return text?.includes(OWN_MARK) ?? false;
}

function isOnPath(folder: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((entry) => realPath(entry) === folder);
}

function madeExecutable(file: string): Effect[] {
  return (statOf(file)?.mode ?? 0) & 0o100 ? [] : [{ run: () => chmod(file, 0o755) }];
}
