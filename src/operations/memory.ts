/** Adding to a task's working memory: its own files, a role's, or a worker's ledger. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { oneLine, splitLines } from '../formats/lines';
import { addLogEntry, addRow, appendLines, CRITICAL, criticalItems, ERROR_LOG } from '../formats/memory-files';
import { asPlanText } from '../formats/plan-edits';
import { currentPhase } from '../model/outline';
import { DESIGN_FILE, FINDINGS_FILE, PROGRESS_FILE, ROLES_DIR } from '../model/paths';
import { dateAndTimeOf, utcSecondsOf } from '../model/time';
import { ledgerEntriesIn, usableMemory, rolesIn } from '../store/memory';
import { assertWriter, subjectInFocus } from './focus';
import { choice, count, flag, line, list, someText, taskReference, text, type Input, type Optional } from './inputs';
import { editMemory } from './memory-edits';
import { defineOperation, defineQuery, type Context, type Proposal } from './operation';

const LEDGER_EVENTS = ['progress', 'phase_complete', 'error', 'note'] as const;
const MAX_SUMMARY = 200;

export function folderName(description: string): Input<string> {
  return v.pipe(
    line(description),
    v.regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, t('It must be lower-case letters, digits and hyphens.')),
  );
}

const where = (): Optional<{ id: string; role: string }> => ({
  id: v.optional(taskReference()),
  role: v.optional(folderName(t("Write in this role's own folder"))),
});

function addTo(
  context: Context,
  { id, role }: { id?: string; role?: string },
  name: string,
  edit: (before: string) => string,
): Proposal<{ file: string }> {
  const subject = subjectInFocus(context.catalog, id);
  if (role === undefined) assertWriter(subject);
  const file = join(subject.dir, ...(role === undefined ? [] : [ROLES_DIR, role]), name);
  editMemory(context, file, edit);
  return { summary: t('Add to {0} of {1}', name, subject.id), result: { file } };
}

export const addFinding = defineOperation({
  describe: () => t('Write down something that was learned'),
  chat: true,
  input: () =>
    v.object({
      text: someText(t('What to write')),
      critical: flag(t('Mark it as critical for the orchestrator')),
      ...where(),
    }),
  propose: (context, input) =>
    addTo(context, input, FINDINGS_FILE, (before) =>
      appendLines(
        before,
        'Findings',
        input.critical ? ['', `${CRITICAL} ${asPlanText(input.text)}`, ''] : [`- ${asPlanText(input.text)}`],
      ),
    ),
});

export const addProgress = defineOperation({
  describe: () => t('Write down something that was done'),
  chat: true,
  input: () => v.object({ text: someText(t('What to write')), ...where() }),
  propose: (context, input) =>
    addTo(context, input, PROGRESS_FILE, (before) =>
      addLogEntry(before, `${dateAndTimeOf(context.now)} ${input.text}`),
    ),
});

export const addError = defineOperation({
  describe: () => t('Write down an error, and what was tried'),
  chat: true,
  input: () =>
    v.object({
      text: someText(t('What to write')),
      attempt: v.optional(count(t('Which attempt it was'), 1), 1),
      resolution: v.optional(text(t('What resolved it')), ''),
      ...where(),
    }),
  propose: (context, input) =>
    addTo(context, input, PROGRESS_FILE, (before) =>
      addRow(before, ERROR_LOG, [input.text, String(input.attempt), input.resolution]),
    ),
});

export const addDesign = defineOperation({
  describe: () => t("Add to a task's design"),
  input: () => v.object({ text: someText(t('What to write')), id: v.optional(taskReference()) }),
  propose: (context, input) =>
    addTo(context, input, DESIGN_FILE, (before) => appendLines(before, 'Design', [...splitLines(input.text), ''])),
});

export const addToLedger = defineOperation({
  describe: () => t("Add an event to a worker's own ledger"),
  input: () =>
    v.object({
      text: someText(t('What to write')),
      worker: folderName(t("The worker's name")),
      event: v.optional(choice(t('The kind of event'), LEDGER_EVENTS), 'progress'),
      file: list(t('A file that it touched')),
      id: v.optional(taskReference()),
    }),
  propose(context, { text: summary, worker, event, file: files, id }) {
    const { catalog, now } = context;
    const subject = subjectInFocus(catalog, id);
    // One count runs through all the ledgers, so that they can be read in order.
    const tick = (ledgerEntriesIn(catalog.files, subject.dir).at(-1)?.tick ?? 0) + 1;
    const entry = {
      tick,
      ts: utcSecondsOf(now),
      agent: worker,
      phase: String((subject.plan && currentPhase(subject.plan)?.position) ?? ''),
      event,
      summary: oneLine(summary).slice(0, MAX_SUMMARY),
      files,
    };
    const file = join(subject.dir, `ledger-${worker}.jsonl`);
    editMemory(context, file, (before) => `${before}${/[^\n]$/.test(before) ? '\n' : ''}${JSON.stringify(entry)}\n`);
    return { summary: t('Add to {0} of {1}', `ledger-${worker}.jsonl`, subject.id), result: { file, tick } };
  },
});

export const readLedgers = defineQuery({
  describe: () => t("List the events of all the workers' ledgers, in order"),
  input: () => v.object({ id: v.optional(taskReference()) }),
  read: (catalog, { id }) => ledgerEntriesIn(catalog.files, subjectInFocus(catalog, id).dir),
});

/** Each role's critical items that the task's findings lack. */
export function ungatheredIn(dir: string, read: (file: string) => string): { role: string; items: string[] }[] {
  const known = new Set(criticalItems(read(join(dir, FINDINGS_FILE))));
  return rolesIn(dir).map((role) => ({
    role,
    items: [FINDINGS_FILE, PROGRESS_FILE]
      .flatMap((name) => criticalItems(read(join(dir, ROLES_DIR, role, name))))
      .map(asPlanText)
      .filter((item) => !known.has(item) && known.add(item)),
  }));
}

export const gatherCritical = defineOperation({
  describe: () => t("Copy the roles' critical items to the task's findings, each once"),
  input: () => v.object({ id: v.optional(taskReference()) }),
  propose(context, { id }) {
    const { catalog } = context;
    const subject = subjectInFocus(catalog, id);
    assertWriter(subject);
    const file = join(subject.dir, FINDINGS_FILE);
    const gathered = ungatheredIn(subject.dir, (name) => usableMemory(catalog.files, name)).flatMap(
      ({ role, items }) => {
        const lines = [
          '',
          `### Agent: ${asPlanText(role)}`,
          ...items.flatMap((item) => ['', `${CRITICAL} ${item}`]),
          '',
        ];
        if (items.length > 0) editMemory(context, file, (before) => appendLines(before, 'Findings', lines));
        return items;
      },
    );
    return { summary: t('Add to {0} of {1}', FINDINGS_FILE, subject.id), result: { gathered } };
  },
});
