import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { lineOfKey } from '../../formats/key-values';
import { PRIORITIES } from '../../model/task';
import { fieldsOf, type Operation } from '../../operations/operation';
import { readText } from '../../store/disk';
import { withoutLinks } from '../plain-text';
import { openFile } from '../uris';
import { answered, Dismissed, pick, type Choice } from './targets';

/** Asks for one field of an operation's input, and checks it by that field's own rules as it is typed. */
export async function askFor(
  operation: Pick<Operation, 'input'>,
  key: string,
  title: string,
  value = '',
): Promise<string> {
  const field = fieldsOf(operation.input()).find((candidate) => candidate.key === key);
  return answered(
    await vscode.window.showInputBox({
      title,
      value,
      prompt: withoutLinks(field?.description ?? ''),
      ignoreFocusOut: true,
      validateInput: (text) =>
        field?.objection(
          field.type === 'number' ? Number(text) : field.type === 'array' ? [text].filter(Boolean) : text,
        ),
    }),
  );
}

/** Asks for the entries of a list until one is left empty. */
export async function askForMany(operation: Operation, key: string, title: string): Promise<string[]> {
  const entries: string[] = [];
  for (;;) {
    const entry = await askFor(operation, key, t('{0} ({1}; leave empty to finish)', title, entries.length + 1));
    if (entry === '') return entries;
    entries.push(entry);
  }
}

export interface EditableField {
  key: string;
  label: string;
  value: string | number | null;
  choices?: Choice<string>[];
}

export function priorityChoices(): Choice<string>[] {
  const meanings = [
    t('urgent, or in the way of other work'),
    t('the main line of work'),
    t('useful, not urgent'),
    t('optional'),
  ];
  return PRIORITIES.map((priority, at) => ({ value: priority, label: priority, description: meanings[at] }));
}

/** Asks which field to change and to what. Text of several lines is edited in its file instead. */
export async function askForEdit(
  operation: Operation,
  title: string,
  file: string,
  fields: EditableField[],
): Promise<Record<string, string | number>> {
  const field = await pick<EditableField | undefined>(title, [
    ...fields.map((value) => ({ value, label: value.label, description: String(value.value ?? '') })),
    { value: undefined, label: t('Open the file') },
  ]);
  const current = String(field?.value ?? '');
  if (!field || current.includes('\n')) {
    await openFile(file, field && lineOfKey(readText(file) ?? '', field.key));
    throw new Dismissed();
  }
  const answer = field.choices
    ? await pick(field.label, field.choices)
    : await askFor(operation, field.key, `${title}: ${field.label}`, current);
  return { [field.key]: typeof field.value === 'string' ? answer : Number(answer) };
}
