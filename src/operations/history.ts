/** Agents' own records of earlier conversations in a project. Nothing reads them but this, on request. */
import { t } from '@vscode/l10n';
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { mainFolderOf } from '../execution/agent-state';
import {
  geminiProjectsSchema,
  messagesIn,
  opensIn,
  RECORDING_AGENTS,
  type RecordingAgent,
} from '../formats/agent-records';
import { messageOf } from '../model/problem';
import { listFolder, statOf, unusable } from '../store/disk';
import { Files } from '../store/files';
import { orProblem } from '../store/scan';
import { isPlanningOnly } from '../store/roots';
import { choice, flag, projectReference } from './inputs';
import { defineQuery } from './operation';
import { registeredProject } from './projects';

const HEAD_BYTES = 4096;
const TAIL_BYTES = 512 * 1024;
/** Of an agent that keeps all projects' records together, only the latest are opened. */
const MAX_OPENED = 1000;
const MAX_EXCERPTS = 20;
const EXCERPT_LENGTH = 300;

interface Recording {
  file: string;
  size: number;
  time: number;
}

function partOf(file: string, from: number, length: number): string {
  const buffer = Buffer.alloc(length);
  try {
    const descriptor = openSync(file, 'r');
    try {
      return buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, length, from));
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    throw unusable(file, t('This file cannot be read: {0}', messageOf(error)));
  }
}

function recordingsBelow(folder: string, depth: number): Recording[] {
  return listFolder(folder).flatMap((entry) => {
    const file = join(folder, entry.name);
    if (depth > 0) return entry.isDirectory() ? recordingsBelow(file, depth - 1) : [];
    const stats = entry.isFile() && entry.name.endsWith('.jsonl') ? statOf(file) : undefined;
    return stats ? [{ file, size: stats.size, time: stats.mtimeMs }] : [];
  });
}

const latestFirst = (a: Recording, b: Recording): number => b.time - a.time;

function recordingsOf(agent: RecordingAgent, dir: string): Recording[] {
  const home = mainFolderOf(agent);
  const madeHere = (recordings: Recording[]): Recording[] =>
    recordings
      .sort(latestFirst)
      .slice(0, MAX_OPENED)
      .filter(({ file }) => orProblem([], () => opensIn(partOf(file, 0, HEAD_BYTES), dir)));
  switch (agent) {
    case 'claude':
      return recordingsBelow(join(home, 'projects', dir.replace(/[^a-zA-Z0-9]/g, '-')), 0);
    case 'codex':
      // By year, month and day.
      return madeHere(recordingsBelow(join(home, 'sessions'), 3));
    case 'copilot':
      return madeHere(recordingsBelow(join(home, 'session-state'), 1));
    case 'gemini': {
      const name = new Files().readJson(join(home, 'projects.json'), geminiProjectsSchema).projects[dir];
      return name === undefined ? [] : recordingsBelow(join(home, 'tmp', name, 'chats'), 0);
    }
  }
}

/** Claude Code gives some different folders one name, so each message's own folder is compared. */
function excerptsOf(agent: RecordingAgent, { file, size }: Recording, dir: string): string[] {
  return messagesIn(agent, partOf(file, Math.max(size - TAIL_BYTES, 0), TAIL_BYTES))
    .filter(({ cwd = dir }) => cwd === dir)
    .slice(-MAX_EXCERPTS)
    .map(({ role, words }) => `${role}: ${words.slice(0, EXCERPT_LENGTH)}`);
}

export const readHistory = defineQuery({
  describe: () => t("Count agents' earlier conversations in a project"),
  input: () =>
    v.object({
      project: v.optional(projectReference()),
      agent: v.optional(choice(t('The agent'), RECORDING_AGENTS)),
      replay: flag(t('Also quote the end of the latest one')),
    }),
  read(catalog, { project, agent: only, replay }) {
    const dir =
      project === undefined && isPlanningOnly(catalog.root) ? catalog.root : registeredProject(catalog, project).dir;
    const recordings = (only ? [only] : RECORDING_AGENTS)
      .flatMap((agent) => recordingsOf(agent, dir).map((recording) => ({ agent, ...recording })))
      .sort(latestFirst);
    const [latest] = recordings;
    return {
      conversations: recordings.length,
      latest_agent: latest?.agent ?? null,
      excerpts: replay && latest ? excerptsOf(latest.agent, latest, dir) : [],
    };
  },
});
